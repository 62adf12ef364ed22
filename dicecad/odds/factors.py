"""Factoring a die's generating polynomial over the whole numbers."""

from collections import Counter
from collections.abc import Sequence
from functools import cache
from math import gcd

from dicecad.odds.roll import TooLargeError

Polynomial = tuple[int, ...]  # coefficients, the constant first

MAX_DEGREE = 1000  # steps from a die's lowest face to its highest
MAX_GENERAL_DEGREE = 150  # of a part with no cyclotomic factor: a second or two


def factorise(polynomial: Sequence[int]) -> Counter[Polynomial]:
    """The irreducible factors, constant ones included, and how often each divides.

    The polynomial has no negative coefficient, so each factor is positive for x >= 0.
    """
    common = gcd(*polynomial)
    rest = tuple(term // common for term in polynomial)
    found: Counter[Polynomial] = Counter()
    prime = 2
    while common > 1:
        if common % prime:
            prime += 1
        else:
            found[(prime,)] += 1
            common //= prime
    # A die of evenly spaced faces has only cyclotomic factors, and is done without loading sympy.
    if set(rest) == {1}:
        found.update(cyclotomic(order) for order in range(2, len(rest) + 1) if len(rest) % order == 0)
        return found
    for order in range(2, 2 * len(rest)):
        while _totient(order) < len(rest) and (quotient := _divide(rest, cyclotomic(order))):
            found[cyclotomic(order)] += 1
            rest = quotient
    return found + _general_factors(rest) if len(rest) > 1 else found


@cache
def cyclotomic(order: int) -> Polynomial:
    """The factor of x^order - 1 that divides no lower such polynomial."""
    rest = (-1, *[0] * (order - 1), 1)
    for divisor in range(order // 2, 0, -1):
        if order % divisor == 0:
            rest = _divide(rest, cyclotomic(divisor))
    return rest


def _totient(order: int) -> int:
    return sum(gcd(number, order) == 1 for number in range(order))


def _divide(dividend: Polynomial, monic: Polynomial) -> Polynomial:
    """The quotient, or () if there is a remainder."""
    terms, degree = list(dividend), len(monic) - 1
    lower = [(power, term) for power, term in enumerate(monic[:-1]) if term]
    for shift in range(len(terms) - degree - 1, -1, -1):
        if lead := terms[shift + degree]:
            for power, term in lower:
                terms[shift + power] -= lead * term
    return () if any(terms[:degree]) else tuple(terms[degree:])


def _general_factors(polynomial: Polynomial) -> Counter[Polynomial]:
    if len(polynomial) - 1 > MAX_GENERAL_DEGREE:
        raise TooLargeError(
            f"a die with irregular faces spans more than the limit of {MAX_GENERAL_DEGREE} steps.",
            "Use dice whose values lie closer together.",
        )
    from sympy import Poly, Symbol

    _, factors = Poly(polynomial[::-1], Symbol("x")).factor_list()
    return Counter({tuple(map(int, factor.all_coeffs()[::-1])): power for factor, power in factors})
