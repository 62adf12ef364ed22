"""Flat drawings: curves to contours, and contours to a relief with upright walls."""

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field

import numpy as np
from manifold3d import CrossSection, JoinType

from dicecad.marks.mark import OVERSHOOT_MM, Relief
from dicecad.mesh import Floats, Mesh, Moments
from dicecad.shapes.polygons import following

Point = Sequence[float]

# Cracks, slivers and contacts at a point that are finer than this would not survive as float32 in an STL.
_HAIR_MM = 0.004


@dataclass
class Pen:
    """Gathers Bézier curves as contours whose chords stay within `tolerance` of them."""

    tolerance: float
    contours: list[list[Point]] = field(default_factory=list)

    def move(self, point: Point) -> None:
        self.contours.append([point])

    def curve(self, *controls: Point) -> None:
        """From the last point: a line (one more point), a quadratic (two) or a cubic (three)."""
        degree = len(controls)
        if degree == 1:
            self.contours[-1].append(controls[0])
            return
        points = np.array([self.contours[-1][-1], *controls])
        bend = np.hypot(*np.diff(points, 2, axis=0).T).max()
        steps = math.ceil(math.sqrt(degree * (degree - 1) * bend / (8 * self.tolerance))) or 1  # Wang's bound
        t = np.arange(1, steps + 1)[:, None] / steps
        k = np.arange(degree + 1)
        weights = [math.comb(degree, index) for index in k] * t**k * (1 - t) ** (degree - k)
        self.contours[-1] += (weights @ points).tolist()

    def arrays(self) -> list[Floats]:
        return [np.array(contour, float) for contour in self.contours if len(contour) > 2]


def filled(contours: Iterable[Floats], even_odd: bool = False) -> CrossSection:
    arrays = [np.ascontiguousarray(contour, np.float64) for contour in contours]
    return CrossSection.even_odd(arrays) if even_odd else CrossSection.non_zero(arrays)


def tidied(drawing: CrossSection, tolerance: float, thicken: float = 0) -> CrossSection:
    """A drawing in mm with its strokes widened by `thicken`, and with no pinch, crack or hair left in it.

    Growing joins contours that only touch. The shrink and regrowth then drop what is finer than a hair.
    """
    drawing = drawing.simplify(tolerance / 4)
    if thicken:
        drawing = drawing.offset(thicken / 2, JoinType.Round, quality=32).simplify(tolerance / 4)
    for change in (-_HAIR_MM, 3 * _HAIR_MM, -_HAIR_MM):
        drawing = drawing.offset(change, JoinType.Miter, 4.0)
    return drawing.simplify(max(tolerance / 2, _HAIR_MM / 4))


def prism_moments(contours: Sequence[Floats], low: float, high: float) -> Moments:
    """Of the contours extruded from z = low to high, summed over triangles from the origin."""
    a, b = np.concatenate(contours), np.concatenate([following(contour) for contour in contours])
    areas = (a[:, 0] * b[:, 1] - a[:, 1] * b[:, 0]) / 2
    area, first = float(areas.sum()), areas @ (a + b) / 3
    z0, z1, z2 = ((high**power - low**power) / power for power in (1, 2, 3))
    second = np.empty((3, 3))
    second[:2, :2] = z0 * sum((point.T * areas) @ point for point in (a, b, a + b)) / 12
    second[2, :2] = second[:2, 2] = z1 * first
    second[2, 2] = z2 * area
    return Moments(z0 * area, np.array([*(z0 * first), z1 * area]), second)


def engraved(style: str, drawing: CrossSection, depth: float) -> Relief:
    contours = tuple(drawing.to_polygons())
    tool = Mesh.of(drawing.extrude(depth + OVERSHOOT_MM)).moved((0, 0, -depth))
    return Relief(style, contours, depth, tool, prism_moments(contours, -depth, 0))
