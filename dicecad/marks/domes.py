"""Spherical caps: sunk they are pips, raised they are braille dots."""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from dicecad.marks.mark import OVERSHOOT_MM
from dicecad.mesh import Floats, Mesh, Moments
from dicecad.shapes.polygons import circle, segments
from dicecad.shapes.polyhedron import hull


class Dome(NamedTuple):
    """A cap on the origin with its rim in z = 0."""

    rim: Floats
    tool: Mesh
    moments: Moments


def sphere_radius(radius: float, depth: float) -> float:
    """Of the sphere that a cap is cut from. Beyond a hemisphere it is a bore with a round bottom."""
    return (radius**2 + min(depth, radius) ** 2) / (2 * min(depth, radius))


@lru_cache(maxsize=64)
def dome(radius: float, depth: float, tolerance: float, raised: bool = False) -> Dome:
    sphere, cap = sphere_radius(radius, depth), min(depth, radius)
    opening = math.asin(min(radius / sphere, 1))
    # The worst triangle between two rings is a right one, which sags by (legs²) / 8 of the sphere's radius.
    legs_squared = min(7.8 * tolerance / sphere, 0.3)
    rings = max(2, math.ceil(opening / math.sqrt(legs_squared / 2)))
    step = math.sqrt(legs_squared - (opening / rings) ** 2)  # along a ring, in radians of the sphere
    points = [np.array([(0, 0, -depth)])]
    for ring in range(1, rings + 1):
        angle = opening * ring / rings
        count = max(2 * math.ceil(math.pi * math.sin(angle) / step), 6)
        if ring < rings:
            rim, height = circle(sphere * math.sin(angle), count), sphere * (1 - math.cos(angle))
        else:
            rim, height = circle(radius, max(segments(radius, tolerance, 16), count + count % 4)), cap
        points.append(np.column_stack([rim, np.full(len(rim), height - depth)]))

    def closed_at(height: float) -> Mesh:
        lid = np.column_stack([rim, np.full(len(rim), height)])
        return hull(np.concatenate([*points, lid]) * (1, 1, -1 if raised else 1))

    return Dome(rim, closed_at(OVERSHOOT_MM), closed_at(0).moments)


def domes_at(shape: Dome, centres: Floats) -> tuple[tuple[Floats, ...], Floats, Moments]:
    """The rims, the shifts (n, 3) and the moments of a dome repeated at each centre (n, 2)."""
    shifts = np.column_stack([centres, np.zeros(len(centres))])
    one, total = shape.moments, shifts.sum(axis=0)
    mixed = np.outer(one.first, total)
    count = len(centres)
    moments = Moments(
        count * one.amount,
        count * one.first + one.amount * total,
        count * one.second + mixed + mixed.T + one.amount * shifts.T @ shifts,
    )
    return (
        tuple(shape.rim + centre for centre in centres),
        shifts,
        moments,
    )
