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
    # A triangle of two legs of `step` radians sags by step² / 4 of the sphere's radius; the margin is for
    # rings whose corners do not line up.
    step = min(1.85 * math.sqrt(tolerance / sphere), math.pi / 8)
    rings = max(2, math.ceil(opening / step))
    rim = circle(
        radius, max(segments(radius, tolerance, 16), 4 * math.ceil(math.pi / 2 * radius / sphere / step))
    )
    points = [np.array([(0, 0, -depth)])]
    for ring in range(1, rings + 1):
        angle = opening * ring / rings
        count = 4 * math.ceil(math.pi / 2 * math.sin(angle) / step)
        flat = rim if ring == rings else circle(sphere * math.sin(angle), max(count, 8))
        height = cap - depth if ring == rings else sphere * (1 - math.cos(angle)) - depth
        points.append(np.column_stack([flat, np.full(len(flat), height)]))

    def closed_at(height: float) -> Mesh:
        lid = np.column_stack([rim, np.full(len(rim), height)])
        return hull(np.concatenate([*points, lid]) * (1, 1, -1 if raised else 1))

    return Dome(rim, closed_at(OVERSHOOT_MM), closed_at(0).moments)


def domes_at(shape: Dome, centres: Floats) -> tuple[tuple[Floats, ...], Mesh, Moments]:
    """The rims, the tool and the moments of a dome repeated at each centre (n, 2)."""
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
        Mesh.joined(map(shape.tool.moved, shifts)),
        moments,
    )
