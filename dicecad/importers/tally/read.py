"""Which of the forms a table of throws has. One that could have two is refused, with both."""

from collections.abc import Iterator
from dataclasses import replace

from dicecad.errors import InputError
from dicecad.importers.cells import face_number, is_numeric, label_key, look_rounded, whole_in
from dicecad.importers.table import SAVE_AS_UTF8, Sheet
from dicecad.importers.tally.bare import bare_tally
from dicecad.importers.tally.counted import counted_tally, ends_in_total
from dicecad.importers.tally.heading import table_of
from dicecad.importers.tally.logged import logged_tally, sum_column
from dicecad.importers.tally.model import (
    GIVE_THROWS,
    MOST_SIDES,
    SAY_WHICH,
    USUAL_SIDES,
    Column,
    Hints,
    Table,
    Tally,
)
from dicecad.importers.tally.sets import with_outcomes
from dicecad.importers.tally.words import role_of
from dicecad.importers.text import listed


def tally_of(sheet: Sheet, hints: Hints) -> Tally:
    table = table_of(sheet, hints)
    if not table.columns:
        raise InputError("it holds no throws.", GIVE_THROWS)
    table = replace(table, notes=[*table.notes, *_losses(table)])
    table = with_outcomes(table, hints)
    if table.turned and hints.by:
        if [label_key(name) for name in hints.by] != [label_key(table.columns[0].name)]:
            raise InputError("each row is a group already.", "Leave out --by.")
        hints = replace(hints, by=())
    if sheet.paired and not hints.form:
        hints = replace(hints, form="tally")
    if not table.headed and _counts_stand_first(table):
        table = replace(table, columns=table.columns[::-1])
    if len(table.columns) == 1 and not hints.by:
        for name in hints.columns:
            table.named(name)
        return bare_tally(table, hints)
    if not (table.headed or table.turned or hints.columns or hints.by or _is_keyed(table, hints)):
        return bare_tally(table, hints)
    if hints.form != "list" and (found := _tally_columns(table, hints)):
        return counted_tally(table, *found, hints)
    return logged_tally(table, hints)


def _losses(table: Table) -> Iterator[str]:
    """What the way it was saved may have cost."""
    if rounded := [column for column in table.columns if look_rounded(column.values)]:
        yield f"The numbers in {table.cite(rounded)} may have been rounded. If so, save them in full."
    if any("\ufffd" in text for column in table.columns for text in (column.name, *column.values)):
        yield f"It is not in UTF-8, so some letters were lost, and names may have merged. {SAVE_AS_UTF8}"


def _counts_stand_first(table: Table) -> bool:
    """As `sort | uniq -c` writes them: before faces that run 1, 2, 3 and so on."""
    if len(table.columns) != 2 or len(table.lines) < 4:
        return False
    first, second = table.columns
    return second.is_serial and first.holds_counts and not first.is_serial


def _is_keyed(table: Table, hints: Hints) -> bool:
    """Without headings: whether the columns differ in kind, and are not one list cut into lines."""
    first, second, *rest = table.columns
    rows = len(table.lines)
    if rows < 2 or 2 * sum(map(bool, second.cells)) < rows:
        return False
    if (first.is_serial and (rows > 3 or not rest)) or sum_column(table.columns):
        return True
    if not first.numbers:
        return first.values.isdisjoint(second.values) and (rows > 3 or bool(second.numbers))
    if not second.numbers or any(not column.numbers for column in rest):
        return True
    if rest:
        return rows > 4 and first.is_sorted and not first.repeats and first.is_gapless
    return hints.form == "tally" or (not hints.form and (first.is_sorted or not first.repeats))


def _tally_columns(table: Table, hints: Hints) -> tuple[Column, list[Column]] | None:
    """The faces and their counts, or None if it is a log."""
    by = [table.named(name) for name in hints.by]
    columns = [column for column in table.columns if column not in by]
    picked = [table.named(name) for name in hints.columns]
    counts = [column for column in columns[table.turned :] if column.role == "count"]
    if len(table.lines) > max(USUAL_SIDES):
        counts = [column for column in counts if not column.is_serial]  # a running count of the throws
    counts = [column for column in counts if column.holds_counts] or counts[:1]
    faces = _face_column(table, [column for column in columns if column not in counts], picked, bool(counts))
    if faces is None:
        return None
    picked = [column for column in picked if column is not faces]
    if not picked and not counts and hints.columns and not hints.form:
        return None
    if counts and (not picked or set(picked) <= set(counts)):
        return faces, picked or counts
    others = columns[columns.index(faces) + 1 :] or columns[: columns.index(faces)]
    others = [column for column in others if column.role not in ("derived", "index")]
    others = [
        column
        for column in others
        if _has_counts(column) or (table.turned and any(map(is_numeric, column.values)))
    ]
    values = picked or [column for column in others if column.role != "total"] or others
    if not values:
        if hints.form or (faces.role == "face" and not faces.repeats and len(columns) > 1):
            return faces, [column for column in columns if column is not faces][:1]  # to name the bad cell
        return None
    return (faces, values) if hints.form or _is_tally(table, faces, values, hints) else None


def _has_counts(column: Column) -> bool:
    return 2 * sum(whole_in(cell) is not None for cell in column.values) > len(column.values)


def _face_column(table: Table, columns: list[Column], picked: list[Column], counted: bool) -> Column | None:
    if table.turned or not columns:
        return columns[0] if columns else None
    for role in ("face", "total") if counted else ("face",):
        if named := [column for column in columns if column.role == role]:
            chosen = [column for column in named if column in picked] or named
            if len(chosen) == 1 or not counted:
                return chosen[0]
            columns = named
    if not counted:
        if columns[0].role == "group" and len(columns) > 2 and columns[0].repeats:
            return columns[1] if columns[1].role == "total" else columns[0]
        return columns[0]
    found = [column for column in columns if column in picked]
    found = found or [c for c in columns if c.role not in ("group", "derived", "index")] or columns[:1]
    found = [column for column in found if column.numbers] or found[:1]
    apart = all(column.role == "face" for column in found) and len({tuple(c.cells) for c in found}) > 1
    if len(found) > 1 and (found[0].repeats or apart):
        names = listed([column.name for column in found])
        raise InputError(
            f"several columns could hold the faces: {names}.",
            "Pick those of the faces and the counts, each with `--column NAME`.",
        )
    return found[0]


def _is_tally(table: Table, faces: Column, values: list[Column], hints: Hints) -> bool:
    """For columns that no heading calls counts."""
    if faces.role == "index" or (faces.role != "face" and any(column.role == "face" for column in values)):
        return False
    if ends_in_total(faces, values):
        return True
    keys = [cell for cell in faces.cells if cell and role_of(cell) not in ("total", "derived")]
    rows = len(keys)
    shown = set().union(*(column.values for column in values))
    highest = max(whole_in(cell) or 0 for cell in shown)
    if len(set(keys)) < rows:
        # A face may be listed twice, as on Sicherman's dice, or once for each group.
        if faces.role == "face" and len(values) == 1 and values[0].role in ("throw", "total"):
            groups = [c.cells for c in table.columns if c.role == "group" or c.name in hints.by]
            once = len(set(zip(faces.cells, *groups, strict=True))) == len(faces.cells)
            return (once or faces.is_sorted) and not values[0].is_serial
        twice = faces.is_sorted and rows <= MOST_SIDES and len(table.columns) == 2
        return twice and 2 * len(set(keys)) > rows and highest > max(faces.numbers, default=0)
    if faces.role == "face" or (hints.knows(*keys) and rows == len(hints.labels)):
        return True
    if not any(map(is_numeric, keys)) and not any(face_number(key) for key in keys):
        return _is_worded_tally(table, faces, values, hints)
    if rows > MOST_SIDES:
        return False
    if not (faces.is_serial or replace(faces, cells=keys).is_serial):
        return (
            faces.is_gapless
            or table.turned
            or len(table.columns) == 2
            or not table.headed
            or hints.knows(*keys)
        )
    if hints.labels:
        if rows >= len(hints.labels) or not hints.knows(*shown):
            return rows <= len(hints.labels) or not hints.knows(*shown)
    elif faces.role == "throw" and not table.headed and rows <= 6 and highest <= 6:
        pass  # a few lines such as "Roll 1: 3"
    elif not _could_be_throws(values, rows, highest):
        return True
    elif faces.role == "throw" and rows > max(USUAL_SIDES):
        return False
    throws = sum(whole_in(cell) or 0 for column in values for cell in column.cells)
    kind = "columns" if table.turned else "rows"
    raise InputError(
        f"its {rows} {kind} could be numbered throws, or the counts of {rows} faces in {throws:,} throws.",
        SAY_WHICH,
    )


def _could_be_throws(values: list[Column], rows: int, highest: int) -> bool:
    """Whether there are more of them than the die that they would come from has faces."""
    sides = next((sides for sides in (6, 8, 10, 12, 20, 100) if highest <= sides), MOST_SIDES)
    if any("0" in column.values for column in values) and (highest != 9 or len(values) > 1):
        return False  # of the usual dice, only a d10 has a 0
    return rows > sides or (sides == 6 and rows * len(values) > 6)


def _is_worded_tally(table: Table, faces: Column, values: list[Column], hints: Hints) -> bool:
    """Words beside numbers: faces with their counts, or names and times with their throws."""
    shown = set().union(*(column.values for column in values))
    if hints.knows(faces.cells[0]):
        return True
    if any(character.isdigit() for character in faces.cells[0]) and any(c in faces.cells[0] for c in ":/-"):
        return False
    if hints.knows(*shown) and len(faces.cells) != len(hints.labels):
        return False
    highest = max(whole_in(cell) or 0 for cell in shown)
    if faces.role == "group" and (len(values) > 1 or _could_be_throws(values, len(faces.cells), highest)):
        return False
    if len(values) == 1:
        if values[0].role == "throw" and len(faces.cells) > max(USUAL_SIDES):
            return False
        return len(faces.cells) <= MOST_SIDES
    if not table.turned:
        raise InputError(
            f"the faces could be {listed(faces.cells, 3)}, or {listed([c.name for c in values], 3)}.",
            f'Add `--as tally` for the first, or `--by "{faces.name}"` for the second.',
        )
    if _could_be_throws(values, len(faces.cells), highest):
        raise InputError("each row could be throws, or the counts of the faces that head them.", SAY_WHICH)
    return True
