"""Flat outlines in mm: tidying and measuring them."""

from collections.abc import Sequence

import numpy as np
from manifold3d import CrossSection, JoinType

from dicecad.drawings.curves import filled
from dicecad.mesh import Floats, Moments
from dicecad.shapes.polygons import cross_2d, following

__all__ = ["HAIR_MM", "MITRE_LIMIT", "filled", "perimeter", "prism_moments", "tidied"]

# Cracks, slivers and contacts at a point that are finer than this would not survive as float32 in an STL.
HAIR_MM = 0.004
MITRE_LIMIT = 4.0  # how many times its offset a sharp corner may move


def tidied(drawing: CrossSection, tolerance: float, thicken: float = 0) -> CrossSection:
    """A drawing in mm with its strokes widened by `thicken`, and with no pinch, crack or hair left in it.

    Growing joins contours that only touch. The shrink and regrowth then drop what is finer than a hair.
    """
    drawing = drawing.simplify(tolerance / 4)
    if thicken:
        drawing = drawing.offset(thicken / 2, JoinType.Round, quality=32).simplify(tolerance / 4)
    for change in (-HAIR_MM, 3 * HAIR_MM, -HAIR_MM):
        drawing = drawing.offset(change, JoinType.Miter, MITRE_LIMIT)
    return drawing.simplify(max(tolerance / 2, HAIR_MM / 4))


def prism_moments(contours: Sequence[Floats], low: float, high: float) -> Moments:
    """Of the contours extruded from z = low to high, summed over triangles from the origin."""
    a, b = np.concatenate(contours), np.concatenate([following(contour) for contour in contours])
    areas = cross_2d(a, b) / 2
    area, first = float(areas.sum()), areas @ (a + b) / 3
    z0, z1, z2 = ((high**power - low**power) / power for power in (1, 2, 3))
    second = np.empty((3, 3))
    second[:2, :2] = z0 * sum((point.T * areas) @ point for point in (a, b, a + b)) / 12
    second[2, :2] = second[:2, 2] = z1 * first
    second[2, 2] = z2 * area
    return Moments(z0 * area, np.array([*(z0 * first), z1 * area]), second)


def perimeter(contours: Sequence[Floats]) -> float:
    return sum(float(np.hypot(*(following(contour) - contour).T).sum()) for contour in contours)
