"""What the bias of its dice does to the claims of a set."""

from collections.abc import Callable, Sequence
from contextlib import suppress
from dataclasses import dataclass
from fractions import Fraction

import numpy as np

from dicecad.layout.design import Design
from dicecad.mesh import Floats
from dicecad.odds.duels import duels
from dicecad.odds.orderings import first_chances
from dicecad.odds.roll import Roll, TooLargeError, roll, sum_of
from dicecad.proofs.analysis import CHANCE_SCALE
from dicecad.simulation.bias import Bias
from dicecad.statistics import Z_95

_REDRAWS = 40  # of the dice's chances within their errors; they give an interval's width to about a tenth

Events = dict[str, Fraction]


@dataclass(frozen=True)
class Effect:
    """An event that a claim is about: its chance by design, and with these dice, with a 95 % interval."""

    claim: str
    event: str
    intended: float
    chance: float
    interval: tuple[float, float]


def _going_first(rolls: list[Roll], names: list[str], _: list[Roll]) -> Events:
    return {f'"{name}" goes first': chance for name, chance in zip(names, first_chances(rolls), strict=True)}


def _beating(rolls: list[Roll], names: list[str], designed: list[Roll]) -> Events:
    """For each pair, that the die which is meant to win does."""
    wins: dict[tuple[int, int], Fraction] = {}
    for duel in duels(rolls):
        wins |= {(duel.first, duel.second): duel.win, (duel.second, duel.first): duel.lose}
    pairs = [(duel.first, duel.second) for duel in duels(designed)]
    return {f'"{names[a]}" beats "{names[b]}"': wins[a, b] for a, b in pairs}


def _sums(rolls: list[Roll], names: list[str], _: list[Roll]) -> Events:
    return {f"a sum of {total}": chance for total, chance in sum_of(rolls).chances().items()}


_EVENTS: dict[str, Callable[[list[Roll], list[str], list[Roll]], Events]] = {
    "go_first": _going_first,
    "go_first_within": _going_first,
    "intransitive": _beating,
    "sums_like": _sums,
    "flat_sum": _sums,
}


def effects(design: Design, dice: Sequence[Bias]) -> tuple[Effect, ...]:
    """For each claim about chances, its events. `dice` holds the bias of each die of the design."""
    values = [[outcome.value for outcome in die.outcomes if outcome.value is not None] for die in dice]
    stated = design.claims.model_dump(exclude_none=True)
    claims = [key for key in _EVENTS if stated.get(key, False) is not False]  # a bound of 0 is a claim
    if not claims or any(len(numbers) < len(die.outcomes) for numbers, die in zip(values, dice, strict=True)):
        return ()

    def rolls(chances: Sequence[Floats]) -> list[Roll]:
        ways = [[max(round(chance * CHANCE_SCALE), 0) for chance in row.tolist()] for row in chances]
        return [roll(numbers, weights) for numbers, weights in zip(values, ways, strict=True)]

    random, names = np.random.default_rng(0), [die.name for die in dice]
    redrawn = [
        random.multivariate_normal(die.chances.values, die.chances.covariance, _REDRAWS, method="eigh")
        for die in dice
    ]
    designed = rolls([np.array([outcome.intended for outcome in die.outcomes]) for die in dice])
    cases = [designed, rolls([die.chances.values for die in dice]), *map(rolls, zip(*redrawn, strict=True))]
    found = []
    for claim in claims:
        with suppress(TooLargeError):
            intended, measured, *others = (_EVENTS[claim](case, names, designed) for case in cases)
            for event in intended | measured:
                chance = float(measured.get(event, 0))
                margin = Z_95 * float(np.std([float(other.get(event, 0)) for other in others]))
                interval = max(chance - margin, 0.0), min(chance + margin, 1.0)
                found.append(Effect(claim, event, float(intended.get(event, 0)), chance, interval))
    return tuple(found)
