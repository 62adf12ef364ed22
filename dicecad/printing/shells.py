"""The hollow, marked die that goes round an undersized blank, as a cup and a lid.

They part along the edges that outline the die from above, so no mark is cut in two and both lift off.
"""

from math import ceil

import numpy as np
from manifold3d import Manifold

from dicecad.errors import InputError
from dicecad.mesh import Floats, Mesh, loops_round, unit
from dicecad.model.stance import pointing_down
from dicecad.printing.masters import undersized
from dicecad.shapes.blank import Blank
from dicecad.shapes.polyhedron import Polyhedron, hull
from dicecad.solid.solid import Solid

PLAY_MM = 0.1  # between the blank and its shell
_JOINT_MM = 0.04  # between the halves, for glue
_THINNEST_MM = 0.4  # behind a mark
_UPRIGHT = 0.02  # the most that the normal of a face rises, if it is to go with the cup


def shell_halves(solid: Solid) -> list[tuple[str, Manifold, Floats]]:
    """Each half's name, its shape in the die's frame, and the turn (3, 3) that lays it on a face."""
    _require_wall(solid)
    blank, hollow = solid.blank, undersized(solid, PLAY_MM).vertices
    skin, top = solid.body.shells()[0].manifold(), _over_the_top(blank)
    rise = 2 * float(np.ptp(blank.mesh.vertices[:, 2]))
    # Each half loses the whole path of the blank on its way out, and the lid takes all that is over it.
    cup = skin - top.translate((0, 0, -_JOINT_MM / 2)) - _path(hollow, rise)
    over = _path(undersized(solid, PLAY_MM - _JOINT_MM).vertices, rise)
    lid = (skin ^ (top.translate((0, 0, _JOINT_MM / 2)) + over)) - _path(hollow, -rise)
    uppermost = blank.normals[blank.normals[:, 2].argmax()]
    return [("shell", _largest(cup), np.eye(3)), ("shell-lid", _largest(lid), pointing_down(uppermost))]


def _path(points: Floats, rise: float) -> Manifold:
    """What a convex solid passes through as it rises."""
    return hull(np.vstack([points, points + np.array([0, 0, rise])])).manifold()


def _require_wall(solid: Solid) -> None:
    die = solid.resolved
    if solid.inlays:
        raise InputError("a shell has no room for an inlay.", "Remove one of them.", die.where("master"))
    deepest = max((mark.relief.depth_mm for mark in solid.marks if not mark.relief.raised), default=0)
    needed = ceil(round(20 * (deepest + PLAY_MM + _THINNEST_MM), 6)) / 20
    if die.master.undersize < needed:
        raise InputError(
            f"the shell would be thinner than {_THINNEST_MM} mm{' behind its marks' * bool(deepest)}.",
            f"Raise master.undersize to {needed:g}.",
            die.where("master", "undersize"),
        )


def _over_the_top(blank: Blank) -> Manifold:
    """The cone from the centre through all the faces that are seen from above."""
    large = hull(2 * Polyhedron(blank.normals, blank.distances).corners)
    a, b, c = large.vertices[large.triangles.T]
    facing = blank.normals[(unit(a + b + c) @ (blank.normals / blank.distances[:, None]).T).argmax(axis=1)]
    upper, centre = large.triangles[facing[:, 2] > _UPRIGHT], len(large.vertices)
    sides = [
        np.column_stack([np.roll(rim, -1), rim, np.full(len(rim), centre)]) for rim in loops_round(upper)
    ]
    return Mesh(np.vstack([large.vertices, np.zeros(3)]), np.vstack([upper, *sides])).manifold()


def _largest(shape: Manifold) -> Manifold:
    """Without the crumbs that the joint can leave at a corner."""
    return max(shape.decompose(), key=Manifold.volume)
