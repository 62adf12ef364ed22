"""The ways to change a blank's shape, each as knobs that are zero for the shape that it starts from."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np

from dicecad.mesh import Floats, Ints, as_vector, unit
from dicecad.shapes.blank import Blank
from dicecad.shapes.facets import centred
from dicecad.shapes.form import Form
from dicecad.shapes.polyhedron import Polyhedron, hull
from dicecad.shapes.spots import compass

_MOST_LENGTH = 0.6  # the logarithm of a cuboid's side over the cube's; a box of 1 : 1 : 0.4 is within it
_MOST_DISTANCE = 0.3  # the same for a face's distance from the centre
_MOST_TILT = 0.6  # a tangent


@dataclass(frozen=True, eq=False)
class Fixed:
    """No change."""

    blank: Blank

    @property
    def limits(self) -> Floats:
        """How far each knob can go either way."""
        return np.empty(0)

    def planes(self, _knobs: Floats) -> Polyhedron:
        """The sharp shape, in the frame of the first blank."""
        return Polyhedron(self.blank.normals, self.blank.distances)

    def form(self, _knobs: Floats) -> Form:
        return self.blank.form


@dataclass(frozen=True, eq=False)
class Slides(Fixed):
    """Labelled faces move in or out. Those that share a knob stay alike, so the die keeps that symmetry."""

    knob_of: Ints  # for each labelled face

    @property
    def limits(self) -> Floats:
        traits = self.blank.form.traits
        return np.full(self.knob_of.max() + 1, _MOST_LENGTH if traits.box or traits.ends else _MOST_DISTANCE)

    def _ratios(self, knobs: Floats) -> Floats:
        """For each plane, its distance over the usual one. Their mean stays, and so about does the size."""
        logs = knobs[self.knob_of]
        return np.asarray(np.exp(np.pad(logs - logs.mean(), (0, len(self.blank.normals) - len(logs)))))

    def planes(self, knobs: Floats) -> Polyhedron:
        return Polyhedron(self.blank.normals, self.blank.distances * self._ratios(knobs))

    def form(self, knobs: Floats) -> Form:
        form, ratios = self.blank.form, self._ratios(knobs)
        if form.traits.box:
            x, y, z = (2 * (self.blank.distances * ratios)[::2]).round(3).tolist()
            return replace(form, shape="cuboid", lengths=(x, y, z))
        if form.traits.ends:
            length, width = np.ptp(self.planes(knobs).corners @ self.blank.normals[[0, -1]].T, axis=0)
            return replace(form, ratio=round(float(length / width), 4))
        return replace(form, distances=tuple(ratios[: form.faces].round(4).tolist()))


@dataclass(frozen=True, eq=False)
class Tilts(Fixed):
    """Every plane of a hull slides and turns, since k sliding faces have only k - 4 ways to change shape."""

    @property
    def limits(self) -> Floats:
        return np.repeat([_MOST_LENGTH, _MOST_TILT, _MOST_TILT], len(self.blank.normals))

    @cached_property
    def _axes(self) -> Floats:
        return np.array([compass(normal, 0).matrix[:, :2] for normal in self.blank.normals])

    def planes(self, knobs: Floats) -> Polyhedron:
        slides, *tilts = knobs.reshape(3, -1)
        normals = unit(self.blank.normals + np.einsum("pij,jp->pi", self._axes, tilts))
        return Polyhedron(normals, self.blank.distances * np.exp(slides))

    def form(self, knobs: Floats) -> Form:
        return with_planes(self.blank, self.planes(knobs))


def with_planes(blank: Blank, whole: Polyhedron) -> Form:
    """A hull's form with these planes, at the same volume, and without any that the others cut away."""
    whole = centred(whole)
    volumes = [hull(one.corners).moments.amount for one in (blank.upright, whole)]
    whole = whole.scaled(np.cbrt(volumes[0] / volumes[1]))
    kept = [index < blank.form.faces or len(facet) > 0 for index, facet in enumerate(whole.facets)]
    feet = (whole.normals * whole.distances[:, None])[kept]
    return replace(blank.form, planes=tuple(as_vector(foot, 4) for foot in feet))
