"""The sets that `dicecad find` finds, as text and as JSON."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from itertools import groupby
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from dicecad.layout.design import Design
    from dicecad.odds.roll import Value
    from dicecad.proofs.claims import Proof

_LONG_DIE = 20  # beyond this many faces, runs are shown as ranges


def sets_json(sets: Iterable[Iterable[Iterable[Value]]]) -> dict[str, Any]:
    def plain(face: Value) -> int | float:
        return face.numerator if face.denominator == 1 else float(face)

    return {"sets": [[list(map(plain, die)) for die in dice] for dice in sets]}


def faces_text(faces: Sequence[Value]) -> str:
    if len(faces) <= _LONG_DIE:
        return " ".join(map(str, faces))
    runs = ([face for _, face in run] for _, run in groupby(enumerate(faces), lambda at: at[1] - at[0]))
    return " ".join(f"{run[0]}..{run[-1]}" if len(run) > 3 else " ".join(map(str, run)) for run in runs)


def print_dice(design: Design, proofs: Sequence[Proof]) -> None:
    from dicecad.api.find import faces_of

    print(design.description + (f" Credit: {design.credit}" if design.credit else ""))
    for die, faces in zip(design.dice, faces_of(design), strict=True):
        print(f"{die.name} (d{len(faces)}): {faces_text(faces)}")
    for proof in proofs:
        print(proof)
