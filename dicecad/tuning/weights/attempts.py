"""Choosing a way to weight a die, and saying why if none serves."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from dicecad.errors import CheckError, InputError
from dicecad.model.die import ResolvedDie
from dicecad.simulation.bias import Bias
from dicecad.simulation.surfaces import DEFAULT_SURFACE, Surface
from dicecad.simulation.verdict import quoted
from dicecad.tuning.weights.labels import TOLERANCE, names_shape, suggest_repeats
from dicecad.tuning.weights.plans import Plan, as_hull, plan_for
from dicecad.tuning.weights.search import Guess, first_guess
from dicecad.tuning.weights.seating import doubled, has_own_shape, own_seatings
from dicecad.tuning.weights.steadiness import Steadiness, size_effect
from dicecad.tuning.weights.trials import Solver, goal_for

_PROMISING = 2  # times the goal: a plan that the model brings this near is tried before any later one
_ROOM_TO_SPARE = 0.75  # of its travel, the most that the model may ask of an insert that could be larger
_MOST_ATTEMPTS = 3


class Solved(NamedTuple):
    die: ResolvedDie
    thrown: Bias
    steadiness: Steadiness


def _promising(guess: Guess) -> bool:
    return guess.miss < _PROMISING * goal_for(guess.plan)


def _with_insert(plan: Plan, ball: bool) -> Iterator[Guess]:
    """With the smallest insert that serves, or else the one that comes nearest."""
    guesses = []
    for sized in plan.with_inserts(ball):
        guesses.append(first_guess(sized))
        if _promising(guesses[-1]) and np.linalg.norm(guesses[-1].knobs[-3:]) < _ROOM_TO_SPARE:
            yield guesses[-1]
            return
    if guesses:
        yield min(reversed(guesses), key=lambda guess: round(guess.miss / (_PROMISING * goal_for(plan))))


def _guesses(die: ResolvedDie) -> Iterator[Guess]:
    """For each way that `weighting` allows, with the plainest first."""
    if die.request.weighting in ("cavity", "ball"):
        free = "lengths" in die.form.traits.takes and not (die.form.lengths or die.form.ratio)
        for seated in own_seatings(die, alike=free):
            yield from _with_insert(plan_for(seated, shaped=free), die.request.weighting == "ball")
        return
    own = [plan_for(seated, shaped=True) for seated in own_seatings(die)] if has_own_shape(die) else []
    yield from (first_guess(plan) for plan in own if plan.shaped)
    if own and die.form.traits.ends:  # its length alone sets only how likely its ends are beside its sides
        yield first_guess(plan_for(as_hull(own[-1].start), shaped=True))
    if die.request.weighting == "auto" and not (die.material.is_sparse or die.material.is_resin):
        for plan in own if die.request.balance == "none" else ():
            yield from _with_insert(plan, ball=False)
    yield from (first_guess(plan_for(seated, shaped=True)) for seated in doubled(die))


def _attempts(die: ResolvedDie) -> Iterator[Guess]:
    """The promising guesses in order, and then the nearest of the others."""
    others = []
    for guess in _guesses(die):
        if _promising(guess):
            yield guess
        else:
            others.append(guess)
    yield from sorted(others, key=lambda guess: guess.miss)[:1]


def _check_material(die: ResolvedDie) -> None:
    if die.request.weighting == "cavity" and die.material.is_sparse:
        what = "a void in sparse infill moves almost no mass."
        raise InputError(what, "Remove `infill`, or use `weighting: ball`.", die.where("weighting"))


def _unreachable(die: ResolvedDie, guess: Guess, thrown: Bias) -> CheckError:
    nearest = ", ".join(
        f"{quoted(outcome.label)} {outcome.thrown:.3f} (not {outcome.intended:.3f})"
        for outcome in thrown.outcomes
    )
    insert, remedies = guess.plan.insert, []
    what = "a steel ball" if insert and insert.ball else "a void"
    if insert and not guess.plan.shaped:
        reason = f"{what} can move the centre only so far, and what one side gains the opposite side loses"
        remedies += ["use `weighting: auto`"] * (die.request.weighting != "auto")
    elif (np.abs(guess.knobs) > 0.99 * guess.plan.limits)[: -3 if insert else None].any():
        reason = "the shape would be too uneven to use"
    elif guess.plan.start.form.traits.free:
        reason = "no change to its faces was found that keeps it resting on just the labelled ones"
    else:
        reason = "no shape makes a face much likelier than the one opposite"
        reason += f", and {what} moves too little mass" if insert else ""
    if names_shape(die):
        remedies.append("remove `shape`")
    if die.request.weighting != "ball":
        remedies.append("try `weighting: ball`")
    remedy = f"Bring the weights closer together, or {', or '.join(remedies) or 'raise size'}."
    return CheckError(
        f"the weights cannot be reached, as {reason}. The nearest chances are {nearest}.",
        " ".join(filter(None, [remedy, suggest_repeats(die)])),
        die.where("weights"),
    )


def solve(die: ResolvedDie, seed: int, surface: Surface | None) -> Solved:
    """The die with its weights solved, and its bias from fresh throws."""
    _check_material(die)
    solver = Solver(seed, surface or DEFAULT_SURFACE)
    failures: list[tuple[float, CheckError]] = []
    for _, guess in zip(range(_MOST_ATTEMPTS), _attempts(die), strict=False):
        try:
            guess, designs = solver.steadiest(guess)
            guess, solved, thrown = solver.finished(guess)
        except InputError as error:
            cause = f"the die that would throw these weights cannot be made: {error.problems[0].what}"
            remedy = "Raise size, or bring the weights closer together."
            failures.append((1.0, CheckError(cause, remedy, die.where("weights"))))
            continue
        if thrown.departure.estimate <= TOLERANCE and guess.hopeful:
            spreads = np.array([outcome.spread for outcome in thrown.outcomes])
            table = float(np.abs(spreads - thrown.chances.values[:, None]).max())
            return Solved(solved, thrown, Steadiness(table, size_effect(guess), designs=designs))
        failures.append((thrown.departure.estimate, _unreachable(die, guess, thrown)))
    if not failures:
        way = die.request.weighting
        what = f"`weighting: {way}` can neither change its shape nor find room to move its mass."
        remedy = "Raise size, or remove `shape` and `weighting`."
        raise CheckError(what, " ".join(filter(None, [remedy, suggest_repeats(die)])), die.where("weighting"))
    raise min(failures, key=lambda failure: failure[0])[1]
