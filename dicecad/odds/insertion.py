"""A complete search for permutation-fair dice with given face counts.

Every subset of a fair set is fair, so the dice are inserted into a word one at a time. For a new die
the conditions are linear: added up over its faces, the ways for each ordering of each subset of the old
dice to lie below the face must make up a fair share. That is a subset-sum problem over the word's gaps.
"""

import time
from collections.abc import Callable, Iterator, Sequence
from contextlib import suppress
from itertools import combinations, permutations, product
from math import ceil, factorial, gcd, prod
from typing import NamedTuple

from dicecad.errors import CheckError, InputError
from dicecad.odds.subset_sum import subset_sums
from dicecad.odds.words import Dice, Word, check_players, dice_of

MAX_SEARCH_FACES = 120  # on one die: the most that can be printed
MAX_SEARCH_PLAYERS = 6  # each further player multiplies the conditions, and six are already out of reach
FIRST_ALLOWANCE = 100_000  # steps of work for each pass: some tens of milliseconds


class NoSuchSetError(CheckError):
    """It is proved that no set has these face counts."""


class OutOfTimeError(CheckError):
    """The search stopped before it found a set or ruled one out."""


class _SpentError(Exception):
    """A pass has had its turn."""


class _Pass(NamedTuple):
    """A part of the search in which sets are likely."""

    scale: int  # each face of a smaller set becomes a run of this many
    mirrored: bool  # the word reads the same backwards, which meets about half of the conditions
    spread: bool  # each face lies within its own even share of the word


def search(face_counts: Sequence[int], seconds: float) -> Dice:
    """A permutation-fair set with these face counts, in this order."""
    if not seconds > 0:
        raise InputError("the search needs some time.", "Give a number of seconds above 0.")
    _check(face_counts)
    order = sorted(range(len(face_counts)), key=lambda die: face_counts[die])
    counts = [face_counts[die] for die in order]
    deadline = time.monotonic() + seconds
    # The passes take turns on a doubling allowance of work, so that none can starve the others and the
    # result does not depend on the machine's speed. Only the last pass covers every numbering.
    passes, allowance = _passes(counts), FIRST_ALLOWANCE
    complete = passes[-1]
    while complete in passes:
        for one in passes.copy():
            with suppress(_SpentError):
                smaller = [count // one.scale for count in counts]
                for word in _fair_words(smaller, one, _budget(allowance, deadline, seconds)):
                    return dice_of([order[die] for die in word for _ in range(one.scale)])
                passes.remove(one)
        allowance *= 2
    raise NoSuchSetError(
        "no permutation-fair set has these face counts: the search ruled out every numbering.",
        "Try other face counts.",
    )


def _check(counts: Sequence[int]) -> None:
    check_players(len(counts))
    if not all(1 <= count <= MAX_SEARCH_FACES for count in counts):
        raise InputError(f"the search takes dice of 1 face up to the limit of {MAX_SEARCH_FACES}.")
    if subset := _indivisible(counts):
        raise NoSuchSetError(
            f"no permutation-fair set has these face counts: dice of {', '.join(map(str, subset))} faces"
            f" have {prod(subset):,} throws, which {factorial(len(subset)):,} orderings cannot share.",
            "Try other face counts.",
        )
    if len(counts) > MAX_SEARCH_PLAYERS:
        raise InputError(
            f"the search takes up to the limit of {MAX_SEARCH_PLAYERS} players.", "Construct a set instead."
        )


def _indivisible(counts: Sequence[int]) -> tuple[int, ...]:
    subsets = (subset for size in range(2, len(counts) + 1) for subset in combinations(counts, size))
    return next((subset for subset in subsets if prod(subset) % factorial(len(subset))), ())


def _passes(counts: Sequence[int]) -> list[_Pass]:
    common = gcd(*counts)
    return [
        _Pass(scale, mirrored, spread)
        for scale in range(common, 0, -1)
        if common % scale == 0 and not _indivisible([count // scale for count in counts])
        for mirrored, spread in product((True, False), repeat=2)
        if not (mirrored and common // scale % 2)
    ]


def _budget(allowance: int, deadline: float, seconds: float) -> Callable[[int], None]:
    def spend(work: int) -> None:
        nonlocal allowance
        if time.monotonic() > deadline:
            raise OutOfTimeError(
                f"time ran out after {seconds:g} s. A set with these face counts may still exist.",
                "Allow more seconds, try other face counts, or construct a set.",
            )
        allowance -= work
        if allowance < 0:
            raise _SpentError

    return spend


def _fair_words(counts: Sequence[int], part: _Pass, spend: Callable[[int], None]) -> Iterator[Word]:
    *old, faces = counts
    if not old:
        yield (0,) * faces
        return
    for word in _fair_words(old, part, spend):
        sums, target = _conditions(word, old, faces)
        if part.mirrored:
            sums = [
                [low + high for low, high in zip(sums[gap], sums[-1 - gap], strict=True)]
                for gap in range(len(word) // 2 + 1)
            ]
        # Dice of one size can be swapped, so the later one may as well start later.
        start = word.index(len(old) - 1) + 1 if old[-1] == faces else 0
        windows = [range(start, len(sums))] * (faces // 2 if part.mirrored else faces)
        if part.spread:
            windows = [
                range(
                    max(face * len(word) // faces, start),
                    min(ceil((face + 1) * len(word) / faces) + 1, len(sums)),
                )
                for face in range(len(windows))
            ]
        for chosen in subset_sums(sums, target, windows, spend):
            gaps = list(chosen)
            if part.mirrored:
                gaps += [len(word) - gap for gap in reversed(gaps)]
            longer = list(word)
            for gap in reversed(gaps):
                longer.insert(gap, len(old))
            yield tuple(longer)


def _conditions(word: Word, old: Sequence[int], faces: int) -> tuple[list[list[int]], list[int]]:
    """For each gap, the ways for each rising order of old dice to lie below it; and the fair totals."""
    orders = [order for size in range(len(old) + 1) for order in permutations(range(len(old)), size)]
    index = {order: position for position, order in enumerate(orders)}
    moves = [
        [(index[order[:-1]], index[order]) for order in orders if order[-1:] == (die,)]
        for die in range(len(old))
    ]
    below = [[1] + [0] * (len(orders) - 1)]
    for die in word:
        ways = below[-1].copy()
        for shorter, longer in moves[die]:
            ways[longer] += ways[shorter]
        below.append(ways)
    return below, [faces * prod(old[die] for die in order) // factorial(len(order) + 1) for order in orders]
