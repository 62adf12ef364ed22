"""A cell, or a row of cells, as one face of a layout."""

import os
import re
from collections import Counter
from pathlib import Path
from typing import Any

from dicecad.errors import InputError
from dicecad.importers.dice.columns import USUAL_SIDES, Columns
from dicecad.importers.table import Row

Keys = dict[str, Any]

DASHES = ("-", "–", "—")
_PICTURES = {".svg": "svg", ".png": "image", ".jpg": "image", ".jpeg": "image"}
_BLANK = re.compile(r"_*|[(\[]?(blank|empty)[)\]]?( \(.*\))?", re.IGNORECASE)
_TIMES = re.compile(r"(\d{1,4}) ?[x×]? (.+)|(.+?) ?(?: x|×|\*|[:=]) ?(\d{1,4})", re.IGNORECASE)
_AND = re.compile(r" ?[,;+&] ?")
_ICON = re.compile(r"icon ?: ?(.+)", re.IGNORECASE)


def is_blank(cell: str) -> bool:
    return bool(_BLANK.fullmatch(cell))


def letters_in(cell: str) -> list[str]:
    """The faces of a usual die that are run together, as in AAEEGN or HIMNQuU. Empty for any other cell."""
    letters = re.findall("[A-Z][a-z]|.", cell[:50])
    spelled = cell.isalpha() and (cell.islower() or all(map(str.istitle, letters)))
    return letters if spelled and len(letters) in USUAL_SIDES else []


def face_in(cell: str, folder: Path) -> Keys:
    """Text, a picture's file or `icon: NAME`. Either of the last two may have a count, as in 2x skull.svg.

    Several drawings may be joined by + or commas.
    """
    if is_blank(cell):
        return {"text": ""}
    if parts := _several(cell, folder):
        return _composed(parts)
    name, times = counted(cell)
    if name == cell or os.path.lexists(folder / cell):
        return _drawing(cell, folder) or {"text": cell}
    drawing = _drawing(name, folder)
    return drawing | ({"count": times} if times != 1 else {}) if drawing else {"text": cell}


def face_of(row: Row, columns: Columns, label: str, folder: Path) -> Keys:
    """The face that a row describes, given its label."""
    face = face_in(label, folder) if label else {}
    drawings: list[Keys] = []
    symbols: dict[str, Any] = {}
    for key, column in columns.keys.items():
        cell = row.cells[column]
        if is_blank(cell) or cell in DASHES:
            continue
        if key.startswith(("icon ", "picture ")):
            drawings += _drawings_in(cell, folder, icons=key.startswith("icon"))
        elif key in ("count", "value"):
            face[key] = cell
        elif key == "symbols":
            for name, times in map(counted, filter(None, _AND.split(cell))):
                symbols[name] = symbols.get(name, 0) + times
        elif key.startswith("symbols.") and cell != "0":
            symbols[key.removeprefix("symbols.")] = cell
    if face.get("count") == "1" or (not (drawings or label) and face.get("count") == "0"):
        del face["count"]
    if drawings:
        drawn = _composed(drawings)
        if not {"icon", "svg", "image", "parts"}.isdisjoint(face):
            raise InputError("its text is a drawing too.", "Put the drawings in one cell, joined by +.")
        if "count" in face and not {"count", "parts"}.isdisjoint(drawn):
            raise InputError("its count is beside several drawings.", "Write it in their cell, as 2x sword.")
        face |= drawn
    return (face if drawings or label else {"text": ""} | face) | ({"symbols": symbols} if symbols else {})


def _drawings_in(cell: str, folder: Path, icons: bool) -> list[Keys]:
    """Those of a column of pictures, or of one of `icons`, where a bare word is an icon's name."""
    if icons and cell.casefold() == "none":
        return []
    found = []
    for part in _AND.split(cell) if icons or _several(cell, folder) else [cell]:
        name, times = counted(part)
        drawing = face_in(part, folder)
        if "text" in drawing and not icons:
            raise InputError(f'"{cell[:60]}" is not a picture.', "Name an SVG, PNG or JPEG file.")
        if part:
            found.append({"icon": name, "count": times} if "text" in drawing else drawing)
    return found


def _several(cell: str, folder: Path) -> list[Keys]:
    """The drawings of a cell that joins two or more, and nothing else."""
    parts = _AND.split(cell)
    if len(parts) < 2 or os.path.lexists(folder / cell):
        return []
    faces = [face_in(part, folder) for part in parts]
    return [] if any("text" in face for face in faces) else faces


def _composed(drawings: list[Keys]) -> Keys:
    """One face, on which a drawing that comes again is counted."""
    times: Counter[tuple[str, str]] = Counter()
    for drawing in drawings:
        times[next(iter(drawing.items()))] += drawing.get("count", 1)
    parts = [{kind: name} | ({"count": n} if n != 1 else {}) for (kind, name), n in times.items()]
    return parts[0] if len(parts) == 1 else {"parts": parts}


def counted(cell: str) -> tuple[str, int]:
    """The name and the number in "2x hit" or "hit x2"."""
    match = _TIMES.fullmatch(cell[:300])
    return (match[2] or match[3], int(match[1] or match[4])) if match else (cell, 1)


def _drawing(cell: str, folder: Path) -> Keys:
    if icon := _ICON.fullmatch(cell):
        return {"icon": icon[1]}
    path = Path(cell.replace("\\", "/"))
    kind = _PICTURES.get(path.suffix.lower())
    return {kind: str((folder / path).absolute())} if kind else {}
