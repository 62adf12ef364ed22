"""A cycle of dice, each beating the next, with the weakest win as strong as it can be made.

The dice form a staircase, as Efron's do: each has a low and a high value, every low is below every high,
and both rise from die to die. A die then loses to the one below it only when it rolls low and that one
rolls high, and the bottom die beats the top one in just the same case, which closes the cycle.
"""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import replace

from dicecad.errors import InputError
from dicecad.odds.duels import MAX_DUELLISTS, Duel, duels
from dicecad.odds.roll import Value, roll
from dicecad.odds.words import Dice

MAX_SIDES = 1000


def intransitive_cycle(count: int, sides: int) -> Dice:
    """The best staircase of `count` dice. Each beats the next, and the last beats the first."""
    if not (3 <= count <= MAX_DUELLISTS and 3 <= sides <= MAX_SIDES):
        raise InputError(
            f"a cycle takes from 3 dice up to the limit of {MAX_DUELLISTS},"
            f" and from 3 sides up to the limit of {MAX_SIDES:,}."
        )
    losses = bisect_left(range(sides * sides), True, key=lambda most: bool(_highs(count, sides, most)))
    dice = [
        [step] * (sides - highs) + [count + step] * highs
        for step, highs in enumerate(_highs(count, sides, losses))
    ]
    used = sorted({value for die in dice for value in die})
    label = {value: rank for rank, value in enumerate(used, start=1)}
    return tuple(tuple(label[value] for value in die) for die in reversed(dice))


def cycle_duels(cycle: Sequence[Sequence[Value]]) -> list[Duel]:
    """The duel of each die with the next."""
    found = []
    for die in range(len(cycle)):
        pair = (die, (die + 1) % len(cycle))
        (duel,) = duels([roll(cycle[index]) for index in pair])
        found.append(replace(duel, first=pair[duel.first], second=pair[duel.second]))
    return found


def _highs(count: int, sides: int, losses: int) -> list[int]:
    """How many high faces each die has, from the bottom up, if none need lose more throws than this."""
    for bottom in range(1, sides + 1):
        highs = [bottom]
        while len(highs) < count:
            # As few high faces as the losses allow, which leaves the most room for the next die.
            highs.append(max(sides - losses // highs[-1], 0) if highs[-1] else 0)
        if sides * sides - bottom * (sides - highs[-1]) <= losses:
            return highs
    return []
