"""A validated layout: the frozen values that every later stage starts from."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated, Any, Literal, Self

from pydantic import AfterValidator, BeforeValidator, Field, InstanceOf, model_validator
from pydantic.json_schema import SkipJsonSchema

from dicecad.layout.claims import Claims
from dicecad.layout.face import SIDES, Face, MarkLength, MarkStyle, face_list
from dicecad.layout.material import Material
from dicecad.layout.section import Section
from dicecad.layout.values import MAX_FACES, Exact, Keyword, Length, Listed, Number, Share, mistake

FORMAT_VERSION = 1
MAX_DICE = 5000
MIN_SIZE_MM, MAX_SIZE_MM = 3, 500
_TURNED = str.maketrans("69", "96")

Size = Annotated[Length, Field(ge=MIN_SIZE_MM, le=MAX_SIZE_MM)]
Ratio = Annotated[Share, Field(ge=0.02, le=20)]


def _one_line(name: str) -> str:
    if not name.strip() or re.search("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", name):
        raise mistake("the name is empty or holds a control character.", "Use one line of plain text.")
    return name.strip()


def _colour(text: str) -> str:
    from PIL.ImageColor import getrgb

    try:
        return "#" + bytes(getrgb(text.replace(" ", ""))[:3]).hex()
    except ValueError:
        raise mistake(f'"{text}" is not a colour.', 'Use a name such as teal, or "#008080".') from None


Name = Annotated[str, Field(max_length=100), AfterValidator(_one_line)]
Colour = Annotated[str, AfterValidator(_colour)]


@dataclass(frozen=True)
class Origin:
    """Where a value was typed. It never makes two values differ."""

    file: str = field(default="", compare=False)
    lines: Mapping[tuple[str | int, ...], int] = field(default_factory=dict, compare=False)

    def where(self, *keys: str | int) -> str:
        """`file:line` of the value under these keys, or of the nearest thing round it."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return f"{self.file}:{self.lines[keys]}" if self.lines.get(keys) else self.file


_Origin = Annotated[SkipJsonSchema[InstanceOf[Origin]], Field(exclude=True, repr=False)]


_OTHER_NAMES = {
    "tetrahedron": "d4",
    "cube": "d6",
    "octahedron": "d8",
    "d%": "d00",
    "dodecahedron": "d12",
    "icosahedron": "d20",
    "barrel": "crystal",
    "shard": "shard-d4",
    "skewed": "skewed-d6",
}
_ShapeName = Annotated[str, Keyword, AfterValidator(lambda name: _OTHER_NAMES.get(name, name))]


class Shape(Section):
    """The blank. `dicecad list` shows the types and the parameters that each takes."""

    shorthand = "type"

    type: _ShapeName | None = Field(default=None, description="Default: from the number of faces.")
    sides: Annotated[int, Field(ge=2, le=MAX_FACES)] | None = None
    lengths: Annotated[tuple[Size, Size, Size], Listed] | None = Field(
        default=None, description="A cuboid's x, y, z."
    )
    ratio: Ratio | None = Field(default=None, description="Length along the axis over width.")
    read: Annotated[Literal["tip", "base"], Keyword] | None = Field(
        default=None, description="Where a d4 is read."
    )
    distances: Annotated[tuple[Ratio, ...], Listed] | None = Field(
        default=None, description="How far from the centre each labelled face lies, times its usual distance."
    )

    @property
    def count(self) -> int | None:
        """How many labels the name or `sides` implies."""
        named = re.search(r"(?:^|-)d([1-9]\d{0,4})$", self.type or "")
        usual = {"coin": 2, "cuboid": 6, "d00": 10}
        return self.sides or (int(named[1]) if named else usual.get(self.type or ""))


class Edges(Section):
    """How edges and corners are softened."""

    shorthand = "style"

    style: Annotated[Literal["sharp", "chamfer", "round", "cylinder", "ball"], Keyword] = "round"
    radius: Annotated[Length, Field(ge=0, le=MAX_SIZE_MM)] | None = None


class Marks(Section):
    """How labels are marked. Sizes that are left out are fitted to the faces."""

    shorthand = "style"

    style: MarkStyle = "auto"
    depth: MarkLength | None = Field(default=None, description="Default: 0.8, or less for small pips.")
    radius: MarkLength | None = Field(default=None, description="The radius of a pip's rim.")
    spacing: MarkLength | None = Field(default=None, description="The pitch of the pips' grid.")
    font: str | None = Field(default=None, description="A font file, or the name of an installed family.")
    font_axes: dict[str, Number] = Field(default={}, description="For a variable font, such as {wght: 700}.")
    height: MarkLength | None = Field(default=None, description="The height of numerals.")
    thicken: Annotated[Length, Field(ge=0, le=5)] = Field(
        default=0.0, description="Added to each stroke's width."
    )
    underline: Annotated[Literal["bar", "dot", "none"], Keyword] = Field(
        default="bar", description="The cue on a label that could be misread upside down."
    )
    inlay: bool = Field(default=False, description="Fill the marks with a second part.")
    colour: Colour | None = None


class Cavity(Section):
    """A sealed void inside the die."""

    centre: Annotated[tuple[Length, Length, Length], Listed]
    radius: Annotated[Length, Field(ge=0.1, le=MAX_SIZE_MM)]
    ball: bool = Field(
        default=False, description="A pocket for a steel ball of this radius, dropped in at a pause."
    )


class Master(Section):
    """Changes to the written files, for a resin master that a mould is made from."""

    fins: bool = Field(default=False, description="Stand the die on its tip, on fin supports and a base.")
    bumpers: Annotated[Length, Field(ge=0, le=3)] = Field(
        default=0.0, description="Ribs on the edges, to sand off."
    )
    undersize: Annotated[Length, Field(ge=0, le=20)] = Field(
        default=0.0, description="Also write a blank that is smaller by this much under every face."
    )
    compensate: bool = Field(default=False, description="Enlarge the files to make up for material.shrink.")


class Die(Section):
    """One die."""

    name: Name = "die"
    shape: Shape = Field(default_factory=Shape)
    size: Size | None = Field(default=None, description="Face to opposite face; a tetrahedron, face to tip.")
    tolerance: Annotated[Length, Field(ge=0.0001, le=1)] = Field(
        default=0.005, description="The greatest gap between a curved surface and its triangles."
    )
    edges: Edges = Field(default_factory=Edges)
    marks: Marks = Field(default_factory=Marks)
    faces: Annotated[tuple[Face, ...], BeforeValidator(face_list)] = ()
    arrangement: Annotated[Literal["opposite", "as-listed", "spindown", "balanced"], Keyword] = "opposite"
    material: Material = Field(default_factory=Material)
    master: Master = Field(default_factory=Master)
    colour: Colour | None = None
    copies: Annotated[int, Field(ge=1, le=1000)] = Field(default=1, description="How many go on the plates.")
    balance: Annotated[Literal["none", "marks", "cavity", "auto"], Keyword] = "none"
    cavities: Annotated[tuple[Cavity, ...], Field(max_length=50)] = ()
    weights: Annotated[tuple[Annotated[Exact, Field(ge=0)], ...], Listed] | None = Field(
        default=None, description="The chance of each face, in the order listed and in any proportion."
    )
    weighting: Annotated[Literal["auto", "shape", "cavity", "ball", "labels", "none"], Keyword] = Field(
        default="auto",
        description="How the weights are reached. With none, the dimensions already reach them.",
    )
    origin: _Origin = Origin()
    set_labels: Annotated[SkipJsonSchema[frozenset[str]], Field(exclude=True, repr=False)] = frozenset()
    """The labels in its set that its own could be taken for upside down. The design fills it in."""

    @model_validator(mode="before")
    @classmethod
    def _usual_numbering(cls, keys: Any) -> Any:
        if not isinstance(keys, dict) or "faces" in keys:
            return keys
        try:
            shape = Shape.model_validate(keys.get("shape", {}))
        except ValueError:
            return keys  # the shape's own validation reports it
        if shape.count is None:
            return keys
        return {**keys, "faces": "00..90 by 10" if shape.type == "d00" else f"1..{shape.count}"}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if not self.faces and self.shape.type:
            raise mistake(
                f'it has no faces, and "{self.shape.type}" is not a shape with a fixed number of them.',
                "Check the name with `dicecad list`, or add `faces`.",
            )
        if not self.faces:
            raise mistake("it has no faces.", "Add `faces: 1..6`, or a shape with a count such as d20.")
        sides = [face.side for face in self.faces if face.side]
        if sides and (sorted(sides) != sorted(SIDES) or len(self.faces) != len(SIDES)):
            missing = ", ".join(side for side in SIDES if side not in sides) or "none"
            raise mistake(
                f"named faces must name all six faces once (missing: {missing}).",
                'Give each a label, or "" to leave it blank.',
            )
        if self.weights is not None and len(self.weights) != len(self.faces):
            raise mistake(
                f"there are {len(self.weights)} weights for {len(self.faces)} faces.",
                "Give one weight for each face, with a point and not a decimal comma in each.",
            )
        if self.weights is not None and not any(self.weights):
            raise mistake("every weight is zero.", "Give at least one face a chance.")
        return self

    @model_validator(mode="after")
    def _sized_once(self) -> Self:
        """`lengths` outrank a size from `defaults`, but one that was asked for must not be passed over."""
        lines = self.origin.lines  # line 0 is the command line
        resized = self.size and lines.get(("size",)) == 0 and lines.get(("shape", "lengths"))
        if self.shape.lengths and (resized or self.shape.ratio):
            raise mistake(
                f"{'size' if resized else 'shape.ratio'} cannot change a cuboid that has `lengths`.",
                "Change the lengths, as in --set 'shape.lengths=[20, 20, 25]', or remove them.",
            )
        return self

    @property
    def printed_material(self) -> Material:
        """The material, less any shrinkage that the files make up for."""
        return (
            self.material.model_copy(update={"shrink": (0.0,) * 3})
            if self.master.compensate
            else self.material
        )

    def where(self, *keys: str | int) -> str:
        """The start of an error about this die, at the line of the given key."""
        place = self.origin.where(*keys)
        return f'{place}: die "{self.name}"' if place else f'die "{self.name}"'

    def but(self, **changes: Any) -> Self:
        """A copy with these keys replaced, validated as a layout would be."""
        keys = {name: getattr(self, name) for name in self.model_fields_set}
        if isinstance(changes.get("shape"), str) and self.shape.count:
            usual = self.model_validate({"shape": self.shape}).faces
            keys = {name: value for name, value in keys.items() if name != "faces" or value != usual}
        return self.model_validate(keys | changes)


def _introduced(dice: tuple[Die, ...]) -> tuple[Die, ...]:
    """Each die with a name, and with the set's labels that its own could be taken for upside down."""
    labels = {face.label for die in dice for face in die.faces}

    def confusable(die: Die) -> frozenset[str]:
        turnable = (face.label for face in die.faces if not face.label.strip("0125689"))
        return frozenset(labels.intersection(label[::-1].translate(_TURNED) for label in turnable))

    names = [die.name if "name" in die.model_fields_set else f"die-{n}" for n, die in enumerate(dice, 1)]
    if len(set(names)) < len(names):
        raise mistake("two dice have the same name.", "Give each its own.")
    return tuple(
        die.model_copy(update={"name": name, "set_labels": confusable(die)})
        for die, name in zip(dice, names, strict=True)
    )


class Design(Section):
    """A set of dice."""

    version: Literal[1] = 1
    name: Name = "dice"
    description: str = ""
    credit: str = Field("", description="Who found or designed the set.")
    dice: Annotated[tuple[Die, ...], Field(min_length=1, max_length=MAX_DICE), AfterValidator(_introduced)]
    claims: Claims = Field(default_factory=Claims)
    origin: _Origin = Origin()
