"""What the `find` commands share: reading face counts, and proving, saving and printing a set."""

from __future__ import annotations

import re
import sys
from collections.abc import Iterable, Mapping, Sequence
from fractions import Fraction
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from dicecad.cli.console import warn
from dicecad.errors import InputError

if TYPE_CHECKING:
    from dicecad.layout.design import Design
    from dicecad.odds.roll import Value
    from dicecad.proofs.claims import Proof

MAX_DICE = 1000  # each search has a lower limit of its own
LONG_DIE = 20  # beyond this many faces, runs are shown as ranges

OutputOption = Annotated[
    Path | None, typer.Option("--output", "-o", metavar="FILE", help="Save the set as a layout.")
]


def face_counts(sides: str, dice: int | None) -> list[int]:
    """The sides of each die, from "6" and a number of dice (2 if none is given), or from "4,8"."""
    words = re.findall(r"[^\s,;+]+", sides.lower())
    if not words or not all(re.fullmatch(r"d?\d{1,9}", word) for word in words):
        raise InputError(f'"{sides[:40]}" is not a number of sides.', "Write 6, or 4,8.", "--sides")
    counts = [int(word.removeprefix("d")) for word in words]
    if dice is not None and not 1 <= dice <= MAX_DICE:
        raise InputError(f"the number of dice goes from 1 to the limit of {MAX_DICE:,}, not {dice}.")
    if len(counts) > 1 and dice not in (None, len(counts)):
        raise InputError(
            f"there are {len(counts)} counts for {dice} dice.", "Give one, or one each.", "--sides"
        )
    return counts if len(counts) > 1 else counts * (dice or 2)


def numbers(text: str, option: str) -> list[Fraction]:
    """A list as a layout would take it: whole numbers, decimals, fractions or percentages."""
    from pydantic import TypeAdapter, ValidationError

    from dicecad.layout.values import Exact, Listed

    try:
        return TypeAdapter[list[Fraction]](Annotated[list[Exact], Listed]).validate_python(text)
    except ValidationError as error:
        first = error.errors()[0]
        raise InputError(first["msg"], first.get("ctx", {}).get("remedy", ""), option) from None


def given_layout(
    layout: str | None, settings: list[str] | None, rivals: Mapping[str, object]
) -> Design | None:
    """The design of --layout, if that was given, and none of the options that it replaces."""
    if layout is None:
        if settings:
            raise InputError("there is no layout to change.", "Add --layout, or drop --set.", "--set")
        return None
    if clash := next((option for option, value in rivals.items() if value is not None), None):
        raise InputError("the layout already gives the dice.", f"Drop --layout or {clash}.", clash)
    from dicecad.layout.read import load

    return load(layout, settings or ())


def finish(design: Design, output: Path | None, what: str = "the set") -> tuple[Proof, ...]:
    """Prove a found set's claims, say if it cannot be printed, and save it if asked."""
    from dicecad.proofs.claims import prove, require
    from dicecad.proofs.found import save_as, unprintable

    proofs = prove(design)
    require(design, proofs)
    if reasons := unprintable(design):
        warn(reasons[0] + (f" The same goes for {len(reasons) - 1} more." if reasons[1:] else ""))
    if output:
        save_as(design, output)
        print(f"Saved {what} as {output}", file=sys.stderr)
    return proofs


def sets_json(sets: Iterable[Iterable[Iterable[Value]]]) -> dict[str, Any]:
    def plain(face: Value) -> int | float:
        return face.numerator if face.denominator == 1 else float(face)

    return {"sets": [[list(map(plain, die)) for die in dice] for dice in sets]}


def faces_text(faces: Sequence[Value]) -> str:
    if len(faces) <= LONG_DIE:
        return " ".join(map(str, faces))
    runs = ([face for _, face in run] for _, run in groupby(enumerate(faces), lambda at: at[1] - at[0]))
    return " ".join(f"{run[0]}..{run[-1]}" if len(run) > 3 else " ".join(map(str, run)) for run in runs)


def print_dice(design: Design, proofs: Sequence[Proof]) -> None:
    from dicecad.proofs.numbers import face_values

    print(design.description + (f" Credit: {design.credit}" if design.credit else ""))
    for die in design.dice:
        print(f"{die.name} (d{len(die.faces)}): {faces_text(face_values(die))}")
    for proof in proofs:
        print(f'The claim "{proof.claim}" holds: {proof.detail}')
