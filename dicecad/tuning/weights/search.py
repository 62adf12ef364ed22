"""Turning a plan's knobs until its thrown chances meet their targets.

Throws are dear and noisy, so they are never asked for slopes. The model in `belief` is solved in full,
and each round of throws corrects it. The rounds grow, so most throws go to the last small correction.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.optimize import least_squares

from dicecad.mesh import Floats
from dicecad.model.die import ResolvedDie
from dicecad.shapes.facets import encloses
from dicecad.simulation.experiment import Chances
from dicecad.tuning.weights.belief import Belief, before_throws, features, footings
from dicecad.tuning.weights.labels import TOLERANCE
from dicecad.tuning.weights.plans import Plan, Stability

_GAIN = 3  # the most by which one round divides the error: more is lost in the move that follows
_MOST_ROUNDS = 24
_RESTRAINT = 0.01  # of the knobs: it only picks the least change among those that serve
_EVENNESS = 0.02  # how hard a hull is first drawn towards faces of one height and broad footing
_FIRM, _TOPPLES = 0.1, -0.08  # the footing that a hull keeps on its labelled faces, and on its others

# Throws a die in the numbered round, for each outcome's chance to this standard error, and says how often.
Thrower = Callable[[ResolvedDie, float, int], tuple[Chances, int]]


@dataclass(frozen=True, eq=False)
class Guess:
    """Knobs, what is believed of them, and the rounds of throws that it took."""

    knobs: Floats
    belief: Belief
    rounds: int = 0

    @property
    def plan(self) -> Plan:
        return self.belief.plan

    @property
    def die(self) -> ResolvedDie:
        return self.plan.die(self.knobs)

    @property
    def miss(self) -> float:
        return float(np.abs(self.belief.chances - self.plan.targets).max())

    @property
    def hopeful(self) -> bool:
        return self.miss < TOLERANCE


def _hull_terms(plan: Plan, stability: Stability, evenness: float) -> Floats:
    """What keeps a hull resting on its labelled faces and no others, and what draws it towards evenness."""
    count = len(plan.floors)
    tottering = np.linalg.norm(np.maximum(_FIRM - stability.margins[:count], 0), axis=1)
    strays = np.append(tottering, np.maximum(stability.margins[count:].min(axis=1) - _TOPPLES, 0))
    heights = np.log(stability.heights[:count])
    return np.concatenate(
        [
            0.5 * strays,
            evenness * (heights - heights.mean()),
            evenness / 3 * np.log(footings(stability)[:count]),
        ]
    )


def _restraints(plan: Plan, first: bool) -> Floats | float:
    """The model knows little of a hull's unlabelled faces, so corrections move them less."""
    if first or not plan.start.form.traits.free:
        return _RESTRAINT
    unlabelled = np.arange(len(plan.start.blank.normals)) >= len(plan.floors)
    return np.tile(np.where(unlabelled, 4 * _RESTRAINT, _RESTRAINT), 3)


def _solved(belief: Belief, knobs: Floats, first: bool) -> tuple[Floats, Belief]:
    """The nearest knobs that the belief expects to serve."""
    plan, free = belief.plan, belief.plan.start.form.traits.free
    limits, restraints, start = plan.limits, _restraints(plan, first), np.ones(len(knobs))
    scale = limits / (4 * np.sqrt(len(knobs)))

    # The unknowns start at 1, because the solver takes the size of its first step from theirs.
    def turned(unknowns: Floats) -> Floats:
        return np.asarray(knobs + (unknowns - 1) * scale)

    def residuals(unknowns: Floats) -> Floats:
        trial = turned(unknowns)
        if free and not encloses(plan.shape.planes(trial).normals):
            return residuals(start) + 1e3
        stability = plan.stability(trial)
        # By roots, so that a count's noise is the same in each outcome and a chance near zero still counts.
        gap = 2 * (np.sqrt(belief.chances_at(features(plan, stability))) - np.sqrt(plan.targets))
        terms = _hull_terms(plan, stability, _EVENNESS * first) if free else np.empty(0)
        return np.concatenate([gap, restraints * (trial - knobs), terms])

    def slopes(unknowns: Floats) -> Floats:
        # Wide differences: where four faces meet at a corner, a very small step leaves a sliver of an edge.
        base, steps = residuals(unknowns), np.diag(1e-3 / scale)
        return np.column_stack([(residuals(unknowns + step) - base) / step.sum() for step in steps])

    bounds = (-limits - knobs) / scale + 1 - 1e-6, (limits - knobs) / scale + 1 + 1e-6
    found = least_squares(
        residuals, start, slopes, bounds, xtol=3e-3, ftol=0.01, max_nfev=25 if first else 10
    )
    best = np.clip(turned(found.x), -limits, limits)
    return best, belief.moved(features(plan, plan.stability(best)))


def first_guess(plan: Plan) -> Guess:
    """From the model alone."""
    return Guess(*_solved(before_throws(plan), np.zeros(len(plan.limits)), first=True))


def corrected(guess: Guess, thrown: Chances, throws: int) -> Guess:
    """With these throws of its die taken in."""
    knobs, belief = _solved(guess.belief.after(thrown, throws), guess.knobs, first=False)
    return Guess(knobs, belief, guess.rounds + 1)


def refined(guess: Guess, throw: Thrower, goal: float) -> Guess:
    """After rounds of throws that bring the standard error to `goal`, or show the targets out of reach."""
    for number in range(_MOST_ROUNDS):
        error = guess.belief.error
        if guess.rounds and (error < 1.05 * goal or (number > 2 and guess.miss > TOLERANCE + 4 * error)):
            break
        lacking = max(1 / goal**2 - 1 / error**2, 1.0)  # precisions add
        guess = corrected(guess, *throw(guess.die, max(lacking**-0.5, error / _GAIN), guess.rounds))
    return guess
