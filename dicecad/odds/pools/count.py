"""The exact chances of what a pool counts."""

from collections.abc import Iterator, Sequence
from fractions import Fraction
from functools import cache
from itertools import islice
from math import ceil, comb, floor, gcd, inf, lcm, log10, prod
from typing import NamedTuple

import icepool

from dicecad.odds.pools.pool import COMPARISONS, VALUE, Group, Need, Outcome, Pool, Term
from dicecad.odds.pools.totals import Throw
from dicecad.odds.roll import MAX_TABLE_DIGITS, MAX_THROW_DIGITS, Roll, TooLargeError, Value, roll, sum_of

MAX_STEPS = 30_000_000  # for one question: about half a minute
MAX_REROLL_CASES = 5000


class _Field(NamedTuple):
    """Several symbols are counted at once as the digits of one whole number. This is one symbol's digit."""

    symbol: str
    unit: Value  # what a step of the digit counts for
    lowest: int
    size: int
    place: int


class Count:
    """The joint count of some symbols in a pool. Making one estimates the work, and does none of it.

    Given a `need`, counts that it cannot tell apart are merged.
    """

    def __init__(self, pool: Pool, symbols: Sequence[str], need: Need = ()) -> None:
        self._pool, self._fields = pool, list(_fields(pool, symbols))
        digits = sum(
            term.number * log10(sum(one.ways for one in term.outcomes)) * (2 if term.rerolled else 1)
            for term in pool.terms
        )
        if digits > MAX_THROW_DIGITS - 2:
            raise _too_large(f"the count of throws has more than the limit of {MAX_THROW_DIGITS:,} digits.")
        # A count that can fall again must be known in full.
        caps = {field: self._enough(field, need) for field in self._fields if need and field.lowest == 0}
        digits_capped = [(field.place, field.size, cap) for field, cap in caps.items()]
        self._base = base = sum(field.lowest * field.place for field in self._fields)

        @cache
        def merge(total: int) -> int:
            for place, size, cap in digits_capped:
                total -= max((total - base) // place % size - cap, 0) * place
            return total

        most = prod(min(field.size, caps.get(field, inf) + 1) for field in self._fields)
        if not need and min(most, self._hands()) * digits > MAX_TABLE_DIGITS:
            raise _too_large(f"a table of chances has more than the limit of {MAX_TABLE_DIGITS:,} digits.")
        cases = list(islice(_reroll_cases(pool.terms, pool.most_rerolls), MAX_REROLL_CASES + 1))
        if len(cases) > MAX_REROLL_CASES:
            raise _too_large(f"the re-rolls can fall in more than the limit of {MAX_REROLL_CASES:,} ways.")
        self._chances = [chance for chance, _ in cases]
        self._throws: list[list[Throw]] = [[] for _ in cases]
        start = 0
        for group in pool.groups:
            scores, dice = self._ranked(group)
            for throws, (_, passed) in zip(self._throws, cases, strict=True):
                numbers = zip(dice, group.terms, passed[start:], strict=False)
                thrown = [
                    (die, number)
                    for (fresh, spared), term, held in numbers
                    for die, number in ((fresh, term.number - held), (spared, held))
                    if number
                ]
                kept = group.keep.number if group.keep else None
                throws.append(Throw(thrown, scores, kept, merge if caps else None, most, len(cases)))
            start += len(group.terms)
        self.steps = sum(throw.steps for throws in self._throws for throw in throws)

    def ways(self) -> Iterator[tuple[dict[str, Value], int]]:
        """Each combination of counts, with its weight."""
        totals = [_sum([throw.total() for throw in throws]) for throws in self._throws]
        outcomes = totals[0].outcomes()
        if len(totals) > 1:
            scale = lcm(*(chance.denominator for chance in self._chances))
            dice = [icepool.Die(total.values, times=total.ways) for total in totals]
            outcomes = icepool.Die(dice, times=[int(chance * scale) for chance in self._chances]).items()
        starts = [(field, field.lowest * field.unit + self._constant(field)) for field in self._fields]
        for total, ways in outcomes:
            digits = int(total) - self._base
            yield {f.symbol: start + digits // f.place % f.size * f.unit for f, start in starts}, ways

    def roll(self) -> Roll:
        """The count of the first symbol."""
        counts, ways = zip(*self.ways(), strict=True)
        return roll((count[self._fields[0].symbol] for count in counts), ways)

    def chance(self, need: Need) -> Fraction:
        met = everything = 0
        for counts, ways in self.ways():
            everything += ways
            if any(all(COMPARISONS[how](counts[name], amount) for name, how, amount in row) for row in need):
                met += ways
        return Fraction(met, everything)

    def _enough(self, field: _Field, need: Need) -> int:
        """The digit from which on the need is met, or not, alike."""
        bounds = [
            (Fraction(amount - self._constant(field)) / field.unit, comparison)
            for row in need
            for symbol, comparison, amount in row
            if symbol == field.symbol
        ]
        return max(0, *(ceil(bound) if how in (">=", "<") else floor(bound) + 1 for bound, how in bounds))

    def _constant(self, field: _Field) -> Value:
        return self._pool.constant if field.symbol == VALUE else 0

    def _hands(self) -> int:
        return prod(comb(term.number + len(term.outcomes) - 1, term.number) for term in self._pool.terms)

    def _ranked(self, group: Group) -> tuple[list[int], list[tuple[icepool.Die[int], icepool.Die[int]]]]:
        """The score of each rank; and each term's die, as it is thrown and when it needs no re-roll."""
        # Faces that tie are ranked by all their symbols, so that every question keeps the same dice.
        keep = group.keep
        order = [keep.by, *self._pool.symbols] if keep else [field.symbol for field in self._fields]

        def key(outcome: Outcome) -> tuple[Value, ...]:
            return tuple(outcome.counts.get(symbol, 0) for symbol in order)

        faces = {key(one): one for term in group.terms for one in term.outcomes}
        keys = sorted(faces, reverse=bool(keep and not keep.highest))
        scores = [
            group.sign * sum(faces[one].counts.get(f.symbol, 0) // f.unit * f.place for f in self._fields)
            for one in keys
        ]
        rank, dice = {one: index for index, one in enumerate(keys)}, []
        for term in group.terms:
            ranks = [rank[key(one)] for one in term.outcomes]
            sides = icepool.Die(range(len(ranks)), times=[one.ways for one in term.outcomes])
            thrown = spared = sides
            if set(sides) - term.rerolled:  # or else a re-roll is only a fresh throw, and no die is spared
                thrown = sides.reroll(term.rerolled, depth=1) if self._pool.most_rerolls is None else sides
                spared = sides.reroll(term.rerolled, depth="inf") if self._pool.most_rerolls else sides
            dice.append(
                (thrown.map(ranks.__getitem__, star=False), spared.map(ranks.__getitem__, star=False))
            )
        return scores, dice


def check_work(counts: Sequence[Count]) -> None:
    if sum(count.steps for count in counts) > MAX_STEPS:
        raise _too_large(f"counting this pool takes more than the limit of {MAX_STEPS:,} steps.")


def _too_large(what: str) -> TooLargeError:
    return TooLargeError(what, "Use fewer or smaller dice, or fewer rules and conditions.")


def _sum(rolls: list[Roll]) -> Roll:
    return sum_of(rolls) if len(rolls) > 1 else rolls[0]


def _fields(pool: Pool, symbols: Sequence[str]) -> Iterator[_Field]:
    place = 1
    for symbol in symbols:
        amounts = {one.counts.get(symbol, 0) for term in pool.terms for one in term.outcomes}
        scale = lcm(*(amount.denominator for amount in amounts))
        step = gcd(*(int(amount * scale) for amount in amounts)) or 1
        unit = Fraction(step, scale) if scale > 1 else step
        ends = [0, 0]
        for group in pool.groups:
            for end, (extreme, falling) in enumerate(((min, False), (max, True))):
                each = [
                    [extreme(0, *(group.sign * one.counts.get(symbol, 0) // unit for one in term.outcomes))]
                    * term.number
                    for term in group.terms
                ]
                ranked = sorted((amount for row in each for amount in row), reverse=falling)
                ends[end] += sum(ranked[: group.keep.number if group.keep else None])
        yield _Field(symbol, unit, ends[0], ends[1] - ends[0] + 1, place)
        place *= ends[1] - ends[0] + 1


def _reroll_cases(terms: Sequence[Term], most: int | None) -> Iterator[tuple[Fraction, tuple[int, ...]]]:
    """With a limit on re-rolls: the chance that so many dice of each term were looked at and needed none.

    The dice are looked at in turn. One that is re-rolled, or that comes after the last re-roll, is as good
    as freshly thrown.
    """
    stack = [(Fraction(1), tuple[int, ...](), most)]
    while stack:
        chance, passed, left = stack.pop()
        if not left or len(passed) == len(terms):
            yield chance, passed + (0,) * (len(terms) - len(passed))
            continue
        _, number, outcomes, rerolled = terms[len(passed)]
        bad = Fraction(sum(outcomes[index].ways for index in rerolled), sum(one.ways for one in outcomes))
        # Either some re-rolls are left after this term, or one of its dice takes the last.
        splits = [(comb(number, used), used, number - used) for used in range(min(left, number + 1))]
        splits += [(comb(held + left - 1, held), left, held) for held in range(number - left + 1)]
        for orders, used, held in splits:
            if share := orders * bad**used * (1 - bad) ** held:
                stack.append((chance * share, (*passed, held), left - used))
