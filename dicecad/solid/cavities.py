"""Sealed voids."""

from collections.abc import Sequence

import numpy as np
from manifold3d import Manifold

from dicecad.errors import InputError
from dicecad.layout.design import Cavity
from dicecad.marks.mark import Mark
from dicecad.mesh import Floats, Mesh
from dicecad.model.die import ResolvedDie
from dicecad.model.stance import printed_rotation
from dicecad.shapes.budget import cap_triangles, require_affordable
from dicecad.shapes.edges import sphere
from dicecad.shapes.polyhedron import hull

MIN_WALL_MM = 0.2  # what any printer needs to keep a void sealed; tuning keeps more
BALL_CLEARANCE_MM = 0.1


def void_of(cavity: Cavity, tolerance: float, rotation: Floats | None = None) -> Mesh:
    """A sphere; for a steel ball, a round-bottomed well as deep as the ball, which it can be dropped into.

    The well opens upwards once the die has been turned by `rotation`, as it is printed.
    """
    radius = cavity.radius + BALL_CLEARANCE_MM * cavity.ball
    mesh = Mesh.of(sphere(radius, tolerance))
    if cavity.ball:
        lower = mesh.vertices[mesh.vertices[:, 2] < 1e-9]
        mesh = hull(np.vstack([lower, lower[lower[:, 2] > -1e-9] + (0, 0, radius)]))
        mesh = mesh if rotation is None else Mesh(mesh.vertices @ rotation, mesh.triangles)
    return mesh.moved(cavity.centre)


def air_round(skin: Mesh) -> Manifold:
    """A box with the die taken out of it, so that a void's gap to it is the void's wall."""
    return Manifold.cube(4 * np.ptp(skin.bounds, axis=0), center=True) - skin.manifold()


def make_voids(die: ResolvedDie, marks: Sequence[Mark]) -> tuple[Mesh, ...]:
    if not die.cavities:
        return ()
    across = sum(2 * cavity.radius for cavity in die.cavities)
    require_affordable(cap_triangles(across, die.tolerance), die.where("tolerance"))
    blank = die.blank
    obstacles = [air_round(blank.mesh), *(mark.tool.manifold() for mark in marks if not mark.relief.raised)]
    voids = []
    for index, cavity in enumerate(die.cavities):
        room = float((blank.distances - blank.normals @ cavity.centre).min())
        void = void_of(cavity, die.tolerance, printed_rotation(die)) if room > cavity.radius else None
        shape = void.manifold() if void else Manifold()
        if void is None or any(shape.min_gap(other, MIN_WALL_MM) < MIN_WALL_MM for other in obstacles):
            raise InputError(
                f"cavity {index + 1} comes within {MIN_WALL_MM} mm of the surface, a mark or another cavity.",
                "Move it inwards, or lower its radius.",
                die.where("cavities", index),
            )
        obstacles.append(shape)
        voids.append(void)
    return tuple(voids)
