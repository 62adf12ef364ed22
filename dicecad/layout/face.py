"""One entry of a die's `faces`: a label, its value, and how it is marked."""

import re
from collections import Counter
from fractions import Fraction
from typing import Annotated, Any, Literal, Self, get_args

from pydantic import Field, model_validator

from dicecad.errors import suggest
from dicecad.layout.part import SOURCES, Content, Part, Point, Scale, file_as_text
from dicecad.layout.values import MAX_FACES, Exact, Keyword, Listed, expand, items, mistake, number_in

MAX_PARTS = 12

Side = Literal["+x", "-x", "+y", "-y", "+z", "-z"]
SIDES: tuple[Side, ...] = get_args(Side)
LIKE_A_RANGE = re.compile(r"(\d+) ?(?:[-–—]|to|\.\.) ?(\d+)", re.IGNORECASE)
# A face's value of these keys holds for each part that has none.
HANDED_DOWN = ("style", "font", "depth", "radius", "thicken", "raised", "colour")


class Face(Content):
    """A label. What is left out here comes from the die's `marks`."""

    parts: Annotated[tuple[Part, ...], Listed, Field(max_length=MAX_PARTS)] = Field(
        default=(), description="Several things to mark on this face."
    )
    value: Exact | None = Field(
        default=None, description="What it counts for. Default: the number in the text."
    )
    symbols: dict[
        Annotated[str, Field(min_length=1, max_length=100)], Annotated[int, Field(ge=0, le=1000)]
    ] = Field(default={}, description="How many of each named symbol the face counts for, in a pool.")
    side: Annotated[Side, Keyword] | None = Field(default=None, description="Which face of a cube or cuboid.")
    scale: Scale = Field(default=1.0, description="Times the fitted size.")
    offset: Point = Field(default=(0.0, 0.0), description="[right, up] in mm.")
    border: bool = Field(default=True, description="False leaves the die's border off this face.")

    @model_validator(mode="after")
    def _parts_stand_alone(self) -> Self:
        for key in (*SOURCES, "invert", "count", "at") if self.parts else ():
            if getattr(self, key) != Face.model_fields[key].default:
                raise mistake(f"it has both `parts` and `{key}`.", f"Move `{key}` into one of the parts.")
        return self

    @property
    def label(self) -> str:
        """What is read when this face comes up, such as "6", "sword x2" or "shield 2". Empty if blank."""
        if self.parts and self.text is None:
            return " ".join(filter(None, (_times(part.name, part.count) for part in self.parts)))
        return _times(self._name, self.count)

    @property
    def _name(self) -> str:
        if self.text is not None:
            return self.text
        return self.drawing or ("" if self.number is None else str(self.number))

    @property
    def shown(self) -> tuple[Part, ...]:
        """Its parts, each with the keys that it takes from the face. A plain face is its own one part."""
        if not self.parts:
            keys: dict[str, Any] = {key: getattr(self, key) for key in Content.model_fields}
            keys |= {"text": self._name, "rotate": 0.0}
            return (Part.model_construct(**keys),)
        return tuple(
            part.model_copy(update={k: getattr(self, k) for k in HANDED_DOWN if getattr(part, k) is None})
            for part in self.parts
        )

    @property
    def counts(self) -> dict[str, int]:
        """How many of each symbol the face shows: its `symbols`, or else its drawings and words."""
        if self.symbols:
            return self.symbols
        counts: Counter[str] = Counter()
        for one in self.parts or (self,):
            text = (one.text or "").strip()
            if name := text if text and number_in(text) is None else one.drawing:
                counts[name] += one.count
        return dict(+counts)

    @property
    def number(self) -> Fraction | None:
        """What the face counts for: its `value`, or else the one number that it shows. None if neither."""
        if self.value is not None:
            return self.value
        if self.text is not None or not self.parts:
            return _number(self)
        numbers = [number for number in map(_number, self.parts) if number is not None]
        return numbers[0] if len(set(numbers)) == 1 else None


def _times(name: str, count: int) -> str:
    return name if count == 1 else f"{name} x{count}" if name and count else ""


def _number(content: Content) -> Fraction | None:
    if content.text is not None:
        return number_in(content.text)
    return None if content.pips is None else Fraction(len(content.pips))


def face_list(value: object) -> object:
    """`faces` in any of its forms (a list, one line, ranges, a cube's sides) as a flat list."""
    if isinstance(value, dict):
        return [_on_side(str(side), face) for side, face in value.items()]
    if isinstance(value, str | int) and str(value).isdecimal():
        raise mistake(f"{value} is one number, not a list.", f"For the numbers up to it, write 1..{value}.")
    listed = items(value)
    if not isinstance(listed, list | tuple):
        return listed
    _refuse_mistyped_range(value if isinstance(value, str) else listed[0] if len(listed) == 1 else None)
    faces: list[Any] = []
    for face in listed:
        bare = isinstance(face, str) and not getattr(face, "quoted", False)
        # Format 1 engraves the name of a picture, so that draws only a warning.
        if bare and face.lower().endswith(".svg") and (slip := file_as_text(face)):
            raise mistake(*slip)
        if isinstance(face, list):
            raise mistake("a list stands where a label should.", 'Put a symbol such as - in quotes: "-".')
        ranged = expand(face) if bare else None
        faces += ranged or ["" if face is None else face]
        if len(faces) > MAX_FACES:
            raise mistake(f"there are more than the limit of {MAX_FACES:,} faces.", "List fewer.")
    return faces


def _refuse_mistyped_range(only: object) -> None:
    text = only.get("text") if isinstance(only, dict) and len(only) == 1 else only
    match = LIKE_A_RANGE.fullmatch(text) if isinstance(text, str) else None
    if match and not getattr(text, "quoted", False) and (text is not only or not expand(match[0])):
        remedy = (
            f'For the numbers, write `faces: {match[1]}..{match[2]}`. For that very label, write ["{text}"].'
        )
        raise mistake(f"{text} would be engraved as it stands.", remedy)


def _on_side(side: str, face: object) -> dict[str, object]:
    if side.isdecimal():
        remedy = "Give the whole list of faces, such as [1..19, {text: 20, scale: 0.9}]."
        raise mistake(f"a face cannot be picked by a number such as {side}.", remedy)
    if side not in SIDES:
        raise mistake(f'"{side}" is not a face of a cube.', suggest(side, SIDES))
    keys = face if isinstance(face, dict) else {"text": "" if face is None else face}
    return {**keys, "side": side}
