"""A part of a face made ready to cut."""

import math
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

from dicecad.errors import Problem
from dicecad.marks.lining import Lining
from dicecad.mesh import Floats, Mesh, Moments
from dicecad.shapes.blank import Spot

OVERSHOOT_MM = 0.02  # how far a tool runs on through its face
MIN_GAP_MM = 0.02  # marks closer than this to each other or to an edge are touching: no wall is left
USUAL_DEPTH_MM = 0.8
MIN_HEIGHT_MM = 1.5  # of a label: below this even resin fills the holes of an 8

Which = int | Literal["border", "badge"]  # of a face's `parts`; 0 if it has none
# What does not stop a mark being made, but should be told: see `advice`.
Flaw = Literal["hairlines", "filled in", "lost to draft", "no cue", "light on dark"]


@dataclass(frozen=True, eq=False)
class Relief:
    """What a kind of mark makes of one part, in one colour and in the frame of its spot."""

    style: str  # pips, text, svg (any drawing), braille or border
    outline: tuple[Floats, ...]  # contours (n, 2) in the face's plane; holes run clockwise
    depth_mm: float  # below the face, or above it if raised
    tool: Mesh  # one copy of what is cut or added; it overshoots the face's plane, so no surfaces coincide
    lining: Lining  # of one copy
    moments: Moments  # of all the copies without their overshoot: exactly what the die loses or gains
    repeats: Floats  # (n, 3): the shift of each copy
    raised: bool = False
    colour: str | None = None  # that it has in its drawing
    radius_mm: float | None = None  # of pips
    height_mm: float | None = None  # of a text's digits, or a drawing's longer side
    text: str = ""  # as it was set, with its lines broken
    ambiguous: bool = False  # upside down, it reads as another label
    flaws: frozenset[Flaw] = frozenset()
    most_thickening: float = math.inf  # in mm, that leaves its holes open
    warnings: tuple[Problem, ...] = ()  # from reading its drawing


@dataclass(frozen=True, eq=False)
class Mark:
    """A relief on its spot."""

    place: int  # index into the die's places
    spot: Spot
    relief: Relief
    face: int  # index into the layout's `faces`
    part: Which  # a drawing that keeps its colours is several marks of one part
    colour: str  # of its ink or inlay, as #rrggbb
    inlaid: bool  # it is printed as a piece of its own colour, which fills it or, if it is raised, is it
    # As a part's `offset` and `scale`, with no `at`, these put it where it is.
    offset: tuple[float, float] = (0.0, 0.0)
    scale: float = 1.0

    @property
    def in_body(self) -> bool:
        """Whether it changes the die's body. A raised inlay only stands on it."""
        return not (self.inlaid and self.relief.raised)

    @cached_property
    def tool(self) -> Mesh:
        """In the die's frame."""
        copies = map(self.relief.tool.moved, self.relief.repeats)
        return Mesh.joined(copies).transformed(self.spot.frame.matrix)

    @cached_property
    def removed(self) -> Moments:
        """What the mark takes from the blank, in the die's frame. Negative if it is raised."""
        return self.relief.moments.transformed(self.spot.frame.matrix) * (-1 if self.relief.raised else 1)
