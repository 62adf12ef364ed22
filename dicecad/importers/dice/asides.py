"""The rows of a table that are neither a die nor a face."""

import re

from dicecad.importers.dice.columns import SHOWN, USUAL_SIDES, Columns
from dicecad.importers.dice.faces import DASHES, is_blank
from dicecad.importers.table import Row

# Game engines' tables give each column's type where others give its unit.
_UNIT = re.compile(
    r"\(\D*\)|\[\D*\]|[#%]|[cm]?m|in(ch(es)?)?|k?g|pcs|pts|points|units?|count"
    r"|(u?int(eger)?|float|double|number|str(ing)?|text|bool(ean)?|enum)\d*(\[\])?",
    re.IGNORECASE,
)
_WORKING = re.compile(r"(grand |sub)?totals?:?|notes?|remarks?|comments?", re.IGNORECASE)


def drop_units(columns: Columns) -> None:
    """Leave out a second row of headings, of units or types."""
    if len(columns.rows) > 1 and sum(map(bool, columns.headings)) > 1 and _is_units(columns, columns.rows[0]):
        line = columns.rows.pop(0).line
        columns.notes.append(f"Line {line} was taken as the columns' units, and was left out.")


def _is_units(columns: Columns, row: Row) -> bool:
    if words := [cell for cell in row.cells if cell and cell not in DASHES]:
        return all(_UNIT.fullmatch(word) and not is_blank(word) for word in words)
    # Dashes alone say that there are no units, unless they could be a die's first, blank face.
    if "face" in columns.keys and columns.shows_faces():
        return True
    labelled = any(columns.cell(row, key) for key in ("face", "text", "symbol"))
    return not labelled and len(columns.rows) not in USUAL_SIDES


def drop_working(columns: Columns) -> None:
    """Leave out totals, averages and remarks, known by their name or else by their first cell."""
    column = columns.keys.get("name", 0)
    labels = SHOWN if columns.shows_faces() else ("face",)
    shown = [place for key, place in columns.keys.items() if key.split()[0] in labels]
    if column in shown or column in columns.faces:
        return
    working = [row.cells[column] for row in columns.rows if _is_working(columns, row, column)]
    columns.rows[:] = [row for row in columns.rows if not _is_working(columns, row, column)]
    columns.notes.extend(f'"{name}" is not a die, and was left out.' for name in working)


def _is_working(columns: Columns, row: Row, column: int) -> bool:
    """Wargames have a die called "average", but its faces are whole numbers."""
    if re.fullmatch(r"(average|mean):?", row.cells[column], re.IGNORECASE):
        return any(re.fullmatch(r"\d+[.,]\d+", row.cells[face]) for face in columns.faces)
    return bool(_WORKING.fullmatch(row.cells[column]))
