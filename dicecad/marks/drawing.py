"""Icons, SVG drawings and pictures as marks."""

from collections.abc import Sequence
from functools import lru_cache, partial
from typing import NamedTuple

import numpy as np
from manifold3d import CrossSection

from dicecad.drawings import Drawing, from_icon, from_image, from_svg
from dicecad.errors import InputError
from dicecad.layout.part import ORIGINAL
from dicecad.marks.faults import Fault, MisfitError, each
from dicecad.marks.inks import reliefs_of
from dicecad.marks.job import Job, Placement, Sketch
from dicecad.marks.mark import Relief
from dicecad.mesh import Floats

_FILL = 0.92  # of the room


class _Figure(NamedTuple):
    drawing: Drawing
    coloured: bool

    def outlines(self, size_mm: float, tolerance: float) -> list[tuple[str | None, CrossSection]]:
        if not self.coloured:
            return [(None, self.drawing.ink.scale(size_mm))]
        return [(region.colour, region.outline.scale(size_mm)) for region in reversed(self.drawing.regions)]

    def pieces(self, size_mm: float, gap_mm: float) -> tuple[()]:
        return ()


def sketch_drawings(jobs: Sequence[Job]) -> list[Sketch]:
    return each(_sketch, jobs)


def _read(job: Job) -> Drawing:
    part, tolerance = job.part, job.die.tolerance / job.size_mm  # no face is much wider than the die's size
    try:
        if part.svg:
            return from_svg(part.svg, tolerance, part.invert)
        if part.image:
            return from_image(part.image, tolerance, part.invert)
        return from_icon(part.icon or "", tolerance, part.invert)
    except InputError as error:
        raise MisfitError([Fault(one.what, one.remedy, _where(job)) for one in error.problems]) from None


def _where(job: Job) -> str:
    file = job.part.svg or job.part.image
    return f"{job.where}, {file.name}" if file else job.where


@lru_cache(maxsize=256)
def _hull(figure: _Figure) -> Floats:
    outlines = [outline for _, outline in figure.outlines(1, 0)]
    return np.concatenate(CrossSection.batch_hull([figure.drawing.ink, *outlines]).to_polygons())


def _sketch(job: Job) -> Sketch:
    part = job.part
    figure = _Figure(_read(job), part.colour == ORIGINAL and not part.icon)
    width = max(_FILL * job.room.fit(_hull(figure), job.thicken / 2), 0)
    family = (part.svg, part.image, part.icon, part.invert)
    return Sketch(_hull(figure) * width, width, family, partial(_make, job, figure, width), job.thicken / 2)


def _make(job: Job, figure: _Figure, width: float, at: Placement) -> list[Relief]:
    drawing = figure.drawing
    return reliefs_of(
        "svg",
        job,
        figure,
        width,
        at,
        height_mm=width * at.scale,
        flaws=frozenset(["light on dark"] if drawing.light_on_dark and not figure.coloured else []),
        warnings=tuple(one._replace(where=_where(job)) for one in drawing.warnings),
    )
