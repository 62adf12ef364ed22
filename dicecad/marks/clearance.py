"""Whether marks stay on their faces and out of each other's way."""

from collections.abc import Iterator, Sequence

import numpy as np

from dicecad.errors import Problem
from dicecad.marks.job import Job
from dicecad.marks.mark import MIN_GAP_MM, OVERSHOOT_MM, Mark
from dicecad.shapes.blank import Blank
from dicecad.shapes.polygons import walls


def check_clearance(blank: Blank, made: Sequence[tuple[Job, Mark]]) -> Iterator[Problem]:
    on_their_faces: list[tuple[Job, Mark]] = []
    strays = []
    for job, mark in made:
        normals, distances = walls(mark.spot.flat)
        over = float((np.concatenate(mark.relief.outline) @ normals.T - distances).max()) + MIN_GAP_MM
        if over > 0:
            remedy = (
                "Lower marks.radius or marks.spacing" if mark.relief.style == "pips" else "Make it smaller"
            )
            what = f"{_subject(mark)} would leave the flat of the face, or touch its edge, by {over:.2f} mm."
            yield Problem(what, f"{remedy}, lower edges.radius, or raise size.", job.where)
            continue
        if mark.relief.raised:
            continue
        below = blank.distances[:, None] - blank.normals @ mark.tool.vertices.T  # (planes, points)
        own = below[mark.spot.facet].copy()
        below[mark.spot.facet] = np.inf
        nearest_other = below.min(axis=0)
        # A mark that is everywhere nearer to its own face than to any other can meet nothing.
        if (nearest_other - own).min() < 2 * MIN_GAP_MM:
            if not _within(blank, mark):
                what = (
                    f"{_subject(mark)} would break through another face, at {mark.relief.depth_mm:g} mm deep."
                )
                yield Problem(what, "Lower the depth, or raise size.", job.where)
                continue
            strays.append(len(on_their_faces))
        on_their_faces.append((job, mark))
    yield from _meetings(on_their_faces, strays)


def _subject(mark: Mark) -> str:
    return "its pips" if mark.relief.style == "pips" else "its mark"


def _within(blank: Blank, mark: Mark) -> bool:
    """Whether the sunken part of a mark lies inside the blank, clear of its surface."""
    depths = (mark.spot.frame.origin - mark.tool.vertices) @ mark.spot.frame.normal
    sunken = mark.tool.vertices[depths > OVERSHOOT_MM]
    others = np.arange(len(blank.normals)) != mark.spot.facet
    return bool((sunken @ blank.normals[others].T - blank.distances[others]).max() < -MIN_GAP_MM) and (
        min(blank.mesh.manifold().winding_number(np.ascontiguousarray(sunken, np.float64))) > 0
    )


def _meetings(made: Sequence[tuple[Job, Mark]], strays: Sequence[int]) -> Iterator[Problem]:
    if not strays:
        return
    boxes = np.array([mark.tool.bounds for _, mark in made])
    for stray in strays:
        job, mark = made[stray]
        low, high = boxes[stray] + np.array([[-MIN_GAP_MM], [MIN_GAP_MM]])
        for index in np.flatnonzero(((boxes[:, 0] < high) & (boxes[:, 1] > low)).all(axis=1)).tolist():
            other, neighbour = made[index]
            if neighbour.spot.facet == mark.spot.facet:
                continue
            if mark.tool.manifold().min_gap(neighbour.tool.manifold(), 2 * MIN_GAP_MM) < MIN_GAP_MM:
                what = f'{_subject(mark)} would meet the marks of "{other.face.label}" inside the die.'
                yield Problem(
                    what, "Lower the depth, draw the marks in from the edges, or raise size.", job.where
                )
                return
