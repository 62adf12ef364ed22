"""Put a die's centre of mass at its centre, by its marks or by sealed voids."""

from dataclasses import dataclass, replace
from functools import cache
from typing import Literal

import numpy as np

from dicecad.errors import CheckError
from dicecad.layout.material import Material
from dicecad.marks.fit import make_marks
from dicecad.mass.properties import Mass, Weigh, mass_of
from dicecad.mesh import Floats, Mesh, Vector, as_vector
from dicecad.model.die import ResolvedDie
from dicecad.model.stance import shrink_matrix
from dicecad.solid.cavities import void_of
from dicecad.solid.csg import make_solid
from dicecad.solid.solid import Solid
from dicecad.tuning.balance import search
from dicecad.tuning.balance.ballast import with_ballast
from dicecad.tuning.balance.knobs import Knobs, knobs_of
from dicecad.tuning.balance.ledger import emptiness, ledger, offset_of
from dicecad.tuning.balance.search import Measure, Trial, nearest, search_marks, search_voids
from dicecad.tuning.balance.voids import with_voids

Way = Literal["marks", "cavity", "auto"]

CENTRED_MM = 0.0005  # half of the micrometre that is promised; the written file's rounding needs far less
PRINTED_NOISE_MM = 0.04  # of a print's offset, from seams and from where the infill pattern happens to fall
PROFILED_MM = 0.03  # what a print with a real profile is brought to, where it can be
SHALLOWER = 0.75  # times their depth: the usual marks then stay within the walls, and bring no skins
SPARSE_SHARE = 0.9  # of its solid mass: a slicer that lays less was given sparse infill
PRINTED_SHARE = 1 / 3  # of its offset: a print that keeps more than this, beyond the noise, is not balanced


@dataclass(frozen=True)
class Balanced:
    """A die with plain dimensions that centre it, what was changed, and its offset before and after."""

    die: ResolvedDie
    changed: tuple[Literal["marks", "cavity"], ...]
    before_mm: Vector
    after_mm: Vector


def balance(die: ResolvedDie, way: Way = "auto", weigh: Weigh | None = None) -> Balanced:
    """Centre the die as it is printed in its material, or as `weigh` finds it.

    Raises a CheckError, with the nearest offset, if that cannot be done within the limits.
    """
    blank, knobs = die.blank, knobs_of(die, make_marks(die))
    by_ledger = weigh is None and not die.material.is_sparse
    weighed = _Weigher(die)

    def measure(trial: ResolvedDie) -> Floats:
        if by_ledger:
            marks = knobs.marks if trial.faces == die.faces else make_marks(trial)
            return offset_of(ledger(trial, marks), blank)
        return weighed(trial, weigh).centre_mm

    close = CENTRED_MM if by_ledger else search.CLOSE_MM
    start = Trial(die, measure(die))
    enough = close if by_ledger else max(PRINTED_NOISE_MM, PRINTED_SHARE * start.miss_mm)
    guide = _guide(die, weighed, weigh)
    if start.miss_mm <= (PRINTED_NOISE_MM if die.material.is_sparse and not (weigh or guide) else close):
        return Balanced(die, (), as_vector(start.offset_mm, 9), as_vector(start.offset_mm, 9))

    def hollowed(base: Trial) -> Trial:
        if guide is None:
            return _by_voids(base, measure, by_ledger) or base
        found = with_ballast(base, lambda trial: weighed(replace(trial, material=guide)), weigh and measure)
        return found or base

    best, marked = start, None
    if guide and way != "marks":  # a void in a die that is hollow anyway costs nothing, so it comes first
        best = nearest([start, hollowed(start)])
        if way == "auto" and knobs.all and best.miss_mm > PROFILED_MM:
            shallow = _shallower(knobs)
            best = nearest([best, hollowed(Trial(shallow, measure(shallow)))])
    if way != "cavity" and knobs.all and (best is start or best.miss_mm > PROFILED_MM):
        marked = _by_marks(knobs, measure, by_ledger)
        best = nearest([best, marked])
    # Where a void is needed anyway, the marks stay as designed, unless it needs their help.
    for base, goal in [(marked, PROFILED_MM)] if guide else [(start, close), (marked, enough)]:
        if way != "marks" and base and best.miss_mm > goal:
            best = nearest([best, hollowed(base)])
    if best.miss_mm > enough:
        raise _out_of_reach(die, way, knobs, start, best)
    changed: tuple[Literal["marks", "cavity"], ...] = ("marks",) if best.die.faces != die.faces else ()
    changed += ("cavity",) if best.die.cavities != die.cavities else ()
    return Balanced(best.die, changed, as_vector(start.offset_mm, 9), as_vector(best.offset_mm, 9))


class _Weigher:
    """Weighs variants of one die, each once, with the centre of mass as an offset before shrinking."""

    def __init__(self, die: ResolvedDie) -> None:
        self.die = die
        self.engraved = cache(lambda seats: make_solid(replace(die, seats=seats)))
        self.known: list[tuple[ResolvedDie, Weigh | None, Mass]] = []

    def __call__(self, trial: ResolvedDie, weigh: Weigh | None = None) -> Mass:
        for earlier, by, mass in self.known:
            if by is weigh and earlier == trial:
                return mass
        mass = (weigh or mass_of)(self.solid(trial))
        offset = np.linalg.solve(shrink_matrix(trial), mass.centre_mm) - trial.blank.mesh.moments.centre
        self.known.append((trial, weigh, replace(mass, centre_mm=offset)))
        return self.known[-1][2]

    def solid(self, trial: ResolvedDie) -> Solid:
        """A trial's own voids are known to fit, so they are added without booleans."""
        solid = self.engraved(trial.seats)
        voids = [void_of(cavity, trial.tolerance) for cavity in trial.cavities[len(self.die.cavities) :]]
        body = Mesh.joined([solid.body, *(void.flipped() for void in voids)])
        return replace(solid, resolved=trial, voids=(*solid.voids, *voids), body=body)


def _guide(die: ResolvedDie, weighed: _Weigher, weigh: Weigh | None) -> Material | None:
    """The material whose layer model leads the search for a void, if the print is sparse.

    The generic profile keeps its own search, so that version 1 layouts build the same dice.
    """
    material = die.material
    if material.is_sparse:
        return None if material.is_generic and weigh is None else material
    if weigh and weighed(die, weigh).mass_g < SPARSE_SHARE * weighed(die).mass_g:
        return material.model_copy(update={"profile": "prusa", "infill": 0.15})
    return None


def _shallower(knobs: Knobs) -> ResolvedDie:
    depths = np.array([knob.kind == "depth" for knob in knobs.all])
    return knobs.turned(np.maximum(np.log(SHALLOWER) * depths, knobs.bounds[0]))


def _by_marks(knobs: Knobs, measure: Measure, by_ledger: bool) -> Trial:
    settings: Floats = np.zeros(len(knobs.all))
    if not knobs.die.material.is_sparse and emptiness(knobs.die):
        from dicecad.tuning.balance.marks import centring_settings  # only this way needs scipy

        settings = centring_settings(knobs)
    if not by_ledger:
        return search_marks(knobs, settings, measure)
    die = knobs.turned(settings)
    return Trial(die, measure(die))


def _by_voids(base: Trial, measure: Measure, by_ledger: bool) -> Trial | None:
    marks = make_marks(base.die)
    if not by_ledger:
        return search_voids(base, marks, measure)
    die = with_voids(base.die, marks)
    return Trial(die, measure(die)) if die else None


def _out_of_reach(die: ResolvedDie, way: Way, knobs: Knobs, start: Trial, best: Trial) -> CheckError:
    marked = {knob.place for knob in knobs.all}
    if way != "marks":
        reason = "there is too little room inside it for a void that would centre it"
    elif any(mark.relief.raised for mark in knobs.marks):
        reason = "it lies on its raised marks, so their height cannot change"
    elif len(marked) < len(knobs.die.faces):
        reason = "a blank face has no marks to change"
    else:
        reason = "its marks would become too shallow or too large"
    remedy = "Raise size, or make the marks shallower or more alike."
    return CheckError(
        f"`balance: {way}` leaves it {best.miss_mm * 1000:.1f} µm off centre,"
        f" from {start.miss_mm * 1000:.1f} µm: {reason}.",
        remedy if way == "auto" else "Use `balance: auto`, which can change the marks and add a sealed void.",
        die.where("balance"),
    )
