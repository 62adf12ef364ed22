"""Permutation-fair dice for one more player at a time, by the quadrature recursion.

Repeat a fair word k times. The ways for the old dice to fall in any order around a point are then a
polynomial, of degree at most their number, in how many repeats lie below that point. So if runs of a
new die at the k + 1 boundaries are weighted like a rule that integrates such polynomials exactly, the
new die behaves as a uniform one, and the set is fair again.
"""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from itertools import count, product
from math import comb, factorial, lcm

from dicecad.odds.words import Dice, Word, check_players, dice_of

Rule = tuple[int, ...]  # whole weights at the nodes 0, 1, ... k


def construct(rules: Sequence[Rule]) -> Dice:
    """The set that these rules make from one die of one face. Each rule adds a player."""
    word: Word = (0,)
    for die, (first, *rest) in enumerate(rules, start=1):
        word = (die,) * first + tuple(letter for weight in rest for letter in word + (die,) * weight)
    return dice_of(word)


def best_rules(players: int) -> list[Rule]:
    """The rules that give the fewest faces in all.

    A step turns F faces into k F + (the sum of the weights), so the best at each step is best overall.
    """
    check_players(players)
    rules, faces = [], 1
    for degree in range(1, players):
        best: Rule = ()
        for repeats in count(1):
            room = _faces_after(best, faces) - repeats * faces if best else None
            if room is not None and room <= 1:
                break
            best = next(_rules(repeats, degree, room), best)
        rules.append(best)
        faces = _faces_after(best, faces)
    return rules


def _faces_after(rule: Rule, faces: int) -> int:
    return (len(rule) - 1) * faces + sum(rule)


def _rules(repeats: int, degree: int, room: int | None) -> Iterator[Rule]:
    """Exact rules with no negative weight, the lightest first, whose weights add up to less than `room`."""
    # In the basis C(x, j) the conditions are triangular with ones on the diagonal. So the weights past
    # node `degree` are free, the others follow as whole numbers, and the total clears each mean.
    means = [_binomial_mean(j, repeats) for j in range(degree + 1)]
    unit = lcm(*(mean.denominator for mean in means))
    for total in range(unit, room or unit + 1, unit):
        for free in product(range(total + 1), repeat=max(repeats - degree, 0)):
            weights = [0] * (degree + 1) + list(free)
            for j in range(degree, -1, -1):
                known = sum(weight * comb(node, j) for node, weight in enumerate(weights))
                weights[j] = int(total * means[j]) - known
            if min(weights) >= 0 and not any(weights[repeats + 1 :]):
                yield tuple(weights[: repeats + 1])


def _binomial_mean(j: int, end: int) -> Fraction:
    """The mean of x (x - 1) ... (x - j + 1) / j! over 0 <= x <= end."""
    terms = [1]
    for root in range(j):
        terms = [a - root * b for a, b in zip([0, *terms], [*terms, 0], strict=True)]
    means = (Fraction(term * end**power, power + 1) for power, term in enumerate(terms))
    return sum(means, Fraction(0)) / factorial(j)
