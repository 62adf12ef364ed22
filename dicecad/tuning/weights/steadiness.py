"""How much a weighted die is changed by the table and by errors of size, and the designs to choose among."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from dicecad.mesh import Floats
from dicecad.shapes.blank import Blank
from dicecad.shapes.facets import encloses
from dicecad.shapes.form import Form
from dicecad.shapes.polyhedron import Polyhedron
from dicecad.simulation.causes import SIZE_ERRORS_MM
from dicecad.tuning.weights.belief import features
from dicecad.tuning.weights.plans import Plan, plan_for
from dicecad.tuning.weights.reshaping import with_planes
from dicecad.tuning.weights.search import Guess

SIZE_ERROR_MM = SIZE_ERRORS_MM["filament"]
_RADII = (0.4, 1.8)  # times the usual one


@dataclass(frozen=True)
class Steadiness:
    """The most that an outcome's chance moves: on another named surface, and for a thickness that is out.

    `table` is from throws, and `size` from the solver's model. `designs` is how many were compared.
    """

    table: float
    size: float
    size_error_mm: float = SIZE_ERROR_MM
    designs: int = 1

    def __str__(self) -> str:
        choice = f" It is the steadiest of {self.designs} designs." * (self.designs > 1)
        return (
            f"Another table moves a chance by up to {self.table:.3f}, and a thickness that is"
            f" {self.size_error_mm:g} mm out by about {self.size:.3f}.{choice}"
        )


def size_effect(guess: Guess) -> float:
    """The greatest change in a chance when the die is drawn out across any one of its faces."""
    plan, whole = guess.plan, guess.plan.shape.planes(guess.knobs)
    # A trial shape is only about the size of the die that is made from it.
    error = SIZE_ERROR_MM * whole.distances.min() / guess.die.blank.distances.min()

    def drawn_out(axis: Floats) -> Floats:
        normals = whole.normals - np.outer(whole.normals @ axis, axis) * error / np.ptp(whole.corners @ axis)
        lengths = np.linalg.norm(normals, axis=1)
        longer = Polyhedron(normals / lengths[:, None], whole.distances / lengths)
        return guess.belief.chances_at(features(plan, plan.stability(guess.knobs, longer)))

    return float(
        np.abs([drawn_out(axis) for axis in whole.normals[plan.floors]] - guess.belief.chances).max()
    )


def _bare(blank: Blank) -> Iterator[Form]:
    """The hull of its labelled faces alone, at the same volume, if they enclose one."""
    whole, count = blank.upright, blank.form.faces
    if count < len(whole.normals) and encloses(whole.normals[:count]):
        yield with_planes(blank, Polyhedron(whole.normals[:count], whole.distances[:count]))


def rivals(plan: Plan) -> Iterator[Plan]:
    """Other plans for the same die, where its shape leaves a choice: a barer hull, or a prism's edges."""
    die, form = plan.start, plan.start.form
    if form.traits.free and plan.shaped:
        yield from (plan_for(replace(die, form=bare), shaped=True) for bare in _bare(die.blank))
    elif form.traits.ends and plan.shaped and not plan.insert and die.request.edges.radius is None:
        for times in _RADII if die.blank.radius_mm else ():
            edged = replace(form, edge_radius=round(times * die.blank.radius_mm, 2))
            yield plan_for(replace(die, form=edged), shaped=True)
