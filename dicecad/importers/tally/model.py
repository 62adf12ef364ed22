"""What is known before the throws are read, the table that holds them, and what it comes to."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Literal
from unicodedata import normalize

from dicecad.errors import InputError, suggest
from dicecad.importers.cells import (
    MISSING,
    NO_COUNT,
    entries,
    face_number,
    is_numeric,
    label_key,
    whole_in,
)
from dicecad.importers.table import SAVE_AS_UTF8
from dicecad.importers.tally.words import Role
from dicecad.importers.text import listed

Form = Literal["list", "tally"]
Of = Literal["faces", "sums", "duels"]

MAX_LABELS = 1000
MAX_GROUPS = 500
USUAL_SIDES = (2, 3, 4, 6, 8, 10, 12, 20)
MOST_SIDES = 120
GIVE_THROWS = "List each throw, or each face with its count."
SAY_WHICH = "Say which with `--as list` or `--as tally`."


@dataclass(frozen=True)
class Hints:
    """What the options and the layout say."""

    labels: Sequence[str] = ()  # what can come up, in order, as `label_key` spells it
    aliases: frozenset[str] = frozenset()  # other names that those go by
    form: Form | None = None
    columns: Sequence[str] = ()
    by: Sequence[str] = ()
    of: Of = "faces"
    dice: Sequence[str] = ()  # the names of the layout's dice
    numbers: Sequence[Collection[Fraction | int]] = ()  # on each of them, for sums and duels

    @cached_property
    def _known(self) -> frozenset[str]:
        return self.aliases.union(self.labels)

    def knows(self, *cells: str) -> bool:
        """Whether these are all known to be able to come up."""
        return bool(self._known) and all(label_key(cell) in self._known for cell in cells)

    def is_die(self, cell: str) -> bool:
        return label_key(cell) in map(label_key, self.dice)


@dataclass(frozen=True, eq=False)
class Column:
    name: str  # its heading, or else its number
    role: Role | None
    cells: list[str]

    @cached_property
    def values(self) -> set[str]:
        return set(self.cells) - MISSING

    @cached_property
    def numbers(self) -> set[int]:
        """Its whole numbers, if it has no other numbers and at most a third of its cells are words."""
        found: set[int] = set()
        good = 0
        for cell, times in Counter(self.cells).items():
            numbers = [face_number(entry) for entry in entries(cell)]
            if None in numbers and is_numeric(cell):
                return set()  # decimals
            found.update(number for number in numbers if number is not None)
            good += 0 if not numbers else -2 * times if None in numbers else times
        return found if good >= 0 else set()

    @cached_property
    def holds_counts(self) -> bool:
        cells = self.values - NO_COUNT
        return bool(cells) and all(whole_in(cell) is not None for cell in cells)

    @cached_property
    def is_serial(self) -> bool:
        """Whether it numbers the rows, from 0 or 1."""
        first = face_number(self.cells[0])
        return first in (0, 1) and all(
            face_number(cell) == number for number, cell in enumerate(self.cells, first or 0)
        )

    @cached_property
    def is_sorted(self) -> bool:
        numbers = [number for cell in self.cells if (number := face_number(cell)) is not None]
        return len(numbers) > 1 and numbers == sorted(numbers)

    @property
    def is_gapless(self) -> bool:
        return bool(self.numbers) and max(self.numbers) - min(self.numbers) < len(self.numbers)

    @cached_property
    def repeats(self) -> bool:
        return len(self.values) < sum(cell not in MISSING for cell in self.cells)


@dataclass(frozen=True)
class Table:
    """The columns under the headings. One that ran across the page has been turned to run down it."""

    columns: list[Column]
    lines: list[int]
    headed: bool = False
    turned: bool = False
    notes: list[str] = field(default_factory=list)

    def named(self, name: str) -> Column:
        """A column by its heading or, failing that, its place."""
        found = [column for column in self.columns if column.name == name]
        found = found or [column for column in self.columns if label_key(column.name) == label_key(name)]
        if not found and name.isdecimal() and len(name) < 9 and 0 < int(name) <= len(self.columns):
            return self.columns[int(name) - 1]
        if not found:
            names = [column.name for column in self.columns[:50]]
            raise InputError(f'it has no column "{name}".', suggest(name, names))
        return found[0]

    def cite(self, columns: Sequence[Column]) -> str:
        """Such as "the columns A, B and C"."""
        kind = ("row" if self.turned else "column") + "s" * (len(columns) > 1)
        return f"{'the ' * self.headed}{kind} {listed([column.name for column in columns])}"


@dataclass(frozen=True)
class Tally:
    """How often each label came up for each pupil or die. A lone group has the name ""."""

    groups: dict[str, dict[str, int]]
    form: Form = "tally"
    source: str = "a tally"
    notes: tuple[str, ...] = ()

    @cached_property
    def counts(self) -> dict[str, int]:
        """All groups together."""
        counts: Counter[str] = Counter()
        for group in self.groups.values():
            counts.update(group)
        return dict(counts)


def gather(seen: Iterable[tuple[str, str, int]], form: Form, source: str, notes: Iterable[str]) -> Tally:
    """A tally from groups, labels and counts, within the limits."""
    groups: dict[str, dict[str, int]] = {}
    spelled: dict[str, str] = {}
    labels = set()
    for name, label, count in seen:
        counts = groups.setdefault(spelled.setdefault(name_key(name), name), {})
        labels.add(key := label_key(label))
        counts[key] = counts.get(key, 0) + count
        if len(labels) > MAX_LABELS:
            remedy = "Check that it holds throws of dice, or pick their column with --column."
            raise InputError(f"it has more than the limit of {MAX_LABELS:,} different faces.", remedy)
        if len(groups) > MAX_GROUPS:
            raise InputError(f"it has more than the limit of {MAX_GROUPS} groups.", "Judge fewer at a time.")
    if any("\ufffd" in name and not re.search("[A-Za-z]", name) for name in (*groups, *labels)):
        raise InputError("it is not in UTF-8, so its words cannot be told apart.", SAVE_AS_UTF8)
    empty = [name for name, counts in groups.items() if not any(counts.values())]
    if len(empty) == len(groups):
        raise InputError("it holds no throws.", GIVE_THROWS)
    throws = sum(sum(counts.values()) for counts in groups.values())
    plain = all(label.isdecimal() and len(label) < 3 for label in labels - {"100"})
    if form == "list" and throws > 12 and len(labels) > 0.9 * throws and not plain:
        raise InputError(
            f"{source} has {len(labels):,} different values in {throws:,}, so it does not hold throws.",
            GIVE_THROWS,
        )
    absent = [f"There are no throws for {listed(empty)}."] if empty else []
    thrown = {name: groups[name] for name in groups if name not in empty}
    return Tally(thrown, form, source, (*notes, *absent))


def name_key(name: str) -> str:
    """One spelling for a pupil's or a die's name."""
    return normalize("NFKC", name).casefold().rstrip(".")
