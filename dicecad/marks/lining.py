"""The surface that a cutter leaves in a face, ready to be stitched into a hole there."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dicecad.mesh import Floats, Ints, Mesh, loops_round

IN_PLANE_MM = 1e-5  # above the error in a polyhedron's corners, and below the first step of any rounded edge


class Lining(NamedTuple):
    mesh: Mesh  # open along its rims, and facing out of the die
    rims: list[Ints]  # the vertices round each hole that it needs in the face, as `triangulate` takes them

    @classmethod
    def of(cls, recess: Mesh) -> "Lining":
        """Of a solid that hangs from z = 0."""
        in_face = (np.abs(recess.vertices[:, 2]) < IN_PLANE_MM)[recess.triangles].all(axis=1)
        rims = [rim[::-1] for rim in loops_round(recess.triangles[in_face])]
        return cls(Mesh(recess.vertices, recess.triangles[~in_face]).flipped(), rims)

    @classmethod
    def joined(cls, linings: Sequence["Lining"]) -> "Lining":
        rims, start = [], 0
        for lining in linings:
            rims += [rim + start for rim in lining.rims]
            start += len(lining.mesh.vertices)
        return cls(Mesh.joined(lining.mesh for lining in linings), rims)

    def moved(self, shift: Floats) -> "Lining":
        return Lining(self.mesh.moved(shift), self.rims)

    def transformed(self, matrix: Floats) -> "Lining":
        return Lining(self.mesh.transformed(matrix), self.rims)
