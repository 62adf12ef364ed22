"""The cells that describe a whole die."""

import re
from typing import NamedTuple

from dicecad.importers.cells import label_key
from dicecad.importers.dice.columns import Columns
from dicecad.importers.dice.faces import DASHES, Keys
from dicecad.importers.dice.headings import SHAPE
from dicecad.importers.table import Row
from dicecad.layout.shape import Shape

DIE_KEYS = ("name", "shape", "size", "copies", "colour", "body", "ink", "material", "edges")


class TypedDie(NamedTuple):
    keys: Keys
    lines: list[int]  # of each face, or of the whole die


def die_keys(cells: dict[str, str]) -> Keys:
    keys: Keys = {key: cell for key, cell in cells.items() if cell and (key == "name" or cell not in DASHES)}
    for key in ("colour", "body", "ink"):
        if key in keys:
            keys[key] = colour_in(keys[key])
    if "body" in keys:
        if "colour" in keys:
            keys.setdefault("ink", keys["colour"])
        keys["colour"] = keys.pop("body")
    if "ink" in keys:
        keys["marks"] = {"colour": keys.pop("ink")}
    if "name" in keys:
        keys["name"] = " ".join(keys["name"].split())
    if "size" in keys:
        keys["size"] = with_point(keys["size"])
    if "copies" in keys:
        keys["copies"] = label_key(keys["copies"].strip("xX× "))
    if (match := SHAPE.fullmatch(keys.get("shape", ""))) and match[1]:
        keys["shape"] = f"d{match[1]}"
    return keys


def colour_in(cell: str) -> str:
    """With the # that a spreadsheet's user leaves off."""
    return f"#{cell}" if re.fullmatch(r"[\da-f]{6}", cell, re.IGNORECASE) else cell


def with_point(cell: str) -> str:
    """A number with a decimal comma, as many spreadsheets save it. 1,000 could be a thousand, and stays."""
    return re.sub(r"^(\d+),(?!\d{3}\b)(\d+)", r"\1.\2", cell)


def keys_in(columns: Columns, row: Row) -> Keys:
    return die_keys({key: columns.cell(row, key) for key in DIE_KEYS})


def sides_of(keys: Keys) -> int | None:
    """How many faces the die's shape, or else a name such as "red d8", gives it."""
    named = re.search(r"\bd(4|6|8|10|12|20)\b", keys.get("name", ""), re.IGNORECASE)
    return Shape(type=keys["shape"]).count if "shape" in keys else int(named[1]) if named else None
