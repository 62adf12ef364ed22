"""The `material` of a die: what it is made of and how the printer fills it."""

from typing import Annotated

from pydantic import Field

from dicecad.layout.section import Section
from dicecad.layout.values import Length, Number, Share


class Material(Section):
    """What the die is made of. Without `infill` it is solid."""

    shorthand = "name"

    name: str = "pla"
    density: Annotated[Number, Field(gt=0, le=25)] | None = None
    infill: Annotated[Share, Field(ge=0, le=1)] | None = None
    wall: Annotated[Length, Field(gt=0, le=50)] = 0.8
    shrink: tuple[Share, Share, Share] = (0.0, 0.0, 0.0)
