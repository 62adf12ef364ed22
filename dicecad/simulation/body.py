"""A die as the table meets it: a convex outline, a centre of mass and an inertia."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from dicecad.errors import InputError
from dicecad.importers.specimen import Specimen
from dicecad.mass.properties import Mass, mass_of
from dicecad.mesh import Floats
from dicecad.model.stance import shrink_matrix
from dicecad.shapes.blank import Blank
from dicecad.simulation.gentle import gentle_chances
from dicecad.simulation.hull import Hull, hull_of
from dicecad.simulation.rests import Rests, find_rests
from dicecad.solid.solid import Solid

# A core stands for a round blank only while the centre of mass is well inside it.
_WELL_INSIDE = 0.25  # of the core's least height
_PARALLEL = 1 - 1e-10  # a cosine


@dataclass(frozen=True, eq=False)
class Body:
    """A ball of `radius_mm` swept over the `core`, once that has been mapped by `stretch` (3, 3).

    `gyration_mm2` (3, 3) is the inertia about the centre, over the mass. Shrinkage is kept apart from
    the core, in `stretch`, so that the core keeps its symmetry. `downs` (k, 3) are the normals of the
    faces that are known to be flat, and not facets of a curve.
    """

    core: Hull
    radius_mm: float
    centre_mm: Floats
    gyration_mm2: Floats
    stretch: Floats = field(default_factory=lambda: np.eye(3))
    downs: Floats = field(default_factory=lambda: np.empty((0, 3)))

    @cached_property
    def hull(self) -> Hull:
        """The stretched core, with the centre of mass at the origin."""
        return self.core.stretched(self.stretch).moved(-self.centre_mm)

    @cached_property
    def rests(self) -> Rests:
        meant = (self.core.normals @ self.downs.T > _PARALLEL).any(axis=1)
        return find_rests(self.hull, np.flatnonzero(meant))

    @cached_property
    def gentle(self) -> Floats:
        """The chance of each rest when the die is set down gently."""
        return gentle_chances(self.hull, self.rests)


def uniform_body(points: Floats) -> Body:
    """The hull of these points (n, 3), of one density throughout."""
    hull = hull_of(points)
    moments = hull.mesh.moments
    return Body(hull.moved(-moments.centre), 0.0, np.zeros(3), moments.inertia / moments.amount)


def blank_body(blank: Blank, mass: Mass, shrink: Floats) -> Body:
    """A blank that has this mass, and has shrunk by the symmetric map `shrink` (3, 3)."""
    centre, gyration = np.asarray(mass.centre_mm), mass.inertia_g_mm2 / mass.mass_g
    downs, edge_style = blank.downs, blank.form.edge_style
    if edge_style == "chamfer" and not blank.form.traits.rim:  # its bevels are flat faces too
        downs = hull_of(blank.mesh.vertices).normals
    if edge_style == "round" and blank.radius_mm > 0:
        core, radius = hull_of(blank.core), blank.radius_mm * float(np.trace(shrink)) / 3
        # The ball stays a ball, so the core takes up the whole of the change in each axis.
        half = np.ptp(core.vertices, axis=0) / 2
        stretch = shrink + (shrink * blank.radius_mm - radius * np.eye(3)) / np.sqrt(np.outer(half, half))
        body = Body(core, radius, centre, gyration, stretch, downs)
        if (
            np.linalg.eigvalsh(stretch).min() > 0
            and body.hull.heights.min() > _WELL_INSIDE * core.heights.min()
        ):
            return body
    return Body(hull_of(blank.mesh.vertices), 0.0, centre, gyration, shrink, downs)


def body_of(die: Solid | Specimen, mass: Mass | None = None) -> Body:
    """The body to throw. `mass` replaces the die's own, as when a slicer has measured it."""
    shrink: Floats
    if isinstance(die, Specimen):
        points, mass, shrink = die.hull.vertices, mass or die.mass, np.eye(3)
    else:
        points = np.vstack([part.vertices for part in (die.body, die.inlay) if part is not None])
        mass, shrink = mass or mass_of(die), shrink_matrix(die.resolved)
    if isinstance(die, Solid) and not any(mark.relief.raised for mark in die.marks):
        body = blank_body(die.blank, mass, shrink)
    else:
        gyration = mass.inertia_g_mm2 / mass.mass_g
        body = Body(hull_of(points), 0.0, np.asarray(mass.centre_mm), gyration, shrink)
    if not (body.hull.heights.min() > 0 and np.linalg.eigvalsh(body.gyration_mm2).min() > 0):
        raise InputError(
            "its centre of mass is outside it, or its inertia is impossible.",
            "Check that no part of the mesh is inside out.",
            f'die "{die.name}"',
        )
    return body
