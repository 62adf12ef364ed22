"""Dice notation: 2d6, d4+d8, 2d6-1, d%, and d{1,2,2,5} for a die with those faces."""

import re
from collections.abc import Iterable, Sequence
from fractions import Fraction

from dicecad.errors import InputError
from dicecad.odds.roll import Roll, Value, roll

MAX_NOTED_DICE = 5000
MAX_NOTED_FACES = 1_000_000

NUMBER = r"\d{1,30}(?:\.\d{1,30}|/[1-9]\d{0,30})?"
_TERM = re.compile(
    rf"(?P<sign>[+-]) ?(?:(?P<count>[1-9]\d{{0,8}})?(?: ?[x×*] ?| )?d ?"
    rf"(?:(?P<sides>[1-9]\d{{0,8}}|%)|\{{(?P<faces>-?{NUMBER}(?:,-?{NUMBER})*)\}})"
    rf"|(?P<constant>{NUMBER})) ?"
)


def parse(notation: str) -> list[Roll]:
    """The dice that the notation adds up. A constant is a die with one face."""
    text = " ".join(notation.lower().replace("−", "-").split())
    text = re.sub(r"(?<=[{,]) | (?=[},])", "", text if text.startswith(("+", "-")) else f"+{text}")
    rolls: list[Roll] = []
    position = face_count = 0
    while position < len(text):
        term = _TERM.match(text, position)
        if not term:
            raise InputError(
                f'"{notation[:40]}" is not dice notation.',
                "Write dice such as 2d6, d4+d8, 2d6-1 or 2d{0,1,1,2}.",
            )
        position, count, faces = term.end(), int(term["count"] or 1), _faces(term)
        face_count += count * len(faces)
        if len(rolls) + count > MAX_NOTED_DICE or face_count > MAX_NOTED_FACES:
            raise InputError(
                f'"{notation[:40]}" is more than the limit of {MAX_NOTED_DICE:,} dice'
                f" or {MAX_NOTED_FACES:,} faces.",
                "Use fewer or smaller dice.",
            )
        rolls += [roll(-face if term["sign"] == "-" else face for face in faces)] * count
    return rolls


def _faces(term: re.Match[str]) -> Sequence[Value]:
    if term["sides"]:
        return range(1, int(term["sides"].replace("%", "100")) + 1)
    return [Fraction(face) for face in (term["faces"] or term["constant"]).split(",")]


def notate(dice: Iterable[Sequence[Value]]) -> str:
    """The notation for the sum of these dice."""
    counts: dict[str, int] = {}
    for die in dice:
        faces = sorted(die)
        standard = faces == list(range(1, len(faces) + 1))
        name = f"d{len(faces)}" if standard else f"d{{{','.join(map(str, faces))}}}"
        counts[name] = counts.get(name, 0) + 1
    return "+".join(f"{count}{name}" if count > 1 else name for name, count in counts.items())
