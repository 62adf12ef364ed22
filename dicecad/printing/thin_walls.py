"""Thin walls inside a die: over a cavity, and behind the marks of a flat die."""

from collections.abc import Iterator

from dicecad.marks.mark import Mark
from dicecad.solid.cavities import air_round
from dicecad.solid.solid import Solid

_OPPOSITE = -0.9  # the cosine between two faces that lie back to back


def over_cavities(solid: Solid, needed: float) -> Iterator[tuple[int, float]]:
    """Each cavity that comes nearer than this to the surface, a mark or another cavity, and how near."""
    if not solid.voids:
        return
    outside = air_round(solid.body.shells()[0])
    voids = [void.manifold() for void in solid.voids]
    for index, void in enumerate(voids):
        wall = min(void.min_gap(other, needed) for other in (outside, *voids[:index]))
        if wall < needed - solid.resolved.tolerance:
            yield index, wall


def behind_marks(solid: Solid, needed: float) -> Iterator[tuple[Mark, float]]:
    """Each mark whose floor is nearer than this to the face behind it or that face's marks, and how near."""
    blank = solid.blank
    sunken = [mark for mark in solid.marks if not mark.relief.raised]
    deepest = max((mark.relief.depth_mm for mark in sunken), default=0)
    if 2 * deepest + needed < 1.8 * blank.distances.min():
        return
    for mark in sunken:
        behind = blank.normals @ mark.spot.frame.normal < _OPPOSITE
        gaps = blank.distances[behind] - mark.tool.vertices @ blank.normals[behind].T
        others = (other.tool.manifold() for other in sunken if behind[other.spot.facet])
        wall = min([gaps.min(initial=needed), *(mark.tool.manifold().min_gap(one, needed) for one in others)])
        if wall < needed - 1e-6:
            yield mark, float(wall)
