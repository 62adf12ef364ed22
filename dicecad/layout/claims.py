"""The `claims` of a layout: what the set promises, to be proved before it is built."""

from typing import Annotated, Literal

from pydantic import Field

from dicecad.layout.section import Section
from dicecad.layout.values import Exact, Keyword


class Claims(Section):
    """What the set promises. `odds` proves each claim, and a false one stops a build."""

    sums_like: str | None = Field(None, description="Dice whose sums the set matches, such as 2d6.")
    go_first: Annotated[Literal["go-first-fair", "place-fair", "permutation-fair"], Keyword] | None = None
    intransitive: bool | None = None
    opposite_sum: Exact | None = None
