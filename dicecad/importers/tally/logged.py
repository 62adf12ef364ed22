"""A log: a row for each throw, with the throws in one or more columns."""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import replace

from dicecad.errors import InputError
from dicecad.importers.cells import entries, face_number, is_numeric, label_key
from dicecad.importers.tally.groups import column_names, group_columns, group_names, is_names
from dicecad.importers.tally.model import Column, Hints, Table, Tally, gather
from dicecad.importers.tally.words import role_of
from dicecad.importers.text import listed


def logged_tally(table: Table, hints: Hints) -> Tally:
    table = _without_totals(table, hints)
    columns = [table.named(name) for name in hints.columns] or _throw_columns(table, hints)
    if not columns:
        remedy = "Give whole numbers, or name the column with --column."
        raise InputError("no column holds throws or counts.", remedy)
    grouped = hints.by or (len(columns) == 1 and not table.turned)
    by = group_columns(table, columns[0], columns, hints) if grouped else []
    names = group_names(by, len(table.lines))

    def seen() -> Iterator[tuple[str, str, int]]:
        for own, column in zip(column_names(columns), columns, strict=True):
            for (name, cell), times in Counter(zip(names, column.cells, strict=True)).items():
                yield from ((name or own, entry, times) for entry in entries(cell))

    source = f"a list in {table.cite(columns)}" + (f", by {listed([c.name for c in by])}" if by else "")
    return gather(seen(), "list", source, table.notes)


def sum_column(columns: list[Column]) -> Column | None:
    """One that, on every row, is the sum of two or more of those just before it."""
    rows = [[face_number(cell) or 0 for cell in column.cells[:200]] for column in columns[:50]]
    for last in range(2, len(rows)):
        total = rows[last - 1]
        for cells in reversed(rows[: last - 1]):
            total = [one + other for one, other in zip(total, cells, strict=True)]
            if total == rows[last] and len(total) > 3:
                return columns[last]
    return None


def _without_totals(table: Table, hints: Hints) -> Table:
    first = table.columns[0]
    words = {cell for cell in first.values if not is_numeric(cell) and not hints.knows(cell)}
    totals = {cell for cell in words if role_of(cell) in ("total", "derived", "count")}
    if not totals:
        return table
    rows = [row for row, cell in enumerate(first.cells) if cell not in totals]
    columns = [replace(column, cells=[column.cells[row] for row in rows]) for column in table.columns]
    return replace(table, columns=columns, lines=[table.lines[row] for row in rows]) if rows else table


def _throw_columns(table: Table, hints: Hints) -> list[Column]:
    taken = [table.named(name) for name in hints.by]
    columns = [column for column in table.columns[table.turned :] if column.values and column not in taken]
    if table.turned:
        return [column for column in columns if column.role not in ("total", "derived")]
    many = len(table.lines) > 3
    columns = [
        column
        for column in columns
        if column.role not in ("index", "derived")
        and not (column.is_serial and (many or column is table.columns[0]) and column.role != "face")
    ]
    named = [c for c in columns if c.role == "face" or (c.role == "total" and hints.of == "sums")]
    numbers = [c for c in columns if c.numbers and c.role != "group"]
    numbers = numbers or [c for c in columns if c.numbers and label_key(c.name) in ("die", "dice")]
    if len(named) == 1 and (named[0].numbers or not numbers or hints.knows(*named[0].values)):
        return named
    known = [column for column in columns if not column.numbers and hints.knows(*column.values)]
    words = [column for column in columns if is_names(column) and column.repeats and column.role != "group"]
    words = [] if any(column.values and all(map(is_numeric, column.values)) for column in columns) else words
    found = known or (named if len(named) > 1 else named + numbers) or words
    if len(found) < 2 or hints.form == "list" or _alike(found, hints):
        return found
    names = listed([column.name for column in found])
    raise InputError(
        f"several columns could hold the throws: {names}.",
        "Pick one or more with `--column NAME`, or judge them all with `--as list`.",
    )


def _alike(columns: list[Column], hints: Hints) -> bool:
    """Whether each is plainly the throws of one die or one pupil."""
    if sum_column(columns) or any(column.role in ("total", "count") for column in columns):
        return False
    if all(hints.is_die(c.name) or re.fullmatch(r"[dD]\d+", c.name) for c in columns):
        return True
    if any(column.is_sorted and len(column.cells) > 12 for column in columns):
        return False
    if all(hints.knows(*column.values) for column in columns):
        return True
    shown = [column.numbers or column.values for column in columns]
    every = set().union(*shown)
    return all(3 * len(values) > 2 * min(len(every), len(columns[0].cells) / 2) for values in shown)
