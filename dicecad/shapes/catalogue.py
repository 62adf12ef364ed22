"""The table of shapes, and which one a die gets. It imports no geometry, so that `list` answers at once."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, NamedTuple

from dicecad.errors import InputError, suggest

if TYPE_CHECKING:
    from dicecad.layout.design import Die

MAX_LABELS = 120
MAX_FACETS = 2 * MAX_LABELS  # an odd count shows each label twice
BOXES = ("d6", "cuboid")  # the shapes whose faces lie along the axes
PHI = (1 + math.sqrt(5)) / 2

Seeds = Sequence[tuple[float, float, float]]


class Kind(NamedTuple):
    """A row of the table."""

    about: str
    solid: str | Seeds  # the name of its function in `solids`, or the seeds of its `orbit`
    faces: int | range  # how many carry labels, or the counts that it can have
    size: float | Callable[[int], float]  # the usual size in mm, or a function of the count
    fair: bool = True  # by symmetry
    takes: tuple[str, ...] = ()  # keys of `shape`, besides `sides` and `distances`

    @property
    def parameters(self) -> tuple[str, ...]:
        return self.takes if isinstance(self.faces, int) else ("sides", *self.takes)


def _spindle_size(faces: int) -> float:
    return max(18, round(11 + 0.55 * faces))  # so that the slivers stay wide enough for three digits


def _crystal_size(faces: int) -> float:
    return min(500, max(18, 3 * faces) if faces % 2 else max(14, round(1.7 * faces)))


def _ball_size(faces: int) -> float:
    return max(18, round(4.4 * math.sqrt(faces)))


_R2 = math.sqrt(2)
_EVEN = range(6, MAX_FACETS + 1, 2)
_D48 = [(1, 1 + _R2, 1 + 2 * _R2), (1 + _R2, 1, 1 + 2 * _R2)]
_D60 = [(1, 1, PHI**3), (PHI**2, PHI, 2 * PHI), (2 + PHI, 0, PHI**2)]
_D120 = [
    (1 / PHI, 1 / PHI, 3 + PHI),
    (2 / PHI, PHI, 1 + 2 * PHI),
    (1 / PHI, PHI**2, 3 * PHI - 1),
    (2 * PHI - 1, 2, 2 + PHI),
    (PHI, 3, 2 * PHI),
]
_RATIO = ("ratio",)

SHAPES = {
    "d4": Kind("tetrahedron, read at the tip or along the base", "tetrahedron", 4, 20, takes=("read",)),
    "d6": Kind("cube", "cube", 6, 16),
    "d8": Kind("octahedron", [(1, 1, 1)], 8, 15),
    "d10": Kind("pentagonal trapezohedron", "trapezohedron", 10, 16, takes=_RATIO),
    "d00": Kind("the d10, numbered 00 to 90", "trapezohedron", 10, 16, takes=_RATIO),
    "d12": Kind("dodecahedron", [(0, 1, PHI)], 12, 18),
    "d20": Kind("icosahedron", [(1, 1, 1), (0, 1 / PHI, PHI)], 20, 20),
    "d24": Kind("deltoidal icositetrahedron", [(1, 1, 1 + _R2)], 24, 24),
    "d30": Kind("rhombic triacontahedron", [(0, 0, 2 * PHI), (1, PHI, PHI**2)], 30, 26),
    "d48": Kind("disdyakis dodecahedron", _D48, 48, 36),
    "d60": Kind("deltoidal hexecontahedron", _D60, 60, 36),
    "d100": Kind("a ball of 100 facets", "ball", 100, _ball_size, fair=False),
    "d120": Kind("disdyakis triacontahedron", _D120, 120, 50),
    "rhombic-d12": Kind("rhombic dodecahedron", [(1, 1, 0)], 12, 18),
    "shard-d4": Kind("four long faces, read on the uppermost", "shard", 4, 13),
    "skewed-d6": Kind("a cube drawn out along its diagonal", "skewed_cube", 6, 16, takes=_RATIO),
    "spindle": Kind(
        "whichever of the next two has a face on top", "spindle", _EVEN, _spindle_size, takes=_RATIO
    ),
    "bipyramid": Kind("two pyramids, base to base", "bipyramid", _EVEN, _spindle_size, takes=_RATIO),
    "trapezohedron": Kind("two rings of kites", "trapezohedron", _EVEN, _spindle_size, takes=_RATIO),
    "crystal": Kind(
        "a prism with pointed ends; also called barrel",
        "crystal",
        range(3, MAX_LABELS + 1),
        _crystal_size,
        takes=_RATIO,
    ),
    "coin": Kind("a disc; size is its diameter", "coin", 2, 25, takes=_RATIO),
    "cuboid": Kind("a box", "cuboid", 6, 16, fair=False, takes=("lengths", "ratio")),
    "ball": Kind("evenly spread facets, for any count", "ball", _EVEN, _ball_size, fair=False),
}


def _fair_shape(count: int) -> tuple[str, int]:
    """The fair shape with the fewest faces that shows `count` labels equally often."""
    faces = 6 if count in (2, 3) else count * (1 + count % 2)
    named = SHAPES.get(f"d{faces}")
    return (f"d{faces}" if named and named.fair else "spindle"), faces


def choose(die: Die) -> tuple[str, int]:
    """The die's row in `SHAPES`, and how many faces it has."""
    labels, shape, where = len(die.faces), die.shape, die.where("shape")
    name = shape.type
    if name is not None and name not in SHAPES and not (re.fullmatch(r"d\d+", name) and shape.count):
        raise InputError(f'there is no shape "{name}".', suggest(name, SHAPES), where)
    if name is None and shape.lengths:
        name = "cuboid"
    wanted = shape.count or labels
    if wanted > (MAX_FACETS if name in SHAPES and not wanted % 2 else MAX_LABELS) or labels > MAX_FACETS:
        raise InputError(
            f"{max(wanted, labels):,} faces are too many to print; the limit is {MAX_LABELS}.",
            "List fewer. `dicecad odds` takes dice of any size.",
            die.where("faces"),
        )
    if name is None or name not in SHAPES:
        if wanted < 2:
            what = f'it has only one face, "{die.faces[0].label}".'
            raise InputError(
                what, "Part the faces with commas, or write a range such as 1..6.", die.where("faces")
            )
        name, faces = _fair_shape(wanted)
    elif isinstance(counts := SHAPES[name].faces, int):
        faces = counts
    else:
        faces = next((count for count in counts if count % wanted == 0), 0)
    _check(die, name, faces)
    return name, faces


def _check(die: Die, name: str, faces: int) -> None:
    shape, labels = die.shape, len(die.faces)
    if not faces or faces % (shape.sides or 1):
        what = f"a {name} cannot have {shape.sides or labels} sides."
        raise InputError(what, "Remove `sides`, or choose another shape.", die.where("shape"))
    if faces % labels or (shape.count or labels) % labels:
        count = shape.count or faces
        raise InputError(
            f"it lists {labels} faces, but a {shape.type or name} has {count}.",
            f"List {count} (or a number that divides it), or remove `shape` to get one that fits.",
            die.where("faces"),
        )
    for key in ("lengths", "ratio", "read"):
        if getattr(shape, key) is not None and key not in SHAPES[name].takes:
            takers = ", ".join(other for other, kind in SHAPES.items() if key in kind.takes)
            raise InputError(f"a {name} has no `{key}`.", f"It is for: {takers}.", die.where("shape", key))
    if shape.distances and len(shape.distances) != faces:
        what = f"there are {len(shape.distances)} distances for {faces} faces."
        raise InputError(what, "Give one for each face.", die.where("shape", "distances"))
    if die.faces[0].side and name not in BOXES:
        raise InputError(f"a {name} has no faces named +x or -z.", "Give a list.", die.where("faces"))


def shape_for(die: Die) -> str:
    """The name of the die's shape. An `InputError` says why it cannot have one."""
    return choose(die)[0]
