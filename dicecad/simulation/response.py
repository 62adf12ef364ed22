"""How much one small change to a body moves the chance of each of its rests.

The change is made large enough to stand clear of the noise, one way and then the other, and the
difference is scaled back. A few thousand throws then give it to about a tenth.
"""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.spatial import KDTree

from dicecad.mesh import Floats
from dicecad.simulation.body import Body
from dicecad.simulation.experiment import inertia_change, main_rests
from dicecad.simulation.surfaces import Surface

_MOST_GENTLE = 0.12  # the share by which the enlarged change may move a gentle chance
_MOST_INERTIA = 0.15
_NOTHING = 1e-5  # of the most that may be thrown
_FAINT = 0.01  # a change in a log chance, or a share of the inertia, that is too small to fit
_PROBE = 0.1  # of the change: small enough to leave the rests as they were


class Change(NamedTuple):
    """`applied` gives the body with some multiple of the change. Up to 1 / `bulk` times leave it sound."""

    applied: Callable[[float], Body]
    bulk: float


@dataclass(frozen=True, eq=False)
class Responses:
    """Of a body whose rests have these `chances` (k,). With no `throws`, they are the gentle ones."""

    body: Body
    chances: Floats
    throws: int  # each way
    seed: int
    surface: Surface

    def matching(self, other: Body) -> Floats:
        """The matrix that takes the rests of a slightly different body to this one's."""
        own = self.body.rests.owner[KDTree(self.body.hull.normals).query(other.rests.down)[1]]
        return np.asarray(np.arange(len(self.body.rests))[:, None] == own, dtype=float)

    def _log_gentle(self, other: Body) -> Floats:
        return np.log(self.matching(other) @ other.gentle + 1e-9)

    def _log_thrown(self, other: Body, leg: int) -> Floats:
        from dicecad.simulation.throws import throw

        counts = throw(other, self.throws, seed=(self.seed, leg, 2), surface=self.surface).counts
        return np.log(self.matching(other) @ counts + 0.5)

    def _smoothed(self, logs: Floats, gentle: Floats, gyration: Floats) -> Floats:
        """As a multiple of the gentle response, plus one of the change in inertia about each `down`.

        The rests then share two numbers, and so most of their noise cancels.
        """
        down, weights = self.body.rests.down, np.sqrt(self.chances)
        terms = np.column_stack([np.ones(len(down)), gentle, np.einsum("ki,ij,kj->k", down, gyration, down)])
        return np.asarray(terms @ np.linalg.lstsq(terms * weights[:, None], logs * weights, rcond=_FAINT)[0])

    def to(self, change: Change) -> Floats:
        """The change (k,) in each chance."""
        probe = _PROBE / max(change.bulk, 1)
        start, nudged = change.applied(0), change.applied(probe)
        gentle = (self._log_gentle(nudged) - self._log_gentle(start)) / probe
        gentle[np.setdiff1d(np.arange(len(gentle)), main_rests(self.body))] = 0
        inertia = inertia_change(nudged, start) / probe
        size = max(np.abs(gentle).max() / _MOST_GENTLE, inertia / _MOST_INERTIA, change.bulk)
        logs = gentle
        if self.throws and size > _NOTHING:
            more, less = change.applied(1 / size), change.applied(-1 / size)
            gyration = (more.gyration_mm2 - less.gyration_mm2) / np.trace(start.gyration_mm2) * 3
            logs = self._log_thrown(more, 0) - self._log_thrown(less, 1)
            logs = self._smoothed(logs, gentle / size, gyration) * size / 2
        moved = self.chances * np.exp(logs - logs.max())
        return np.asarray(moved / moved.sum() - self.chances)
