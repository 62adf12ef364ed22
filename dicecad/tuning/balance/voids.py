"""Centre a solid die with small sealed voids."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil, pi

import numpy as np

from dicecad.layout.design import Cavity
from dicecad.marks.mark import Mark
from dicecad.mesh import Floats, Moments, as_vector, unit
from dicecad.model.die import ResolvedDie
from dicecad.solid.cavities import void_of
from dicecad.tuning.balance.knobs import DECIMALS
from dicecad.tuning.balance.ledger import ledger, offset_of, unevenness

WALL_MM = 1.0  # at the least, between a void and the surface, a mark or another void
MIN_VOID_MM = 0.6  # a slicer closes, and resin fills, a smaller radius
_RADIUS_STEP_MM = 0.05
_NEGLIGIBLE_MM = 1e-4  # an offset along one axis that is not worth a void of its own


@dataclass(frozen=True, eq=False)
class Room:
    """The convex space in which voids keep their wall."""

    normals: Floats
    distances: Floats
    wall_mm: float

    def reach(self, direction: Floats, radius: float) -> float:
        """How far from the origin a void can go along a unit vector; negative if it fits nowhere."""
        spare, towards = self.distances - radius, self.normals @ direction
        return float((spare[towards > 1e-9] / towards[towards > 1e-9]).min()) if spare.min() >= 0 else -1.0

    def keeps_apart(self, cavities: Sequence[Cavity]) -> bool:
        """Whether the last of these keeps a wall from each of the others."""
        *others, last = cavities
        gaps = (np.linalg.norm(np.subtract(last.centre, other.centre)) - other.radius for other in others)
        return all(gap >= last.radius + self.wall_mm for gap in gaps)


def room_in(die: ResolvedDie, marks: Sequence[Mark]) -> Room:
    """Inside the blank's own triangles, and under the floor of each face's marks."""
    blank = die.blank
    floors = np.array(blank.distances)
    for mark in marks:
        if not mark.relief.raised:
            facet = mark.spot.facet
            floors[facet] = min(floors[facet], blank.distances[facet] - mark.relief.depth_mm)
    a, b, c = blank.mesh.vertices[blank.mesh.triangles.T]
    across = np.cross(b - a, c - a)
    sound = np.linalg.norm(across, axis=1) > 1e-9  # a sliver's normal is noise
    normals = unit(across[sound])
    wall = max(WALL_MM, die.material.wall)
    distances = np.append(floors, np.einsum("ij,ij->i", normals, a[sound]))
    return Room(np.vstack([blank.normals, normals]), distances - wall, wall)


def void_at(centre: Floats, radius: float) -> Cavity:
    return Cavity(centre=as_vector(centre, DECIMALS), radius=round(radius, 2), ball=False)


def with_voids(die: ResolvedDie, marks: Sequence[Mark], offset: Floats | None = None) -> ResolvedDie | None:
    """The die with voids that cancel its offset (by default, that of its ledger), if they fit.

    One void may do it, or one along each axis; whichever leaves the inertia more even is taken.
    """
    room, now = room_in(die, marks), ledger(die, marks)
    offset = offset_of(now, die.blank) if offset is None else offset
    along_axes = [part for part in np.diag(offset) if np.linalg.norm(part) > _NEGLIGIBLE_MM]
    plans = []
    for parts in ([offset], sorted(along_axes, key=lambda part: -np.linalg.norm(part)) or [offset]):
        cavities = list(die.cavities)
        for part in parts:
            if (cavity := _void_for(part * now.amount, room, cavities, die.tolerance)) is None:
                break
            cavities.append(cavity)
        else:
            added = (void_of(cavity, die.tolerance).moments for cavity in cavities[len(die.cavities) :])
            plans.append((np.linalg.norm(unevenness(now - sum(added, Moments()), die.blank)), cavities))
    return replace(die, cavities=tuple(min(plans, key=lambda plan: plan[0])[1])) if plans else None


def _void_for(moment: Floats, room: Room, others: list[Cavity], tolerance: float) -> Cavity | None:
    """The smallest void that takes away this first moment (3,)."""
    size, direction = float(np.linalg.norm(moment)), unit(moment)
    least = (size / room.reach(direction, 0) * 3 / 4 / pi) ** (1 / 3) if room.reach(direction, 0) > 0 else 0
    radius = max(MIN_VOID_MM, ceil(least / _RADIUS_STEP_MM) * _RADIUS_STEP_MM)
    while (reach := room.reach(direction, radius)) > 0:
        if 4 / 3 * pi * radius**3 * reach >= size:  # a true sphere, which holds a little more than its mesh
            volume = void_of(void_at(np.zeros(3), radius), tolerance).moments.amount
            cavity = void_at(moment / volume, radius)
            if size / volume <= reach and room.keeps_apart([*others, cavity]):
                return cavity
        radius += max(_RADIUS_STEP_MM, round(radius / 50, 1))
    return None
