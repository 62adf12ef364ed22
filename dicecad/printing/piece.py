"""What goes on the printer's bed."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np
from manifold3d import Manifold

from dicecad.mesh import Floats, Mesh
from dicecad.printing.check import Expected
from dicecad.solid.clean import cleaned


@dataclass(frozen=True, eq=False)
class Part:
    """What one extruder prints of a piece."""

    name: str
    mesh: Mesh
    expected: Expected
    colour: str  # as #rrggbb

    def transformed(self, matrix: Floats) -> "Part":
        return Part(self.name, self.mesh.transformed(matrix), self.expected.transformed(matrix), self.colour)


@dataclass(frozen=True, eq=False)
class Piece:
    """One object, standing on z = 0. The first part is its body, and any others are its inlays."""

    name: str
    tag: str  # what its file's name has after the die's: "" for the die, ".blank" for its blank
    parts: tuple[Part, ...]
    pose: Floats = field(default_factory=lambda: np.eye(3, 4))  # (3, 4): from where it was designed

    @cached_property
    def bounds(self) -> Floats:
        """The least and the greatest corner (2, 3)."""
        corners = np.concatenate([part.mesh.bounds for part in self.parts])
        return np.array([corners.min(axis=0), corners.max(axis=0)])


def plain_piece(name: str, tag: str, shape: Manifold, colour: str, turn: Floats | None = None) -> Piece:
    """A piece of one colour, turned by `turn` (3, 3) and set down on the bed."""
    mesh = cleaned(Mesh.of(shape))
    linear = np.eye(3) if turn is None else turn
    pose = np.column_stack([linear, (0, 0, -(mesh.vertices @ linear[2]).min())])
    return Piece(name, tag, (Part("body", mesh, Expected(shape.volume()), colour).transformed(pose),), pose)
