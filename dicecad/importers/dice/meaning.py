"""What a column means where its heading leaves that open, as the cells under it show."""

import re
from collections.abc import Iterator
from dataclasses import replace

from dicecad.importers.dice.columns import USUAL_SIDES, Columns, span_of
from dicecad.importers.dice.die import keys_in, sides_of
from dicecad.importers.dice.faces import DASHES
from dicecad.importers.dice.headings import SHAPE, is_remark
from dicecad.importers.table import Row, words_of
from dicecad.importers.text import listed

SHOWN = ("text", "symbol", "icon", "picture", "value")  # the keys that say what a face shows


def settle(columns: Columns) -> list[str]:
    """Complete the columns' keys, and say what was assumed."""
    _find_shape(columns)
    if not columns.faces and "faces" not in columns.keys:
        _find_order(columns)
    _find_name(columns)
    notes, keys = _drop_working(columns), columns.keys
    if "symbols" in keys and "faces" not in keys and len(columns.by_name()) == len(columns.rows):
        keys["faces"] = keys.pop("symbols")  # of a whole die
    if columns.faces or "faces" in keys:
        return notes
    return [*notes, *_find_repeats(columns), *_find_faces(columns)]


def shows_faces(columns: Columns) -> bool:
    """Whether a column other than "face" says what each row's face has."""
    return any(key.split()[0] in SHOWN or key.startswith("symbols") for key in columns.keys)


def _find_shape(columns: Columns) -> None:
    """The headings "die", "type" and "sides" may stand above shapes."""
    keys = columns.keys

    def shapes(key: str) -> bool:
        return key in keys and all(map(SHAPE.fullmatch, columns.filled(keys[key])))

    if "shape" in keys and "type" in words_of(columns.headings[keys["shape"]]) and not shapes("shape"):
        del keys["shape"]
    if shapes("faces") and "shape" not in keys:
        keys["shape"] = keys.pop("faces")
    if (
        shapes("die")
        and "name" in keys
        and "shape" not in keys
        and not columns.filled(keys["die"])[0].isdecimal()
    ):
        keys["shape"] = keys.pop("die")
    if "die" in keys and not ("name" in keys and columns.faces):
        keys["name"] = keys["die"]
    keys.pop("die", None)


def _find_order(columns: Columns) -> None:
    """The heading "roll" may number the faces, as in a table of results."""
    for column in columns.spare():
        spans = all(map(span_of, columns.filled(column)))
        if spans and words_of(columns.headings[column]).endswith("roll"):
            columns.keys.setdefault("face", column)


def _find_name(columns: Columns) -> None:
    """Without a column of names, another may tell the dice apart, as by their colour or kind."""
    keys = columns.keys
    if "name" in keys:
        return
    others = sorted([*columns.spare(), *(keys[key] for key in ("colour", "body") if key in keys)])
    if columns.faces or "faces" in keys:
        if 0 in others and len(set(columns.filled(0))) == len(columns.rows):
            keys["name"] = 0
    elif sum(1 in span_of(columns.cell(row, "face")) for row in columns.rows) > 1:  # the numbers start again
        for column in others:
            rows = [row for row in columns.rows if columns.cell(row, "face")]
            named = replace(columns, rows=rows, keys=keys | {"name": column})
            if not all(map(str.isdecimal, columns.filled(column))) and _is_numbered(named):
                keys["name"] = column
                return


def _drop_working(columns: Columns) -> list[str]:
    """Leave out totals, averages and remarks."""
    working = [row for row in columns.rows if _is_working(columns, row)]
    columns.rows[:] = [row for row in columns.rows if not _is_working(columns, row)]
    return [f'"{columns.cell(row, "name")}" is not a die, and was left out.' for row in working]


def _is_working(columns: Columns, row: Row) -> bool:
    """Wargames have a die called "average", but its faces are whole numbers."""
    name, cells = columns.cell(row, "name"), [row.cells[column] for column in columns.faces]
    if re.fullmatch(r"(average|mean):?", name, re.IGNORECASE):
        return any(re.fullmatch(r"\d+[.,]\d+", cell) for cell in cells)
    return bool(re.fullmatch(r"(grand |sub)?totals?:?|notes?|remarks?|comments?", name, re.IGNORECASE))


def _find_repeats(columns: Columns) -> Iterator[str]:
    """A quantity that differs between the rows of one die is that of its faces."""
    keys = columns.keys
    if "repeat" in keys or not (shows_faces(columns) or "face" in keys):
        return
    for key in ("copies", "shape"):
        cells = [[columns.cell(row, key) for row in rows] for rows in columns.by_name()]
        whole = all(cell.isdecimal() and len(cell) < 5 for own in cells for cell in own)
        if whole and any(len(set(own)) > 1 for own in cells):
            keys["repeat"] = keys.pop(key)
            yield f'"{columns.headings[keys["repeat"]]}" was taken as how many faces are like each row.'
            return


def _find_faces(columns: Columns) -> Iterator[str]:
    """Where no known heading says what the faces have, the designer's own headings do."""
    keys = columns.keys
    spare = [column for column in columns.spare() if not is_remark(columns.headings[column])]
    if shows_faces(columns) or not spare:
        return
    counts = [column for column in spare if all(map(_is_count, columns.filled(column)))]
    names = listed([f'"{columns.headings[column]}"' for column in counts])
    repeated = "name" in keys and all(len(rows) > 1 for rows in columns.by_name())
    by_face = _is_numbered(columns) if "face" in keys else repeated
    if by_face and len(spare) == 1:
        keys["text"] = spare[0]
        yield f'"{columns.headings[spare[0]]}" was taken as what each face shows.'
    elif by_face and len(counts) > 1:
        keys.update({f"symbols.{columns.headings[column].lower()}": column for column in counts})
        yield f"{names} were taken as how many of each symbol a face has."
    elif "face" not in keys and len(counts) > 1 and _add_up_to_dice(columns, counts):
        keys.update({f"faces.{columns.headings[column]}": column for column in counts})
        yield f"{names} were taken as how many faces show each."


def _is_count(cell: str) -> bool:
    return cell in DASHES or (cell.isdecimal() and len(cell) < 4)


def _is_numbered(columns: Columns) -> bool:
    """Whether "face" counts through each die from 1, and so need not be what it shows."""
    for rows in columns.by_name():
        numbers = sorted(number for row in rows for number in span_of(columns.cell(row, "face")) or [0])
        if numbers != list(range(1, len(numbers) + 1)):
            return False
    return True


def _add_up_to_dice(columns: Columns, counts: list[int]) -> bool:
    for row in columns.rows:
        total = sum(int(row.cells[column]) for column in counts if row.cells[column].isdecimal())
        sides = sides_of(keys_in(columns, row))
        if total and not (total == sides if sides else total in USUAL_SIDES):
            return False
    return True
