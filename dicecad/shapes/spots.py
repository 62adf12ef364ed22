"""Where on the blank each label is read, and which way up."""

import numpy as np

from dicecad.mesh import Floats, unit
from dicecad.shapes.blank import Frame, Spot
from dicecad.shapes.edges import Softening
from dicecad.shapes.polygons import area_and_centroid, circle, clip, following, middle, walls

_SIDEWAYS_GAIN = 1.3  # labels are written along a slender face if that makes them this much larger
_DIGIT_WIDTH = 0.9  # of its height
_BLUNT_END_SHARE = 0.06  # of a slender face: what rounding and the marks beyond take from its blunt end
_PREFERRED_UP = np.array([1e-3, 1])  # where symmetry leaves a choice
_LEVEL = 1e-6  # lengths, angles and heights this close are taken as equal by symmetry


def _frame(normal: Floats, up: Floats, origin: Floats) -> Frame:
    (a, b, c), (x, y, z) = up, normal
    return Frame(np.array([(b * z - c * y, c * x - a * z, a * y - b * x), up, normal, origin]).T)


def compass(normal: Floats, distance: float) -> Frame:
    """The plane's frame whose up is towards +z, or +y for a level plane."""
    north = np.array([0.0, 1.0, 0.0] if abs(normal[2]) > 1 - _LEVEL else [0.0, 0.0, 1.0])
    return _frame(normal, unit(north - normal * (north @ normal)), normal * distance)


def _headroom(polygon: Floats, centres: Floats, up: Floats, digits: int) -> Floats:
    """Half the height of the largest such number that stands this way up at each centre (n, 2)."""
    normals, distances = walls(polygon)
    reach = np.abs(normals @ up) + _DIGIT_WIDTH * digits * np.abs(normals @ (up[1], -up[0]))
    return np.asarray(((distances - centres @ normals.T) / reach).min(axis=1))


def _seat(polygon: Floats, digits: int) -> tuple[Floats, Floats]:
    """A label's centre and which way it stands, as on shop dice: towards a kite's point, or on an edge."""
    centre = middle(polygon)
    lengths = np.hypot(*(following(polygon) - polygon).T)
    if len(polygon) > 4 and np.ptp(lengths) > _LEVEL:
        return centre, np.array([0.0, 1.0])
    inward = -walls(polygon)[0]
    pointing = -(inward + np.roll(inward, 1, axis=0))  # out of each corner; shortest at the sharpest
    bluntness = np.hypot(*pointing.T)
    sharpest = np.flatnonzero(bluntness < bluntness.min() + _LEVEL)
    tip = sharpest[0]
    if len(sharpest) > 2 or abs(lengths[tip] - lengths[tip - 1]) > _LEVEL:
        choices = inward[lengths > lengths.max() - _LEVEL]
        return centre, choices[np.argmax(choices @ _PREFERRED_UP)]
    axis = pointing[tip] / bluntness[tip]
    sideways = np.array([-axis[1], axis[0]])
    if len(sharpest) == 2:  # a rhombus lies on its long diagonal
        return centre, sideways * np.sign(sideways @ _PREFERRED_UP)
    along = centre + np.linspace(0, 0.5, 50)[:, None] * (polygon[tip] - centre)
    room = _headroom(polygon, along, sideways, digits)
    if room.max() < _SIDEWAYS_GAIN * _headroom(polygon, centre[None], axis, digits)[0]:
        return centre, axis
    return along[room.argmax()] + _BLUNT_END_SHARE * (polygon[tip] - centre), sideways


def _flat(job: Softening, style: str, facet: int, frame: Frame) -> Floats:
    """What the edge style leaves flat of a facet, in `frame`."""
    if style != "ball":
        return frame.to_plane(job.core.facets[facet])
    squared = (job.reach - job.tolerance) ** 2 - job.whole.distances[facet] ** 2
    if squared <= 0:
        return np.empty((0, 2))
    disc = circle(np.sqrt(squared), 48) + frame.to_plane(np.zeros((1, 3)))
    return clip(disc, *walls(frame.to_plane(job.whole.facets[facet])))


def _share_out(
    outline: Floats, flat: Floats, ups: Floats, at_base: bool
) -> list[tuple[Floats, Floats, Floats]]:
    """For each direction, the part of the flat that lies that way from the centroid, and its middle."""
    seats, centroid = [], area_and_centroid(outline)[1]
    for index, up in enumerate(ups):
        fences = unit(np.delete(ups, index, axis=0) - up) * (-1 if at_base else 1)
        share = clip(flat, fences, fences @ centroid)
        seats.append((share, middle(share) if len(share) else centroid, up))
    return seats


def find_spots(
    job: Softening, style: str, downs: Floats, at_base: bool, digits: int
) -> list[tuple[Spot, ...]]:
    """For each rest, a spot on each labelled facet that then faces most nearly upwards.

    A facet that is uppermost in several rests is shared out among them, each taking the part that is then
    highest (or lowest, `at_base`): that is how a d4 comes to have three numbers on each face.
    """
    whole = job.whole
    lift = -downs @ whole.normals[: len(downs)].T  # (rests, facets)
    reads = lift > lift.max(axis=1, keepdims=True) - _LEVEL
    spots: list[list[Spot]] = [[] for _ in downs]
    for facet in np.flatnonzero(reads.any(axis=0)).tolist():
        plane = compass(whole.normals[facet], whole.distances[facet])
        outline = plane.to_plane(whole.facets[facet])
        flat = _flat(job, style, facet, plane)
        rests = np.flatnonzero(reads[:, facet])
        if len(rests) == 1:
            seats = [(flat, *_seat(outline, digits))]
        else:
            seats = _share_out(outline, flat, unit(-downs[rests] @ plane.matrix[:, :2]), at_base)
        for rest, (share, centre, up) in zip(rests, seats, strict=True):
            frame = _frame(plane.normal, plane.matrix[:, :2] @ up, plane.matrix @ (*centre, 0, 1))
            spots[rest].append(
                Spot(facet, frame, (share - centre) @ np.array([(up[1], up[0]), (-up[0], up[1])]))
            )
    return [tuple(found) for found in spots]
