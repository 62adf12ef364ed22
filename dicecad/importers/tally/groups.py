"""The columns that say whose throw a row is."""

import re

from dicecad.importers.cells import entries
from dicecad.importers.tally.model import MAX_GROUPS, Column, Hints, Table, name_key

_TIME = re.compile(r"\d+[-:/.]\d+")


def group_columns(table: Table, faces: Column, used: list[Column], hints: Hints) -> list[Column]:
    """Those that were asked for, else those headed as dice or pupils, else a lone column of names."""
    if hints.by:
        return [table.named(name) for name in hints.by]
    others = [column for column in table.columns if column is not faces and column not in used]
    others = [column for column in others if 0 < len(column.values) <= MAX_GROUPS]
    dice = [column for column in others if all(map(hints.is_die, column.values))]
    others = [column for column in others if len(column.values) > 1]
    named = [column for column in others if column.role == "group" and column not in dice]
    named = [column for column in named if faces.repeats or column.repeats]  # not a name for each face
    if found := dice[:1] + named:
        return found if len(set(group_names(found, len(table.lines)))) <= MAX_GROUPS else []
    names = [column for column in others if column.role is None and is_names(column) and all(column.cells)]
    names = [column for column in names if column.repeats or any(map(_is_several, faces.values))]
    names = [column for column in names if not _follows(column, faces)]
    return names if len(names) == 1 else []


def group_names(columns: list[Column], rows: int) -> list[str]:
    """Each row's group. A name that is written once, or merged, holds until the next."""
    names, last = [], [""] * len(columns)
    for row in range(rows if columns else 0):
        last = [column.cells[row] or name for column, name in zip(columns, last, strict=True)]
        names.append(" ".join(" ".join(last).split()) or "(no name)")
    return names or [""] * rows


def column_names(columns: list[Column]) -> list[str]:
    """The group that each column is. Two pupils of one name are told apart by their places."""
    names: dict[str, str] = {}
    for place, column in enumerate(columns, 1):
        name = column.name
        while name_key(name) in names:
            name += f" ({place})"
        names[name_key(name)] = name
    return list(names.values()) if len(columns) > 1 else [""]


def _is_several(cell: str) -> bool:
    return len(entries(cell)) > 1


def is_names(column: Column) -> bool:
    return not column.numbers and not any(_TIME.match(value) for value in column.values)


def _follows(column: Column, faces: Column) -> bool:
    """Whether it only restates the throw, as "odd" and "even" do."""
    pairs = set(zip(faces.cells, column.cells, strict=True))
    return len(pairs) == len(set(faces.cells)) and not any(map(_is_several, faces.values))
