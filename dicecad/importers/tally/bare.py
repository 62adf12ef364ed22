"""Values with nothing beside them: throws, or the count of each face in turn."""

from collections import Counter
from collections.abc import Iterator

from dicecad.errors import InputError
from dicecad.importers.cells import counts_in, entries, face_number, is_numeric, whole_in
from dicecad.importers.tally.model import (
    GIVE_THROWS,
    MOST_SIDES,
    SAY_WHICH,
    USUAL_SIDES,
    Form,
    Hints,
    Table,
    Tally,
    gather,
)

FEW_PER_FACE = 4  # nobody tallies fewer, and throws of a d6 average less
BEYOND_CHANCE = 1e-4


def bare_tally(table: Table, hints: Hints, typed: bool = True) -> Tally:
    """What was not `typed` came as a sequence, which is throws wherever it can be."""
    values: Counter[str] = Counter()
    for column in table.columns:
        for cell, times in Counter(column.cells).items():
            for entry in entries(cell):
                values[entry] += times
    notes = list(table.notes)
    if hints.form != "tally" and _are_run_together(values):
        values = Counter("".join(values.elements()))
        notes.append("Each digit was taken as a throw. If the numbers are counts, add `--as tally`.")
        return gather((("", *pair) for pair in values.items()), "list", "a list", notes)
    role = table.columns[0].role if len(table.columns) == 1 else None
    if role in ("throw", "index") and len(table.lines) > 6 and table.columns[0].is_serial:
        raise InputError("it numbers the throws, but does not say what they showed.", "Fill them in.")
    form = hints.form or ("tally" if role == "count" else "list" if role == "face" else None)
    if (form or _form(table, values, hints, notes, typed)) == "list":
        decimals = sum(is_numeric(cell) and face_number(cell) is None for cell in values)
        if 2 * decimals > values.total() and not hints.knows(*values):
            raise InputError("it holds decimals, not throws.", GIVE_THROWS)
        source = table.cite(table.columns) if table.headed and role else "a list"
        return gather((("", label, count) for label, count in values.items()), "list", source, notes)
    rows = list(_rows(table))
    width, faces = len(rows[0][1]), len(hints.labels)
    if _is_grid(rows) and faces != values.total() and (width == faces or width in USUAL_SIDES):
        if width != faces:
            raise InputError(
                f"it could be {len(rows)} tallies of {width} faces, or one of {values.total()}.",
                "Say how many faces there are with --sides.",
            )
        groups = {f"line {line}": (cells, [line] * width) for line, cells in rows}
    else:
        groups = {
            "": ([cell for _, cells in rows for cell in cells], [n for n, cells in rows for _ in cells])
        }
        cells, lines = groups[""]
        *counts, last = (count or 0 for count in counts_in(cells, lines))
        if last == sum(counts) and (len(counts) == faces or (not faces and len(counts) in USUAL_SIDES[2:])):
            groups[""] = cells[:-1], lines[:-1]
            notes.append(f"The last number, {last:,}, was taken as the total of the others.")
    size = len(next(iter(groups.values()))[0])
    names = list(hints.labels) or [str(number + 1) for number in range(size)]
    if len(names) != size:
        raise InputError(f"there are {size} counts for {len(names)} faces.", "Give each its face.")
    seen = [
        (group, name, count or 0)
        for group, (cells, lines) in groups.items()
        for name, count in zip(names, counts_in(cells, lines), strict=True)
    ]
    return gather(seen, "tally", f"a count for each in turn, {names[0]} to {names[-1]}", notes)


def _are_run_together(values: Counter[str]) -> bool:
    """A d6's throws, typed as 35162 24153. So many digits of real counts would hold a 0, 7, 8 or 9."""
    digits = "".join(values.elements())
    return len(digits) >= max(30, 4 * values.total()) and set(digits) <= set("123456")


def _rows(table: Table) -> Iterator[tuple[int, list[str]]]:
    for line, *cells in zip(table.lines, *(column.cells for column in table.columns), strict=True):
        if found := [entry for cell in cells for entry in entries(cell)]:
            yield line, found


def _is_grid(rows: list[tuple[int, list[str]]]) -> bool:
    return len(rows) > 1 and len({len(cells) for _, cells in rows}) == 1 and len(rows[0][1]) > 2


def _form(table: Table, values: Counter[str], hints: Hints, notes: list[str], typed: bool) -> Form:
    size, faces = values.total(), len(hints.labels)
    numbers = [(number, times) for text, times in values.items() if (number := whole_in(text)) is not None]
    if size < 2 or len(numbers) < len(values):
        return "list"
    low, high = min(numbers)[0], max(numbers)[0]
    throws = sum(number * times for number, times in numbers)
    width = len(table.columns)
    if size != faces and (width == faces or (width in USUAL_SIDES and not faces)) and size <= 100 * width:
        rows = list(_rows(table))
        sums = {sum(whole_in(cell) or 0 for cell in cells) for _, cells in rows}
        if _is_grid(rows) and high > width and not hints.knows(*values) and (low > 1 or len(sums) == 1):
            raise InputError("its rows could be throws, or each the counts of one pupil.", SAY_WHICH)
    if faces:
        if size != faces:
            return "list"
        # As many throws as faces hardly ever all fall among the lowest few.
        lower = sum((face_number(label) or 0) <= high for label in hints.labels) / faces
        if not hints.knows(*values) or lower**size < BEYOND_CHANCE:
            return "tally"
    elif size <= MOST_SIDES and low > (max(USUAL_SIDES) if size <= 30 else MOST_SIDES):
        return "tally"
    elif size not in USUAL_SIDES and not size < max(USUAL_SIDES) < high:
        return "list"
    if high > size or (typed and (low == 0 or throws >= FEW_PER_FACE * size)):
        raise InputError(
            f"its {size} numbers could be {size} throws, or the counts of {size} faces in {throws:,} throws.",
            SAY_WHICH,
        )
    if typed:
        notes.append(f"The {size} numbers were taken as throws. If they count the faces, add `--as tally`.")
    return "list"
