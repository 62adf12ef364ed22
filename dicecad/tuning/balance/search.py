"""Centre a die that can only be weighed whole: by the layer model, or by a slicer.

Its offset moves in steps, as a mark gains a layer or a skin, and with sparse infill a deeper mark or a
void makes its side heavier. So no slope is assumed: each axis is probed, bracketed and narrowed.
"""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from dicecad.marks.mark import Mark
from dicecad.mesh import Floats, unit
from dicecad.model.die import ResolvedDie
from dicecad.tuning.balance.knobs import Knobs
from dicecad.tuning.balance.voids import MIN_VOID_MM, room_in, void_at, with_voids

CLOSE_MM = 0.015  # the phase of the infill pattern alone moves the centre by about as much
_TRIALS = 8
_PROBE, _LEAST_STEP, _LONGEST_STEP = 0.4, 0.15, 1.0  # in shares of the way to a limit
_VOID_RADII = (0.08, 0.13, 0.2)  # times the die's size

Measure = Callable[[ResolvedDie], Floats]  # a die's offset (3,) in mm


class Trial(NamedTuple):
    die: ResolvedDie
    offset_mm: Floats

    @property
    def miss_mm(self) -> float:
        return float(np.linalg.norm(self.offset_mm))


def nearest(trials: list[Trial]) -> Trial:
    return min(trials, key=lambda trial: trial.miss_mm)


def search_marks(knobs: Knobs, start: Floats, measure: Measure) -> Trial:
    """From these settings, turn the marks up on one side of the die and down on the other."""
    low, high = knobs.bounds
    sides = np.array(
        [
            sum(mark.spot.frame.origin for mark in knobs.marks if mark.place == knob.place)
            for knob in knobs.all
        ]
    )
    sides = sides / max(float(np.linalg.norm(sides, axis=1).max()), 1e-9)

    sides *= np.array([[knob.kind in ("depth", "size")] for knob in knobs.all])

    def tilted(tilt: Floats) -> ResolvedDie:
        share = np.clip(sides @ tilt, -1, 1)
        settings = start + share * np.where(share > 0, high - start, start - low)
        return knobs.turned(settings) if settings.any() else knobs.die  # which is already weighed

    return _search(tilted, measure)


def search_voids(base: Trial, marks: Sequence[Mark], measure: Measure) -> Trial | None:
    """Add a void to a die. None if there is no room for one."""
    die, offset_mm = base
    trials: list[Trial] = []
    if not die.material.is_sparse:  # the ledger is nearly right, so aim it off by what it misses
        while len(trials) < _TRIALS and not (trials and nearest(trials).miss_mm < CLOSE_MM / 3):
            if (hollow := with_voids(die, marks, offset_mm)) is None:
                break
            trials.append(Trial(hollow, measure(hollow)))
            offset_mm = offset_mm + trials[-1].offset_mm
        return nearest(trials) if trials else None

    room = room_in(die, marks)
    for radius in (max(MIN_VOID_MM, round(share * die.form.size_mm, 1)) for share in _VOID_RADII):

        def placed(tilt: Floats, radius: float = radius) -> ResolvedDie:
            centre = tilt * die.form.size_mm / 4
            if length := float(np.linalg.norm(centre)):
                centre = centre * min(1, room.reach(unit(centre), radius) / length)
            cavities = (*die.cavities, void_at(centre, radius))
            return replace(die, cavities=cavities) if room.keeps_apart(cavities) else die

        if room.reach(unit(offset_mm), radius) <= 0 or (trials and nearest(trials).miss_mm < CLOSE_MM):
            break
        trials.append(_search(placed, measure))
    return nearest(trials) if trials else None


def _search(vary: Callable[[Floats], ResolvedDie], measure: Measure) -> Trial:
    """The best of a few dice. Each axis of the tilt (3,) must act mostly on that axis of the offset."""
    tilts: list[Floats] = []
    trials: list[Trial] = []
    tilt: Floats = np.zeros(3)
    while len(trials) < _TRIALS:
        die = vary(tilt)
        if any(die == trial.die for trial in trials):
            break  # at a limit
        tilts.append(tilt)
        trials.append(Trial(die, measure(die)))
        if trials[-1].miss_mm < CLOSE_MM:
            break
        offsets = np.array([trial.offset_mm for trial in trials])
        tilt = np.array([_next(*history) for history in zip(np.array(tilts).T, offsets.T, strict=True)])
    return nearest(trials)


def _next(tilts: Floats, offsets: Floats) -> float:
    """What to try on one axis, after these tilts gave these offsets."""
    best = int(np.abs(offsets).argmin())
    tilt, offset = float(tilts[best]), float(offsets[best])
    if abs(offset) < CLOSE_MM / 2:
        return tilt
    across = np.flatnonzero((offsets * offset < 0) & (tilts != tilt))
    if len(across):
        far = across[np.abs(tilts[across] - tilt).argmin()]
        same = np.flatnonzero((offsets * offset > 0) & ((tilts - tilt) * (tilts - tilts[far]) <= 0))
        near = same[np.abs(tilts[same] - tilts[far]).argmin()]
        share = np.clip(offsets[near] / (offsets[near] - offsets[far]), 0.1, 0.9)
        return float(tilts[near] + share * (tilts[far] - tilts[near]))
    if not np.ptp(tilts):
        return tilt - float(np.sign(offset)) * _PROBE
    slope = float((tilts - tilts.mean()) @ offsets / (len(tilts) * tilts.var())) or 1e-9
    edge = int(tilts.argmin() if offset * slope > 0 else tilts.argmax())
    step = np.clip(abs(offsets[edge] / slope), _LEAST_STEP, _LONGEST_STEP)
    return float(tilts[edge] - np.sign(offset * slope) * step)
