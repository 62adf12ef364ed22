"""How fine a mark's grooves, walls and islands are, against what printers can make."""

import math
from collections.abc import Callable, Iterable, Sequence
from typing import NamedTuple

from manifold3d import CrossSection

from dicecad.marks.mark import Mark
from dicecad.marks.outlines import filled
from dicecad.model.die import ResolvedDie
from dicecad.printing.options import Printer

_MOST_LOST = 0.15  # of a mark's area: sharp corners and the tips of strokes alone lose less
_PRECISION_MM = 0.005

Test = Callable[[CrossSection, float], bool]


class Limits(NamedTuple):
    name: str
    groove_mm: float
    wall_mm: float


# A 0.4 mm nozzle leaves a groove open at two beads' width, and needs one bead for a wall.
PRINTERS: dict[Printer | None, Limits] = {
    "filament": Limits("filament", 0.8, 0.4),
    "resin": Limits("resin", 0.5, 0.25),
    None: Limits("the finest printer", 0.15, 0.15),  # three pixels of a resin printer's screen
}


def ink_of(mark: Mark) -> CrossSection:
    return filled(mark.relief.outline).simplify(0.01)


def _grown(ink: CrossSection, by: float) -> CrossSection:
    return ink.offset(by, quality=16)


def _holes(ink: CrossSection) -> int:
    return int(ink.num_contour()) - len(ink.decompose())


def grooves_open(ink: CrossSection, width: float) -> bool:
    """Whether a disc of this width reaches nearly all of the ink."""
    kept = _grown(_grown(ink, -width / 2), width / 2)
    return bool(kept.area() > (1 - _MOST_LOST) * ink.area())


def islands_stand(ink: CrossSection, width: float) -> bool:
    return _holes(_grown(ink, width / 2)) >= _holes(ink)


def walls_stand(ink: CrossSection, width: float) -> bool:
    """Whether separate strokes stay apart, and slots within one are not filled in."""
    grown = _grown(ink, width / 2)
    apart = len(grown.decompose()) >= len(ink.decompose())
    return apart and _grown(grown, -width / 2).area() < (1 + _MOST_LOST) * ink.area()


def finest(inks: Sequence[CrossSection], passes: Test, width: float) -> float:
    """The greatest width, up to this one, at which all the inks pass."""
    for ink in inks:
        if not passes(ink, width):
            low, high = 0.0, width
            while high - low > _PRECISION_MM:
                middle = (low + high) / 2
                low, high = (middle, high) if passes(ink, middle) else (low, middle)
            width = max(low, _PRECISION_MM)
    return width


def rounded_down(length: float) -> float:
    """To a twentieth of a millimetre, for a remedy."""
    return math.floor(round(20 * length, 6)) / 20


def depth_key(die: ResolvedDie, marks: Iterable[Mark]) -> str:
    """What a remedy calls the key that sets these marks' depth."""
    return "their `depth`" if any(die.places[mark.place].face.depth for mark in marks) else "marks.depth"
