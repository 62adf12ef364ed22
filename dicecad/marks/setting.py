"""One text set in lines, with its cue, its spacing and its nudges."""

import math
from dataclasses import dataclass
from functools import cached_property, lru_cache
from itertools import combinations, pairwise
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb
from manifold3d import CrossSection

from dicecad.drawings.glyph import glyph_contours
from dicecad.layout.marks import Nudge
from dicecad.marks.glyphs import ROUGH_EM, Features, Glyph, glyphs_of, lettering
from dicecad.marks.outlines import filled
from dicecad.mesh import Floats
from dicecad.shapes.polygons import area_and_centroid, circle, turn

_DIGIT_HEIGHT_EM = 0.72  # for a font that has no digits
_MOST_LINES = 4
# By version, in digits' heights: the gap above a bar, its thickness, and how far it lifts its label.
_BARS = {1: (0.13, 0.15, 0.09), 2: (0.16, 0.2, 0.14)}
_DOTS = {1: 0.17, 2: 0.24}  # from the label to the middle of its dot


@dataclass(frozen=True, eq=False)
class Setting:
    """Lengths are in ems. Make it with `setting`, so that equal ones are one."""

    font: hb.Font
    features: Features
    text: str
    cue: str  # bar, dot or none
    version: int  # of the layout format

    @property
    def height(self) -> float:
        return _digit_height(self.font)

    @cached_property
    def _centre_and_cue(self) -> tuple[Floats, list[Floats]]:
        contours, height = lettering(self.font, self.text, ROUGH_EM, self.features), self.height
        points = np.concatenate(contours)
        low, high = points.min(axis=0), points.max(axis=0)
        # The eye puts the middle of a 4 or a 7 between that of its box and that of its ink.
        areas, centroids = zip(*map(area_and_centroid, contours), strict=True)
        centre = (low + high) / 2
        centre[0] += (np.average(centroids, axis=0, weights=areas)[0] - centre[0]) / 3
        if self.cue == "bar":
            gap, thickness, lift = (share * height for share in _BARS[self.version])
            left, right, top = low[0] + 0.04 * height, high[0] - 0.04 * height, low[1] - gap
            bar = [(left, top - thickness), (right, top - thickness), (right, top), (left, top)]
            return centre - (0, lift), [np.array(bar)]
        if self.cue == "dot":
            middle = np.array([high[0] + _DOTS[self.version] * height, low[1] + 0.11 * height])
            return centre + np.array([0.07 * height, 0]), [circle(0.11 * height, 24) + middle]
        return centre, []

    def glyphs(self, spacing: float) -> list[Glyph]:
        """Round the text's middle."""
        centre = self._centre_and_cue[0]
        return [
            glyph._replace(shift=glyph.shift - centre + (spacing * glyph.steps, 0))
            for glyph in glyphs_of(self.font, self.text, self.features)
        ]

    def contours(self, tolerance: float, spacing: float) -> list[tuple[str, list[Floats]]]:
        """Each glyph's character and contours, round the text's middle. The cue comes last, as ""."""
        (centre, cue), glyphs = self._centre_and_cue, self.glyphs(spacing)
        spread = spacing * max(glyph.steps for glyph in glyphs)
        placed: list[tuple[str, list[Floats]]] = [
            (one.character, [ring + one.shift for ring in glyph_contours(self.font, one.number, tolerance)])
            for one in glyphs
        ]
        return [*placed, ("", [ring - centre + np.sign(ring - centre) * (spread, 0) for ring in cue])]

    @cached_property
    def rough(self) -> tuple[Floats, Floats]:
        """Points (n, 2) round its middle, and how far each moves (n, 2) for a unit of spacing."""
        close, spaced = (
            np.concatenate([ring for _, rings in self.contours(ROUGH_EM, spacing) for ring in rings])
            for spacing in (0, 1)
        )
        return close, spaced - close


setting = lru_cache(maxsize=2048)(Setting)


@lru_cache(maxsize=32)
def _digit_height(font: hb.Font) -> float:
    if not font.get_nominal_glyph(ord("0")):
        return _DIGIT_HEIGHT_EM
    return float(np.ptp(np.concatenate(lettering(font, "0", ROUGH_EM))[:, 1]))


def _fineness(size_mm: float, tolerance: float) -> float:
    """In ems. A power of two, so that labels of much the same size share their glyphs' outlines."""
    return 2.0 ** math.floor(math.log2(tolerance / 2 / size_mm))


class Letter(NamedTuple):
    """One glyph as a figure to cut."""

    font: hb.Font
    number: int

    def outlines(self, size_mm: float, tolerance: float) -> list[tuple[str | None, CrossSection]]:
        rings = glyph_contours(self.font, self.number, _fineness(size_mm, tolerance))
        return [(None, filled(ring * size_mm for ring in rings))]

    def pieces(self, size_mm: float, gap_mm: float) -> tuple[()]:
        return ()


@dataclass(frozen=True)
class Lettering:
    """A setting as a figure to cut."""

    setting: Setting
    spacing: float  # in ems
    nudges: tuple[tuple[str, Nudge], ...]  # of single characters

    def outlines(self, size_mm: float, tolerance: float) -> list[tuple[str | None, CrossSection]]:
        nudges, contours = dict(self.nudges), []
        for character, rings in self.setting.contours(_fineness(size_mm, tolerance), self.spacing):
            rings = [ring * size_mm for ring in rings]
            if nudge := nudges.get(character):
                points = np.concatenate(rings)
                middle = (points.min(axis=0) + points.max(axis=0)) / 2
                change = nudge.scale * turn(nudge.rotate)
                rings = [(ring - middle) @ change + middle + nudge.offset for ring in rings]
            contours += rings
        return [(None, filled(contours))]

    def pieces(self, size_mm: float, gap_mm: float) -> list[tuple[Letter, Floats]]:
        """Its letters, if it is nothing else and their boxes are this far apart."""
        if self.nudges or self.setting.cue != "none":
            return []
        points = [np.concatenate(rings) for _, rings in self.setting.contours(ROUGH_EM, self.spacing)[:-1]]
        low, high = (np.array([end(one, axis=0) for one in points]) for end in (np.min, np.max))
        near = (low[:, None] - high).max(axis=2) < gap_mm / size_mm + 2 * ROUGH_EM
        if np.triu(near & near.T, 1).any():
            return []
        glyphs = self.setting.glyphs(self.spacing)
        return [(Letter(self.setting.font, glyph.number), size_mm * glyph.shift) for glyph in glyphs]


def wrappings(text: str) -> list[str]:
    """The text in one line, then two, and so on, each time broken at the spaces that even the lines most."""
    words = text.split(" ")
    if "\n" in text or not all(words):  # it has been laid out by hand
        return [text]

    def broken(breaks: tuple[int, ...]) -> list[str]:
        return [" ".join(words[start:end]) for start, end in pairwise((0, *breaks, len(words)))]

    best = (
        min(map(broken, combinations(range(1, len(words)), count)), key=lambda x: sum(len(s) ** 2 for s in x))
        for count in range(min(len(words), _MOST_LINES))
    )
    return ["\n".join(lines) for lines in best]
