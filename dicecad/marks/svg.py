"""SVG drawings as marks. Dark paint is cut; light paint on or under it leaves the face standing."""

import math
from collections.abc import Sequence
from functools import lru_cache
from itertools import groupby
from pathlib import Path

import numpy as np
from manifold3d import CrossSection
from picosvg.svg_types import SVGPath

from dicecad.errors import InputError
from dicecad.files import read_bytes
from dicecad.marks.job import Job
from dicecad.marks.mark import Relief
from dicecad.marks.outlines import Pen, engraved, filled, tidied
from dicecad.marks.svg_source import read_page
from dicecad.mesh import Floats

MAX_SVG_BYTES = 2_000_000
MAX_POINTS = 200_000  # once its curves and strokes are cut into chords
_FILL = 0.92  # of the room
_WHITE = 0.94  # paint this light is paper, unless there is no other
_CONTRAST = 0.2  # tones that differ by less are one ink


def make_svg(jobs: Sequence[Job]) -> list[Relief]:
    return [_relief(job) for job in jobs]


def _relief(job: Job) -> Relief:
    die, path = job.die, job.face.svg or Path()
    try:
        # The drawing is scaled to a width of 1, and no face is wider than about the die's size.
        drawing = _drawing(read_bytes(path, MAX_SVG_BYTES, "drawing"), die.tolerance / 2 / job.size_mm)
    except InputError as error:
        raise error.at(f"{job.where}, {path.name}") from None
    contours = drawing.to_polygons()
    width = _FILL * job.fit(np.concatenate(contours), die.marks.thicken / 2) * job.face.scale
    ink = filled(job.placed(contour * max(width, 0)) for contour in contours)
    ink = tidied(ink, die.tolerance, die.marks.thicken)
    if width <= 0 or ink.is_empty():
        raise job.refusal(f"{path.name} is too fine to cut at this size.", "Use bolder lines, or raise size.")
    return engraved("svg", ink, job.depth())


@lru_cache(maxsize=16)
def _drawing(source: bytes, tolerance: float) -> CrossSection:
    """The ink, with y up, centred and scaled so that its longer side is 1."""
    page = read_page(source)
    boxes = np.array(
        [(box.x, box.y, box.x + box.w, box.y + box.h) for box in (path.bounding_box() for path in page.paths)]
    )
    inks = _inks(page.paths, boxes)
    extent = float(np.ptp(boxes[inks].reshape(-1, 2), axis=0).max()) if inks else 0
    extent = min(extent, max(page.frame[2:])) if page.frame else extent
    drawing, points = CrossSection(), 0
    for ink, run in (
        groupby(zip(inks, page.paths, strict=True), lambda pair: pair[0]) if 0 < extent < math.inf else ()
    ):
        contours = []
        for _, path in run:
            outline = _contours(path, tolerance * extent).arrays()
            if (points := points + sum(map(len, outline))) > MAX_POINTS:
                raise InputError(
                    f"the drawing has more than the limit of {MAX_POINTS:,} points.", "Simplify it."
                )
            contours += filled(outline, even_odd=path.fill_rule == "evenodd").to_polygons()
        drawing = drawing + filled(contours) if ink else drawing - filled(contours)
    if page.frame:
        drawing ^= CrossSection.square(page.frame[2:]).translate(page.frame[:2])
    if drawing.is_empty():
        raise InputError(
            "the drawing has nothing to cut.", "Give it a shape with a visible fill or stroke, on the page."
        )
    left, top, right, bottom = drawing.bounds()
    scale = 1 / max(right - left, bottom - top)
    return drawing.translate((-(left + right) / 2, -(top + bottom) / 2)).scale((scale, -scale))


def _inks(paths: list[SVGPath], boxes: Floats) -> list[bool]:
    """Which paths are cut: the darker half of the tones, and any colour that is clear of them."""
    tones = np.array([1 - path.opacity * (1 - int(path.fill[1:3], 16) / 255) for path in paths])
    if not paths or np.ptp(tones) < _CONTRAST:
        return [True] * len(paths)
    dark = tones < (tones.min() + tones.max()) / 2
    lows, highs = boxes[dark, :2], boxes[dark, 2:]
    return [
        bool(is_dark or (tone < _WHITE and not ((box[:2] < highs) & (box[2:] > lows)).all(axis=1).any()))
        for is_dark, tone, box in zip(dark, tones, boxes, strict=True)
    ]


def _contours(path: SVGPath, tolerance: float) -> Pen:
    pen = Pen(tolerance)
    for command, numbers in path.as_cmd_seq():  # only M, L, Q, C and Z, all absolute
        points = list(zip(numbers[::2], numbers[1::2], strict=True))
        if command == "M":
            pen.move(points[0])
        elif command == "Z":
            pen.move(pen.contours[-1][0])
        else:
            pen.curve(*points)
    return pen
