"""The totals of large pools, as products of generating polynomials."""

from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from functools import reduce
from itertools import accumulate
from math import comb
from operator import mul

from flint import fmpz_poly

Dice = Sequence[tuple[Mapping[int, int], int]]  # the ways to roll each rank, and the number of such dice


def total_of_all(dice: Dice, scores: Sequence[int]) -> dict[int, int]:
    product, lowest = fmpz_poly([1]), 0
    for die, number in dice:
        low = min(scores[rank] for rank in die)
        product *= _polynomial((scores[rank] - low, ways) for rank, ways in die.items()) ** number
        lowest += low * number
    return _ways(product, lowest)


def total_of_highest(dice: Dice, scores: Sequence[int], kept: int) -> dict[int, int]:
    """The total of the dice of highest rank.

    The lowest die that is kept has rank r just when fewer than `kept` dice lie above r, less the cases in
    which fewer lie above r - 1. Either way, the total is that of those dice, made up with dice of rank r.
    """
    low = min(scores)
    rises = [score - low for score in scores]

    def of_one_kind(die: Mapping[int, int], number: int, rank: int) -> list[fmpz_poly]:
        """The score of such dice above this rank, when 0 of them are, 1, and so on below `kept`."""
        high = _polynomial((rises[one], ways) for one, ways in die.items() if one > rank)
        rest = sum(ways for one, ways in die.items() if one <= rank)
        powers = accumulate([high] * min(number, kept - 1), mul, initial=fmpz_poly([1]))
        return [power * (comb(number, up) * rest ** (number - up)) for up, power in enumerate(powers)]

    def together(first: list[fmpz_poly], second: list[fmpz_poly]) -> list[fmpz_poly]:
        both = [fmpz_poly()] * min(kept, len(first) + len(second) - 1)
        for up, part in enumerate(first):
            for above, other in enumerate(second[: kept - up], up):
                both[above] += part * other
        return both

    def fewer_above(rank: int) -> list[fmpz_poly]:
        return reduce(together, (of_one_kind(die, number, rank) for die, number in dice))

    total, before = fmpz_poly(), fewer_above(-1)
    for rank, rise in enumerate(rises):
        now = fewer_above(rank)
        for above in range(kept):
            total += (now[above] - before[above]).left_shift((kept - above) * rise)
        before = now
    return _ways(total, kept * low)


def _polynomial(terms: Iterable[tuple[int, int]]) -> fmpz_poly:
    coefficients = Counter[int]()
    for power, ways in terms:
        coefficients[power] += ways
    polynomial = fmpz_poly()
    for power, ways in coefficients.items():
        polynomial[power] = ways
    return polynomial


def _ways(polynomial: fmpz_poly, lowest: int) -> dict[int, int]:
    return {lowest + power: int(ways) for power, ways in enumerate(polynomial.coeffs()) if ways}
