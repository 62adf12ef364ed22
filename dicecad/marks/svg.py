"""SVG drawings as marks. Dark paint is cut; white paint leaves the face standing."""

import math
from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from manifold3d import CrossSection
from picosvg.svg_types import SVGPath
from PIL.ImageColor import getrgb

from dicecad.errors import InputError
from dicecad.files import read_bytes
from dicecad.marks.job import Job
from dicecad.marks.mark import USUAL_DEPTH_MM, Relief
from dicecad.marks.outlines import Pen, engraved, filled, tidied
from dicecad.marks.svg_source import flat_paths

MAX_SVG_BYTES = 2_000_000
MAX_POINTS = 100_000  # a detailed coat of arms has about 10,000
_FILL = 0.92  # of the room
_WHITE = 240  # of 255: paint this light is paper, not ink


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
    return engraved("svg", ink, job.face.depth or die.marks.depth or USUAL_DEPTH_MM)


@lru_cache(maxsize=16)
def _drawing(source: bytes, tolerance: float) -> CrossSection:
    """The ink, with y up, centred and scaled so that its longer side is 1."""
    paths = flat_paths(source)
    # White shapes are holes in what is darker, unless white is all there is.
    inks = [not _is_white(path.fill) for path in paths]
    inks = inks if any(inks) else [True] * len(paths)
    boxes = [path.bounding_box() for path, ink in zip(paths, inks, strict=True) if ink]
    extent = max((max(box.w, box.h) for box in boxes), default=0)
    drawing, points = CrossSection(), 0
    for path, ink in zip(paths, inks, strict=True) if 0 < extent < math.inf else ():
        contours = _contours(path, tolerance * extent).arrays()
        if (points := points + sum(map(len, contours))) > MAX_POINTS:
            raise InputError(f"the drawing has more than the limit of {MAX_POINTS:,} points.", "Simplify it.")
        shape = filled(contours, even_odd=path.fill_rule == "evenodd")
        drawing = drawing + shape if ink else drawing - shape
    if drawing.is_empty():
        raise InputError("the drawing has nothing to cut.", "Give it a shape with a visible fill or stroke.")
    left, top, right, bottom = drawing.bounds()
    scale = 1 / max(right - left, bottom - top)
    return drawing.translate((-(left + right) / 2, -(top + bottom) / 2)).scale((scale, -scale))


def _is_white(paint: str) -> bool:
    try:
        return min(getrgb(paint)[:3]) >= _WHITE
    except ValueError:  # a gradient, or currentColor
        return False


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
