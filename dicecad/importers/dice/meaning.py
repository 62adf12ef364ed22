"""What a column means where its heading leaves that open, as the cells under it show."""

from collections.abc import Iterator

from dicecad.importers.dice.asides import drop_units, drop_working
from dicecad.importers.dice.columns import USUAL_SIDES, Columns, span_of
from dicecad.importers.dice.die import keys_in, sides_of
from dicecad.importers.dice.faces import DASHES
from dicecad.importers.dice.headings import SHAPE, is_remark
from dicecad.importers.dice.names import find_names
from dicecad.importers.table import words_of
from dicecad.importers.text import listed


def settle(columns: Columns) -> None:
    """Complete the columns' keys, leave out the rows that are no dice, and note what was assumed."""
    keys = columns.keys
    drop_units(columns)
    _find_shape(columns)
    if not columns.lists_faces():
        _find_order(columns)
        _find_list(columns)
    drop_working(columns)
    find_names(columns)
    if "symbols" in keys and "faces" not in keys and len(columns.by_name()) == len(columns.rows):
        keys["faces"] = keys.pop("symbols")  # of a whole die
    if not columns.lists_faces():
        columns.notes.extend([*_find_repeats(columns), *_find_faces(columns)])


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


def _find_list(columns: Columns) -> None:
    """Under any heading, a column may list the faces of a usual die in every cell."""
    lists = [
        column
        for column in columns.spare()
        if all(row.cells[column].count(",") + 1 in USUAL_SIDES for row in columns.rows)
    ]
    if len(lists) == 1 and not columns.shows_faces() and "face" not in columns.keys:
        columns.keys["faces"] = lists[0]
        columns.notes.append(f'"{columns.headings[lists[0]]}" was taken as the faces.')


def _find_repeats(columns: Columns) -> Iterator[str]:
    """A quantity that differs between the rows of one die is that of its faces."""
    keys = columns.keys
    if "repeat" in keys or not (columns.shows_faces() or "face" in keys):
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
    if columns.shows_faces() or not spare:
        return
    counts = [column for column in spare if all(map(_is_count, columns.filled(column)))]
    names = listed([f'"{columns.headings[column]}"' for column in counts])
    repeated = "name" in keys and all(len(rows) > 1 for rows in columns.by_name())
    by_face = columns.is_numbered() if "face" in keys else repeated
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


def _add_up_to_dice(columns: Columns, counts: list[int]) -> bool:
    for row in columns.rows:
        total = sum(int(row.cells[column]) for column in counts if row.cells[column].isdecimal())
        sides = sides_of(keys_in(columns, row))
        if total and not (total == sides if sides else total in USUAL_SIDES):
            return False
    return True
