"""A go-first set as a word: which die owns each number in turn, from 1 up."""

from collections import Counter
from collections.abc import Sequence
from math import lcm

from dicecad.errors import InputError
from dicecad.odds.orderings import MAX_ORDERED_DICE
from dicecad.odds.roll import Value

MAX_SET_FACES = 200_000  # in an equalised set; six constructed players need 17,280

Word = tuple[int, ...]
Dice = tuple[tuple[int, ...], ...]


def check_players(players: int) -> None:
    if not 2 <= players <= MAX_ORDERED_DICE:
        raise InputError(
            f"go-first dice are found for 2 players up to the limit of {MAX_ORDERED_DICE}, not {players}.",
            "With more, the orderings are too many to prove fair." if players > 2 else "",
        )


def dice_of(word: Sequence[int]) -> Dice:
    faces: list[list[int]] = [[] for _ in range(max(word) + 1)]
    for number, die in enumerate(word, start=1):
        faces[die].append(number)
    return tuple(map(tuple, faces))


def word_of(dice: Sequence[Sequence[Value]]) -> Word:
    owners: dict[Value, int] = {}
    for index, faces in enumerate(dice):
        for value in faces:
            if owners.setdefault(value, index) != index:
                raise InputError(f"two dice can tie on {value}.", "Give each number to one die only.")
    return tuple(owners[value] for value in sorted(value for faces in dice for value in faces))


def equalise(dice: Sequence[Sequence[Value]]) -> Dice:
    """Dice with one face count, the least common multiple, and the same chance of every ordering.

    Each face of a die of q faces becomes a run of (that multiple) / q numbers.
    """
    word = word_of(dice)
    counts = Counter(word)
    common = lcm(*counts.values())
    if common * len(dice) > MAX_SET_FACES:
        raise InputError(
            f"equal dice would have more than the limit of {MAX_SET_FACES:,} faces in all.",
            "Keep the unequal face counts.",
        )
    return dice_of([die for die in word for _ in range(common // counts[die])])
