"""Where labels go on a shape that has no face on top: the highest label is the one that is read.
Where the top is level and has several, it is the one in the middle.

Each rest takes one of many trial points on the faces. The choice makes every label stand clear above
all the others when its turn comes, and is made again for smaller labels until that is plain to see.
"""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from dicecad.errors import InputError
from dicecad.mesh import Floats, Ints, unit
from dicecad.shapes.blank import Frame, Spot
from dicecad.shapes.edges import Softening
from dicecad.shapes.polygons import circle, clip, following, middle, walls
from dicecad.shapes.spots import compass

_VISIBLE = 0.1  # the cosine of the steepest slope on which a label is read; a d4's is 1/3
_GENTLE = 0.985  # within 10° of level, a face has no plain uphill side
_LEVEL = 0.9995
_BELOW_MM = 0.9  # a mark's depth and half a wall: labels are placed where the faces are still apart there
_LEGIBLE_MM = 1.7  # the radius of a label with a digit about 2 mm tall
_AMPLE = 0.25  # of the corners' mean distance: a lead of this much is plain to see
_RADII = 0.85 ** np.arange(12)  # of the labels that are tried, over the largest that any face takes
_SWEEPS = 6
_TIED_MM = 0.01


class _Face(NamedTuple):
    facet: int
    frame: Frame
    flat: Floats


class _Trials(NamedTuple):
    """Points (n, 3) where a label has room, the face of each, and how far each lies from its face's edge."""

    points: Floats
    face: Ints
    room: Floats


def _faces(job: Softening, style: str) -> list[_Face]:
    """What the edge style leaves flat of each facet."""
    found, below = [], min(_BELOW_MM, job.whole.distances.min() / 2)
    for facet, polygon in enumerate(job.whole.shrunk(max(below, job.radius * (style != "ball"))).facets):
        distance = job.whole.distances[facet]
        frame = compass(job.whole.normals[facet], distance)
        flat = _distinct(frame.to_plane(polygon))
        if style == "ball" and len(flat) > 2:
            disc = circle(np.sqrt(max((job.reach - job.tolerance) ** 2 - distance**2, 0)), 48)
            flat = _distinct(clip(disc, *walls(flat)))
        if len(flat) > 2:
            found.append(_Face(facet, frame, flat))
    return found


def _distinct(polygon: Floats) -> Floats:
    """Without edges too short to have a direction, as where five planes nearly meet."""
    return np.asarray(polygon[np.hypot(*(following(polygon) - polygon).T) > _TIED_MM])


def _room(flat: Floats, points: Floats) -> Floats:
    normals, distances = walls(flat)
    return np.asarray((distances - points @ normals.T).min(axis=1))


def _trials(faces: Sequence[_Face], radius: float) -> _Trials:
    parts = []
    for number, (_, frame, flat) in enumerate(faces):
        normals, distances = walls(flat)
        if len(inner := clip(flat, normals, distances - radius)):
            centre = middle(_distinct(inner)) if len(_distinct(inner)) > 2 else inner.mean(axis=0)
            rim = np.vstack([inner, (inner + following(inner)) / 2])
            points = np.vstack([centre, (rim + centre) / 2, rim])
            placed = points @ frame.matrix[:, :2].T + frame.origin
            parts.append((placed, np.full(len(points), number), _room(flat, points)))
    return _Trials(*map(np.concatenate, zip(*parts, strict=True)))


def _least_lead(heights: Floats, rests: Ints) -> float:
    """The least by which a label tops any other's when its rest comes, from the heights (labels, rests)."""
    square = heights[:, rests]
    return float((square.diagonal() - square)[rests[:, None] != rests].min(initial=np.inf))


def _choose(
    trials: _Trials, heights: Floats, lift: Floats, radius: float, ample: float
) -> tuple[Ints, Ints] | None:
    """A trial point for each label, and its rest. `lift` (n, rests) says how level each point's face is."""
    count = heights.shape[1]
    hidden = np.where(lift > _VISIBLE, 0, np.inf)
    # Among points that lead amply, the one on the most level face and furthest from its edges.
    taste = hidden - 0.3 * lift - 0.02 * trials.room[:, None] / radius

    def crowded(others: Ints) -> Floats:
        near = np.linalg.norm(trials.points[:, None] - trials.points[others], axis=2) < 2 * radius
        return np.asarray((near & (trials.face[:, None] == trials.face[others])).any(axis=1))

    def leads(rest: int, others: Ints, rests: Ints) -> Floats:
        """Of each point over the others in this rest, and of theirs over it in their rests."""
        own = heights[:, [rest]] - heights[others, rest]
        return np.hstack([own, heights[others, rests] - heights[:, rests]])

    chosen, rests = (heights - hidden).argmax(axis=0), np.arange(count)
    for rest in np.tile(rests, _SWEEPS):
        others = np.delete(chosen, rest)
        doubt = np.exp(np.minimum(-4 * leads(rest, others, np.delete(rests, rest)) / ample, 20)).sum(axis=1)
        chosen[rest] = (doubt + taste[:, rest] + 1e12 * crowded(others)).round(6).argmin()
    if any(hidden[chosen[rest], rest] or crowded(np.delete(chosen, rest))[chosen[rest]] for rest in rests):
        return None
    # Where symmetry puts several faces equally high, as round a d4's tip, each has a copy of the label.
    lead = _least_lead(heights[chosen], rests) - _TIED_MM
    for rest in range(count):
        tied = np.abs(heights[:, rest] - heights[chosen[rest], rest]) < _TIED_MM
        for point in np.flatnonzero(tied & (np.abs(lift[:, rest] - lift[chosen[rest], rest]) < 1e-3)):
            new = trials.face[point] not in trials.face[chosen[rests == rest]] and not crowded(chosen)[point]
            if new and leads(rest, chosen[rests != rest], rests[rests != rest])[point].min() > lead:
                chosen, rests = np.append(chosen, point), np.append(rests, rest)
    return chosen, rests


def _spot(face: _Face, point: Floats, neighbours: Floats, skyward: Floats) -> Spot:
    """Upright on a slope, or else on the face's longest edge; and with its share of the face."""
    plane = face.frame
    centre, others = plane.to_plane(point), plane.to_plane(neighbours)
    fences = unit(others - centre)
    share = clip(face.flat, fences, ((others + centre) / 2 * fences).sum(axis=1))
    if plane.normal @ skyward < _GENTLE:
        x, y = unit(skyward @ plane.matrix[:, :2])
    else:
        x, y = -walls(face.flat)[0][np.hypot(*(following(face.flat) - face.flat).T).round(2).argmax()]
    axes = np.array([(y, x), (-x, y)])
    frame = Frame(np.column_stack([plane.matrix[:, :2] @ axes, plane.normal, point]))
    return Spot(face.facet, frame, (share - centre) @ axes)


def highest_spots(job: Softening, style: str, downs: Floats) -> tuple[list[tuple[Spot, ...]], float]:
    """For each rest, the spots that are then higher than those of any other; and the least lead in mm."""
    faces, ups = _faces(job, style), -downs
    ample = _AMPLE * float(np.linalg.norm(job.whole.corners, axis=1).mean())
    normals = np.array([face.frame.normal for face in faces])
    largest = max(float(_room(face.flat, middle(face.flat)[None])[0]) for face in faces)
    largest = min(largest, 1.5 * job.whole.distances.min())  # the narrow sides of a slab need labels too
    best, lead_mm, found = 0.0, 0.0, None
    for radius in 0.95 * largest * _RADII:
        merit = radius * min(radius / _LEGIBLE_MM, 1) ** 5
        if 2 * merit * ample <= best:
            break
        trials = _trials(faces, radius)
        lift = normals[trials.face] @ ups.T
        heights = trials.points @ ups.T + (lift > _LEVEL) * (trials.room[:, None] - radius)
        if choice := _choose(trials, heights, lift, radius, ample):
            chosen, rests = choice
            lead = _least_lead(heights[chosen], rests)
            # A label on each side of the top is seen from all round.
            merit *= min(np.bincount(rests).min(), 2)
            if (worth := merit * min(lead - _TIED_MM, ample)) > best:
                best, lead_mm, found = worth, lead, (trials.points[chosen], trials.face[chosen], rests)
    if found is None:
        raise InputError(
            "its labels cannot be placed so that the highest is always the one to read.",
            "Give a stouter shape, or one with fewer and broader faces.",
        )
    points, numbers, rests = found
    spots: list[list[Spot]] = [[] for _ in downs]
    for label, (point, number, rest) in enumerate(zip(*found, strict=True)):
        beside = (numbers == number) & (np.arange(len(rests)) != label)
        spots[rest].append(_spot(faces[number], point, points[beside], ups[rest]))
    return [tuple(group) for group in spots], lead_mm
