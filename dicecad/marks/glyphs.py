"""A label's outlines in a font, shaped by HarfBuzz. Lengths are in ems."""

import unicodedata
from functools import lru_cache

import numpy as np
import uharfbuzz as hb
from manifold3d import CrossSection

from dicecad.errors import InputError
from dicecad.marks.fonts import font_name
from dicecad.marks.outlines import Pen, filled
from dicecad.mesh import Floats

# Old-style figures differ in height and hang below the line; dice have lining ones, with a narrow 1.
_FEATURES = {"lnum": True, "pnum": True}
_LINE_PITCH_EM = 1.1
# A digit is its own reverse when this share of its ink and its turned ink is common to both. The default
# font's 1, with a flag and a foot, is easily told from its reverse and scores about 0.8.
_ALIKE = 0.88

_DRAW = hb.DrawFuncs()
_DRAW.set_move_to_func(lambda x, y, pen: pen.move((x, y)))
_DRAW.set_line_to_func(lambda x, y, pen: pen.curve((x, y)))
_DRAW.set_quadratic_to_func(lambda a, b, x, y, pen: pen.curve((a, b), (x, y)))
_DRAW.set_cubic_to_func(lambda a, b, c, d, x, y, pen: pen.curve((a, b), (c, d), (x, y)))


@lru_cache(maxsize=1024)
def _glyph(font: hb.Font, glyph: int, tolerance: float) -> list[Floats]:
    pen = Pen(tolerance * font.face.upem)
    font.draw_glyph(glyph, _DRAW, pen)
    return list(filled(contour / font.face.upem for contour in pen.arrays()).to_polygons())


def _direction(text: str) -> str:
    """HarfBuzz would guess it from the script, which reverses Arabic numbers, and it sets only one way."""
    classes = [unicodedata.bidirectional(character) for character in text]
    if not {"R", "AL"} & set(classes):
        return "ltr"
    if sum(kind in ("L", "EN", "AN") for kind in classes) > 1:
        raise InputError(f"{text!r} runs both ways.", 'Put each direction on a line of its own, with "\\n".')
    return "rtl"


def _line(font: hb.Font, text: str, tolerance: float) -> list[Floats]:
    buffer = hb.Buffer()
    buffer.add_codepoints([ord(character) for character in text])
    buffer.direction = _direction(text)
    buffer.guess_segment_properties()
    buffer.language = "und"  # otherwise the machine's locale would choose glyphs
    hb.shape(font, buffer, _FEATURES)
    contours, advance = [], 0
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
        contours += [contour + shift for contour in _glyph(font, info.codepoint, tolerance)]
        advance += position.x_advance
    return [contour - (advance / font.face.upem / 2, 0) for contour in contours]


@lru_cache(maxsize=1024)
def lettering(font: hb.Font, text: str, tolerance: float) -> list[Floats]:
    """The contours of the text, with each line centred on x = 0 and the first standing on y = 0."""
    lines = [_line(font, line, tolerance) for line in text.replace("\t", " ").splitlines()]
    contours = [contour - (0, row * _LINE_PITCH_EM) for row, line in enumerate(lines) for contour in line]
    if not contours:
        raise InputError(
            f'the font "{font_name(font)}" has no outline for {text!r}: it is blank, or only a picture.',
            'Use another font, or "" for a blank face.',
        )
    return contours


@lru_cache(maxsize=64)
def upside_down(font: hb.Font) -> dict[str, str]:
    """What each digit reads as when turned round in this font, if anything."""
    turned = {"6": "9", "9": "6", "0": "0", "8": "8"}  # in any font that people can read
    # A 1 is only its own reverse as a bare stroke, and 2 and 5 only in fonts such as a calculator's.
    for digit in "125":
        if font.get_nominal_glyph(ord(digit)):
            ink = _centred(filled(lettering(font, digit, 0.005)))
            if (ink ^ ink.rotate(180)).area() > _ALIKE * (ink + ink.rotate(180)).area():
                turned[digit] = digit
    return turned


def _centred(ink: CrossSection) -> CrossSection:
    left, bottom, right, top = ink.bounds()
    return ink.translate((-(left + right) / 2, -(bottom + top) / 2))
