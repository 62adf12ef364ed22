"""Convex polygons in a face's plane, as arrays (n, 2) that run anticlockwise."""

import math
from itertools import combinations, pairwise

import numpy as np

from dicecad.mesh import Floats

SAME_POINT_MM = 1e-6  # far above rounding error and far below anything that prints


def segments(radius: float, tolerance: float, least: int = 12) -> int:
    """How many chords of a circle stay within `tolerance` of it: a multiple of four, for symmetry."""
    half_angle = math.acos(max(1 - tolerance / radius, 0))
    return 4 * math.ceil(max(math.pi / half_angle, least) / 4)


def circle(radius: float, count: int) -> Floats:
    angles = np.arange(count) * (2 * math.pi / count)
    return np.column_stack([radius * np.cos(angles), radius * np.sin(angles)])


def turn(degrees: float) -> Floats:
    """The matrix that turns row vectors anticlockwise: `points @ turn(degrees)`."""
    cos, sin = math.cos(math.radians(degrees)), math.sin(math.radians(degrees))
    return np.array([[cos, sin], [-sin, cos]])


def cross_2d(a: Floats, b: Floats) -> Floats:
    """Of vectors (..., 2): twice the area between them, which is positive if b is anticlockwise from a."""
    return np.asarray(a[..., 0] * b[..., 1] - a[..., 1] * b[..., 0])


def following(polygon: Floats) -> Floats:
    """The corner after each corner."""
    return np.concatenate([polygon[1:], polygon[:1]])


def walls(polygon: Floats) -> tuple[Floats, Floats]:
    """Outward normals (n, 2) and distances (n,): inside, `normals @ point <= distances`."""
    along = following(polygon) - polygon
    normals = along[:, ::-1] * (1, -1) / np.hypot(*along.T)[:, None]
    return normals, (normals * polygon).sum(axis=1)


def clip(polygon: Floats, normals: Floats, distances: Floats) -> Floats:
    """The part inside all these walls. It has no corners if nothing is left."""
    cutting = (polygon @ normals.T - distances).max(axis=0, initial=0) > SAME_POINT_MM
    corners = polygon.tolist()  # so few that plain floats are several times quicker than arrays
    for (across, up), distance in zip(normals[cutting].tolist(), distances[cutting].tolist(), strict=True):
        raised = [(x, y, x * across + y * up - distance) for x, y in corners]
        corners = []
        for (x, y, here), (next_x, next_y, there) in pairwise([*raised, raised[0]]):
            if here <= SAME_POINT_MM:
                corners.append((x, y))
            if min(here, there) < -SAME_POINT_MM and max(here, there) > SAME_POINT_MM:
                share = here / (here - there)
                corners.append((x + (next_x - x) * share, y + (next_y - y) * share))
        if len(corners) < 3:
            return np.empty((0, 2))
    return np.array(corners, float).reshape(-1, 2)


def area_and_centroid(polygon: Floats) -> tuple[float, Floats]:
    """By the shoelace formula. The contour need not be convex; a clockwise one has negative area."""
    after = following(polygon)
    doubled = cross_2d(polygon, after)
    total = float(doubled.sum())
    return total / 2, doubled @ (polygon + after) / (3 * total or 1)


def middle(polygon: Floats) -> Floats:
    """The centre of the largest circle inside; if there are several, the middle one."""
    if len(polygon) > 4:  # round enough for the centroid, which is also what the eye expects
        return area_and_centroid(polygon)[1]
    normals, distances = walls(polygon)
    triples = np.array(list(combinations(range(len(polygon)), 3)))
    systems = np.column_stack([normals, np.ones(len(normals))])[triples]
    centres = (np.linalg.pinv(systems) @ distances[triples][..., None])[:, :2, 0]
    radii = (distances - centres @ normals.T).min(axis=1)
    return np.asarray(centres[radii > radii.max() - SAME_POINT_MM].mean(axis=0))
