"""A point within every mark, at which the check can see whether the file has it."""

from collections.abc import Iterable

import numpy as np

from dicecad.marks.mark import Mark
from dicecad.mesh import Floats, corner_rows, cross, shell_numbers

_SMALLEST_MM2 = 0.01  # a smaller speck may be tidied away
_OFF_CENTRE = np.array([0.2917, 0.3271, 0.3812])  # so that no symmetry puts a point under an edge


def probes(marks: Iterable[Mark]) -> Floats:
    """Points (n, 3) of the die: one in each pip and each separate stroke, halfway to its floor or its top."""
    return np.concatenate([np.empty((0, 3)), *map(_within, marks)])


def _within(mark: Mark) -> Floats:
    relief, matrix = mark.relief, mark.spot.frame.matrix
    tool, away = relief.tool, 1 if relief.raised else -1
    a, b, c = corner_rows(tool.vertices, tool.triangles)
    areas = np.maximum(away * cross(b - a, c - a)[2] / 2, 0) * (away * (a[2] + b[2] + c[2]) > 0)
    strokes = shell_numbers(tool.triangles)
    order = np.argsort(-areas)
    names, firsts = np.unique(strokes[order], return_index=True)
    largest = order[firsts][np.bincount(strokes, areas)[names] > _SMALLEST_MM2]
    points = _OFF_CENTRE @ tool.vertices[tool.triangles[largest]] * (1, 1, 0.5)
    points = (points[:, None] + relief.repeats).reshape(-1, 3)
    return np.asarray(points @ matrix[:, :3].T + matrix[:, 3])
