"""The columns of a table of dice, under their headings."""

import re
from dataclasses import dataclass, field

from dicecad.importers.table import Row

USUAL_SIDES = (4, 6, 8, 10, 12, 20)
SHOWN = ("text", "symbol", "icon", "picture", "value")  # the keys that say what a face shows
HEADINGS = 'Head the columns "name", "face 1", "face 2" and so on, or "die" and "text" for a row per face.'
_SPAN = re.compile(r"(?:(?:face|side) ?)?(\d{1,3})(?: ?(?:[-–—]|\.\.|to) ?(\d{1,3}))?", re.IGNORECASE)


@dataclass(frozen=True)
class Columns:
    """The rows under the headings, each as long as they are."""

    headings: list[str]
    rows: list[Row]
    keys: dict[str, int]  # the column that gives each key
    faces: list[int]  # the columns of face 1, face 2 and so on
    notes: list[str] = field(default_factory=list)  # on what was passed over or assumed

    def cell(self, row: Row, key: str) -> str:
        return row.cells[self.keys[key]] if key in self.keys else ""

    def filled(self, column: int) -> list[str]:
        return [row.cells[column] for row in self.rows if row.cells[column]]

    def by_name(self) -> list[list[Row]]:
        """Each die's rows. A name that is written once, or merged, holds until the next."""
        dice: dict[str, list[Row]] = {}
        name = ""
        for row in self.rows:
            name = " ".join(self.cell(row, "name").casefold().split()) or name
            dice.setdefault(name, []).append(row)
        return list(dice.values())

    def tallied(self) -> list[int]:
        """The columns that say how many faces show their heading."""
        return [column for key, column in self.keys.items() if key.startswith("faces.")]

    def lists_faces(self) -> bool:
        """Whether each row is a whole die, with its faces."""
        return bool(self.faces or self.tallied()) or "faces" in self.keys

    def shows_faces(self) -> bool:
        """Whether a column other than "face" says what each row's face has."""
        return any(key.split()[0] in SHOWN or key.startswith("symbols") for key in self.keys)

    def is_numbered(self) -> bool:
        """Whether "face" counts through each die from 1, and so need not be what it shows."""
        for rows in self.by_name():
            numbers = sorted(number for row in rows for number in span_of(self.cell(row, "face")) or [0])
            if numbers != list(range(1, len(numbers) + 1)):
                return False
        return True

    def spare(self) -> list[int]:
        """The columns that hold something, and give no key."""
        used = {*self.faces, *self.keys.values()}
        return [column for column in range(len(self.headings)) if column not in used and self.filled(column)]


def span_of(cell: str) -> range:
    """The faces that a cell such as 3, "Face 3" or 1-3 numbers. Empty for any other."""
    match = _SPAN.fullmatch(cell)
    return range(int(match[1]), int(match[2] or match[1]) + 1) if match else range(0)
