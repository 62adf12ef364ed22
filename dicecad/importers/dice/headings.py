"""What the headings of a table of dice say."""

import re
from collections import defaultdict
from itertools import count, takewhile

from dicecad.importers.table import words_of

SHAPE = re.compile(r"[dw]?(\d{1,4})(?:[- ]?(?:sided|sides|faces))?|d%|cube|coin", re.IGNORECASE)
FACE = re.compile(r"faces?|sides?|f|s|seite|cara|faccia|")  # the word before a face's number
_KEYS = {
    "die": r"(die|dice)( name| id)?|würfel|dé|dado",
    "name": r"name|title|nom|nombre",
    "copies": r"copies|quantity|qty|amount|(number |no )?of (dice|copies)|per (set|game|box)",
    "shape": r"shape|(die |dice )?type|(number |no )?of sides",
    "size": r"(die |dice )?size( mm)?",
    "body": r"(die|dice|body|base) colou?r",
    "colour": r"colou?r|farbe|couleur",
    "ink": r"(ink|paint)( colou?r)?|(text|symbol|icon|pip|mark|face) colou?r",
    "material": r"material",
    "edges": r"edges?",
    "faces": r"faces|sides|labels|values|numbers|letters",
    "face": r"(face|side)( no| number| index)?|seite|cara",
    "text": r"(face )?(text|label)|number|word|letter|result",
    "icon": r"icons?( name| ?\d)?",
    "picture": r"(svg|image|picture|drawing|art(work)?|graphic|png)( file| path| name)?|file( ?name)?",
    "count": r"(icon |symbol )?count",
    "repeat": r"repeats?|(number |no )?of faces",
    "value": r"(face )?value",
    "symbol": r"symbol",
    "symbols": r"symbols",
    "weight": r"weight",
}
_REMARK = re.compile(
    r".*\b(notes?|comments?|remarks?|id|status|cost|price|total|sum|average|avg|mean|expected|ev|chance"
    r"|probability|odds)\b.*|"
)
_ONES = ("", "i", "ii", "iii", "iv", "v", "vi", "vii", "viii", "ix")
_ROMAN = ["x" * (n // 10) + _ONES[n % 10] for n in range(21)]
_CUBE = ("top", "bottom", "left", "right", "front", "back")


def key_of(heading: str) -> str | None:
    if named := re.fullmatch(r"symbols? ?[.:] ?(.+)", heading, re.IGNORECASE):
        return f"symbols.{named[1]}"
    words = words_of(heading)
    return next((key for key, pattern in _KEYS.items() if re.fullmatch(pattern, words)), None)


def is_remark(heading: str) -> bool:
    """Whether the column is the designer's own working, or has no heading."""
    return "%" in heading or bool(_REMARK.fullmatch(words_of(heading)))


def numbered(cell: str) -> tuple[str, int] | None:
    """The word and the number in "Face 2", "2nd face", "side B" or "ii"."""
    words = words_of(cell)
    if match := re.fullmatch(r"(\D*?) ?(\d{1,4})", words):
        return None if cell.startswith("-") else (match[1], int(match[2]))
    if match := re.fullmatch(r"(\d{1,4})(?:st|nd|rd|th) ?(\D*)", words):
        return match[2], int(match[1])
    if words and words in _ROMAN:
        return "", _ROMAN.index(words)
    match = re.fullmatch(r"(face|side) ([a-z])", words)
    return (match[1], ord(match[2]) - ord("a") + 1) if match else None


def runs_in(cells: list[str]) -> dict[str, list[int]]:
    """The places of the cells that count from 0 or 1 after the same word, by that word."""
    found: dict[str, dict[int, int]] = defaultdict(dict)
    for place, cell in enumerate(cells):
        if pair := numbered(cell):
            found[pair[0]].setdefault(pair[1], place)
    runs = {
        word: [at[n] for n in takewhile(at.__contains__, count(0 if 0 in at else 1))]
        for word, at in found.items()
    }
    return {word: run for word, run in runs.items() if len(run) > 1 and (word or run == sorted(run))}


def named_sides(cells: list[str]) -> list[int]:
    """The places of top, bottom and so on, or of A to D and beyond."""
    words = list(map(words_of, cells))
    if set(_CUBE) <= set(words):
        return [place for place, word in enumerate(words) if word in _CUBE]
    letters = [words.index(letter) for letter in takewhile(words.__contains__, "abcdefghijklmnopqrst")]
    return letters if len(letters) > 3 else []


def likeness(cells: list[str]) -> int:
    """How much a row looks like headings. Bare numbers may be a die's own faces."""
    keys = sum(key_of(cell) is not None for cell in cells)
    runs = runs_in(cells)
    return keys + 2 * bool(set(runs) - {""}) + ("" in runs and (keys > 0 or not cells[0])) * 2
