"""A label's outlines in a font, shaped by HarfBuzz. Lengths are in ems."""

import unicodedata
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import uharfbuzz as hb

from dicecad.drawings.glyph import glyph_contours
from dicecad.errors import InputError
from dicecad.marks.fonts import font_name
from dicecad.mesh import Floats

Features = tuple[tuple[str, int], ...]

# Old-style figures differ in height and hang below the line; dice have lining ones, with a narrow 1.
# Each of these is on unless its rival is asked for.
USUAL_FEATURES = {"lnum": "onum", "pnum": "tnum"}
ROUGH_EM = 0.004  # outlines this coarse are enough to fit by
_LINE_PITCH_EM = 1.1


class Glyph(NamedTuple):
    character: str  # the first of those that it stands for
    number: int  # in its font
    shift: Floats  # (2,): where its origin is
    steps: float  # how many gaps between characters lie from the middle of its line to it


def _direction(text: str) -> str:
    """HarfBuzz would guess it from the script, which reverses Arabic numbers, and it sets only one way."""
    classes = [unicodedata.bidirectional(character) for character in text]
    if not {"R", "AL"} & set(classes):
        return "ltr"
    if sum(kind in ("L", "EN", "AN") for kind in classes) > 1:
        raise InputError(f"{text!r} runs both ways.", 'Put each direction on a line of its own, with "\\n".')
    return "rtl"


def _line(font: hb.Font, text: str, features: Features) -> list[Glyph]:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character) for character in text])
    buffer.direction = _direction(text)
    buffer.guess_segment_properties()
    buffer.language = "und"  # otherwise the machine's locale would choose glyphs
    asked = dict(features)
    hb.shape(font, buffer, {tag: 1 for tag, rival in USUAL_FEATURES.items() if not asked.get(rival)} | asked)
    clusters = list(dict.fromkeys(info.cluster for info in buffer.glyph_infos or ()))
    glyphs, advance = [], 0
    for info, position in zip(buffer.glyph_infos or (), buffer.glyph_positions or (), strict=True):
        if info.codepoint == 0:
            rest = text[info.cluster :]
            absent = next((c for c in rest if not font.get_nominal_glyph(ord(c))), rest[0])
            name = f"U+{ord(absent):04X} {unicodedata.name(absent, '')}".strip()
            raise InputError(
                f'the font "{font_name(font)}" has no glyph for {absent!r} ({name}).',
                "Set `font` to one that has it, for the die or for this face.",
            )
        shift = np.array([advance + position.x_offset, position.y_offset]) / font.face.upem
        steps = clusters.index(info.cluster) - (len(clusters) - 1) / 2
        if glyph_contours(font, info.codepoint, ROUGH_EM):
            glyphs.append(Glyph(text[info.cluster], info.codepoint, shift, steps))
        advance += position.x_advance
    return [_moved(glyph, (-advance / font.face.upem / 2, 0)) for glyph in glyphs]


def _moved(glyph: Glyph, shift: tuple[float, float]) -> Glyph:
    return glyph._replace(shift=glyph.shift + shift)


@lru_cache(maxsize=1024)
def glyphs_of(font: hb.Font, text: str, features: Features = ()) -> list[Glyph]:
    """Those that have ink, with each line centred on x = 0 and the first standing on y = 0."""
    lines = [_line(font, line, features) for line in text.replace("\t", " ").splitlines()]
    glyphs = [_moved(glyph, (0, -row * _LINE_PITCH_EM)) for row, line in enumerate(lines) for glyph in line]
    if not glyphs:
        raise InputError(
            f'the font "{font_name(font)}" has no outline for {text!r}: it is blank, or only a picture.',
            'Use another font, or "" for a blank face.',
        )
    return glyphs


def lettering(font: hb.Font, text: str, tolerance: float, features: Features = ()) -> list[Floats]:
    """The contours of all its glyphs."""
    glyphs = glyphs_of(font, text, features)
    return [ring + glyph.shift for glyph in glyphs for ring in glyph_contours(font, glyph.number, tolerance)]
