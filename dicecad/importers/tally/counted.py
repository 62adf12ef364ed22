"""A tally: a column of faces, beside one or more columns of counts."""

from collections.abc import Iterator
from itertools import accumulate

from dicecad.errors import InputError
from dicecad.importers.cells import NO_COUNT, counts_in, face_number, is_numeric, whole_in
from dicecad.importers.tally.groups import column_names, group_columns, group_names
from dicecad.importers.tally.model import MAX_LABELS, Column, Hints, Table, Tally, gather
from dicecad.importers.tally.words import role_of
from dicecad.importers.text import listed


def counted_tally(table: Table, faces: Column, columns: list[Column], hints: Hints) -> Tally:
    notes = list(table.notes)
    by = group_columns(table, faces, columns, hints)
    names = group_names(by, len(table.lines))
    rows = _face_rows(table, faces, columns, hints, notes)
    lines = [table.lines[row] for row in rows]
    counts = {column: counts_in([column.cells[row] for row in rows], lines) for column in columns}
    if not hints.columns:
        counts = _without_sums(counts, notes)
    if faces.repeats and not by and not faces.is_sorted and faces.numbers:
        notes.append(
            "Some faces are listed more than once, and their counts were added. To part them, use --by."
        )
    if len(counts) == 1 and not by:
        empty = [faces.cells[row] for row, n in zip(rows, *counts.values(), strict=True) if n is None]
        notes += [f"There is no count for {listed(empty)}, which was taken as 0."] if empty else []

    def seen() -> Iterator[tuple[str, str, int]]:
        # A face that is left empty in one column of several may not be on that die.
        shared = [any(cells) for cells in zip(*counts.values(), strict=True)]
        for own, numbers in zip(column_names(list(counts)), counts.values(), strict=True):
            for index, (row, count) in enumerate(zip(rows, numbers, strict=True)):
                if count is not None or not shared[index] or not any(numbers):
                    yield f"{names[row]} {own}".strip(), faces.cells[row], count or 0

    source = table.cite(list(counts)) + (f", by {listed([column.name for column in by])}" if by else "")
    if not table.headed and len(counts) == 1:
        source = "each face with its count"
    return gather(seen(), "tally", source, notes)


def ends_in_total(faces: Column, columns: list[Column]) -> bool:
    """Whether the last row is not a numbered face, and holds the sum of the others."""
    if len(faces.cells) < 3 or is_numeric(faces.cells[-1]):
        return False
    return _adds_up(columns, list(range(len(faces.cells) - 1)), len(faces.cells) - 1)


def _is_total(label: str, likely: bool) -> bool:
    """A word such as "all" may also be on a face."""
    return role_of(label) == "total" and (likely or "total" in label.casefold())


def _adds_up(columns: list[Column], rows: list[int], total: int) -> bool:
    filled = [column.cells for column in columns if column.cells[total] not in NO_COUNT]
    return bool(filled) and all(
        whole_in(cells[total]) == sum(whole_in(cells[row]) or 0 for row in rows) for cells in filled
    )


def _face_rows(
    table: Table, faces: Column, columns: list[Column], hints: Hints, notes: list[str]
) -> list[int]:
    """The rows that count a face, and not a total, an average or a remark."""
    rows: list[int] = []
    numbered = any(map(is_numeric, faces.cells))  # until a face turns out to be a word
    closed = False  # once a total has been passed
    for row, label in enumerate(faces.cells):
        cells = [column.cells[row] for column in columns]
        place = f"line {table.lines[row]}"
        remark = numbered or not label or row == len(faces.cells) - 1
        if is_numeric(label) or face_number(label) is not None or hints.knows(label):
            pass
        elif _is_total(label, numbered or row == len(faces.cells) - 1) or (
            not label and role_of(table.columns[0].cells[row]) == "total"
        ):
            closed = True
            if rows and not faces.repeats and any(cells) and not _adds_up(columns, rows, row):
                notes.append(f"The total on {place} is not the sum of the counts above it. Check for a slip.")
            continue
        elif (
            (numbered and closed)
            or (role_of(label) == "derived" and (numbered or closed))
            or (remark and not any(cells))
        ):
            continue
        elif (
            1 < len(rows) <= MAX_LABELS and not closed and not faces.repeats and _adds_up(columns, rows, row)
        ):
            if numbered or not label or len(hints.labels) == len(rows) or hints.knows(faces.cells[rows[0]]):
                closed = True
                continue
            if not hints.labels and row == len(faces.cells) - 1:
                raise InputError(
                    f'"{label[:40]}" could be a face, or the total of the others.',
                    f"Add `--sides {len(rows) + 1}` if it is a face, or `--sides {len(rows)}` if not.",
                    place,
                )
        elif not label and numbered and not hints.labels:
            raise InputError("a count has no face.", 'Write "blank" for a blank face, or "total".', place)
        numbered = numbered and face_number(label) is not None
        rows.append(row)
    return rows


def _without_sums(counts: dict[Column, list[int | None]], notes: list[str]) -> dict[Column, list[int | None]]:
    """Less a column that adds up the others, or that keeps a running total of one."""
    plain = {column: [count or 0 for count in numbers] for column, numbers in counts.items()}
    totals = [sum(row) for row in zip(*plain.values(), strict=True)]
    running = {tuple(accumulate(numbers)) for numbers in plain.values() if any(numbers[:-1])}
    columns = list(plain)
    for column in columns:
        is_sum = len(plain) > 2 and column in (columns[0], columns[-1])
        is_sum = is_sum and [2 * count for count in plain[column]] == totals
        if is_sum or tuple(plain[column]) in running:
            notes.append(f'"{column.name}" adds up other counts, and was left out.')
            return {other: numbers for other, numbers in counts.items() if other is not column}
    even = [column.name for column, numbers in plain.items() if len(numbers) > 3 and len(set(numbers)) == 1]
    if len(even) == 1 < len(plain) and any(counts[column][0] for column in columns if column.name in even):
        notes.append(f'"{even[0]}" is the same for every face. If it is not throws, pick with --column.')
    return counts
