"""Centre a sparse print with a sealed void, whose walls and skins outweigh the infill that they replace.

The void acts nearly as a weight at its own centre, so each trial says where the next should go. Trials are
weighed by the layer model. A slicer, which is far slower, only says how far the model is out.
"""

from collections.abc import Callable
from dataclasses import replace
from math import pi

import numpy as np

from dicecad.marks.fit import make_marks
from dicecad.mass.properties import Mass, body_g_mm3
from dicecad.mesh import Floats, unit
from dicecad.model.die import ResolvedDie
from dicecad.tuning.balance.search import Measure, Trial, nearest
from dicecad.tuning.balance.voids import MIN_VOID_MM, Room, room_in, void_at

MODELLED_MM, SLICED_MM = 0.01, 0.02  # near enough: the infill's pattern moves the centre by more
_HOPELESS_MM = 0.05  # a void that the model cannot bring nearer is not worth more slicing
_TRIALS, _SLICINGS = 7, 6
_RADIUS_STEP_MM = 0.2
_SPARE = 1.25  # how much more a void should be able to do than is asked of it

Model = Callable[[ResolvedDie], Mass]  # with the centre as an offset


def with_ballast(base: Trial, model: Model, slicer: Measure | None) -> Trial | None:
    """The die with one more void. `base` is as the slicer found it, if there is one. None if none fits."""
    room, bare = room_in(base.die, make_marks(base.die)), model(base.die)
    error, found = base.offset_mm - bare.centre_mm, None
    trials: list[Trial] = []
    for _ in range(_SLICINGS if slicer else 1):
        tried = [trial.die for trial in trials]
        found = _placed(base.die, room, model, error, found)
        if found is None or found in tried:
            break
        modelled = model(found).centre_mm
        trials.append(Trial(found, slicer(found) if slicer else modelled))
        if trials[-1].miss_mm < SLICED_MM or np.linalg.norm(modelled + error) > _HOPELESS_MM:
            break
        error = trials[-1].offset_mm - modelled
    return nearest(trials) if trials else None


def _placed(
    die: ResolvedDie, room: Room, model: Model, error: Floats, last: ResolvedDie | None
) -> ResolvedDie | None:
    """The best of a few voids, starting from the one in `last`. The model is out by `error`."""
    bare = model(die).moved(error)
    needed = -bare.centre_mm * bare.mass_g / body_g_mm3(die.material)  # a first moment, in mm⁴ of plastic
    radius, centre = _first_void(needed, room, 1.0, die)
    if last is not None:
        radius, centre = last.cavities[-1].radius, np.array(last.cavities[-1].centre)
    trials: list[Trial] = []
    while len(trials) < _TRIALS and radius:
        trial = replace(die, cavities=(*die.cavities, void_at(centre, radius)))
        if not room.keeps_apart(trial.cavities) or any(trial == earlier.die for earlier in trials):
            break
        mass = model(trial).moved(error)
        trials.append(Trial(trial, mass.centre_mm))
        if trials[-1].miss_mm < MODELLED_MM:
            break
        added_g = max(mass.mass_g - bare.mass_g, 0.002 * bare.mass_g)
        centre = centre - mass.centre_mm * mass.mass_g / added_g
        if np.linalg.norm(centre) > room.reach(unit(centre), radius):
            added = added_g / body_g_mm3(die.material)
            radius, centre = _first_void(centre * added, room, added / _plastic(radius, die), die)
    return nearest(trials).die if trials else None


def _first_void(moment: Floats, room: Room, correction: float, die: ResolvedDie) -> tuple[float, Floats]:
    """The radius and centre of the smallest void that adds this first moment, or else of the strongest."""
    direction, size = unit(moment), float(np.linalg.norm(moment))
    radii = np.arange(MIN_VOID_MM, room.distances.min(), _RADIUS_STEP_MM).tolist()
    if not radii:
        return 0.0, np.zeros(3)
    plastics = np.array([correction * _plastic(radius, die) for radius in radii])
    reaches = np.array([room.reach(direction, radius) for radius in radii])
    best = int(np.minimum(plastics * reaches, _SPARE * size).argmax())
    return radii[best], direction * min(reaches[best], size / plastics[best])


def _plastic(radius: float, die: ResolvedDie) -> float:
    """Roughly what a void adds, in mm³: its wall, and a skin round each pole."""
    return 4 * pi * radius * (radius + 1) * die.material.wall + 1.4 * pi * (radius / 2 + 2.5) ** 2
