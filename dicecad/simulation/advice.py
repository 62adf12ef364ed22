"""What would make a measured die true, or the next print of it."""

import numpy as np

from dicecad.mesh import Floats, as_vector
from dicecad.model.die import ResolvedDie
from dicecad.model.stance import printed_rotation
from dicecad.simulation.measured import (
    SAME,
    Measurement,
    Thickness,
    expected_ratios,
    pair_text,
    readings_of,
    thickness_axes,
)
from dicecad.simulation.resize import all_round
from dicecad.solid.solid import Solid

_ODDLY_OFF = 0.031  # printing and moulding seldom miss by more than 3 %
_RESOLUTION_MM = 0.02  # of usual callipers
_MOST_LEFT = 0.8  # of the errors: a shrinkage that leaves more explains nothing


def _shrink(die: ResolvedDie, axes: Floats, ratios: Floats) -> tuple[Floats, Floats]:
    """The shrinkage (3,) of the files that explains the ratios best, and what it leaves of them."""
    kept, shares = 1 - np.array(die.printed_material.shrink), (axes @ printed_rotation(die).T) ** 2
    if all_round(axes):
        kept *= np.mean(ratios / (shares @ kept))
    kept += np.linalg.lstsq(shares, ratios - shares @ kept, rcond=0.1)[0]
    enlarged = 1 - np.array(die.material.shrink) if die.master.compensate else 1
    return 1 - kept * enlarged, ratios - shares @ kept


def _sanding(pairs: list[Thickness], complete: bool, all_measured: bool) -> str:
    """`complete` says that the readings fix all the proportions that matter."""
    sanded = (f"{p.sand_mm / 2:.2f} mm from each of {pair_text(p.labels)}" for p in pairs if p.sand_mm)
    if amounts := "; ".join(sanded):
        caution = "" if all_measured else " Measure the other faces first."
        return f"To make this die true, sand {amounts}.{caution}"
    if complete:
        return "Its proportions are true, so it needs no sanding."
    return "No measured face needs sanding." + " The others may: measure them too." * (not all_measured)


def _next_print(shrink: Floats, off_mm: float, unexplained_mm: float) -> str:
    if unexplained_mm > _MOST_LEFT * off_mm:
        return "The errors do not follow the printer's axes, so no `material.shrink` would mend them."
    listed = ", ".join(f"{round(100 * share, 2) + 0.0:g}%" for share in shrink)
    keys = f"`material: {{shrink: [{listed}]}}` and `master: {{compensate: true}}`"
    left = f" That leaves errors of up to {unexplained_mm:.2f} mm." * (unexplained_mm > _RESOLUTION_MM)
    return f"For the next print, set {keys}, and remove `measured`.{left}"


def measurement(solid: Solid) -> Measurement | None:
    """None for a die with no readings."""
    if not (readings := readings_of(solid)):
        return None
    die, every = solid.resolved, thickness_axes(solid.resolved)
    axes, designed = np.array([r.axis for r in readings]), np.array([r.designed_mm for r in readings])
    ratios = np.array([r.measured_mm for r in readings]) / designed
    all_measured = bool((np.abs(every @ axes.T).max(axis=1) > SAME).all())
    complete = all_measured and (all_round(axes) or die.form.fair)
    # Sanding only removes, so the thinnest way across the die, measured or not, sets the size of the rest.
    unmeasured = 1 - np.mean(die.printed_material.shrink)
    thinnest = ratios.min() if complete or all_round(axes) else min(ratios.min(), unmeasured)
    pairs = [
        Thickness(r.labels, round(r.measured_mm, 4), round(r.designed_mm, 4), mm * (mm > _RESOLUTION_MM))
        for r, mm in zip(readings, ((ratios - thinnest) * designed).round(3).tolist(), strict=True)
    ]
    shrink, left = _shrink(die, axes, ratios)
    off_mm, unexplained_mm = (round(float(np.abs(part * designed).max()), 3) for part in (ratios - 1, left))
    advice = [f"Every reading is within {_RESOLUTION_MM} mm of the design: there is nothing to mend."]
    if off_mm > _RESOLUTION_MM:
        advice = [_sanding(pairs, complete, all_measured), _next_print(shrink, off_mm, unexplained_mm)]

    warnings = []
    if not all_measured:
        warnings.append(
            f"`measured` covers {len(readings)} of its {len(every)} pairs of faces."
            " The others are taken to be as near to the design as those readings allow."
        )
    if (off := np.abs(ratios / expected_ratios(die, axes) - 1)).max() > _ODDLY_OFF:
        worst = pairs[int(off.argmax())]
        warnings.append(
            f"{worst.measured_mm:g} mm across {pair_text(worst.labels)} is far from the designed"
            f" {worst.designed_mm:.2f} mm. Check the reading, and the die's `size`."
        )
    return Measurement(tuple(pairs), as_vector(shrink, 5), unexplained_mm, tuple(advice), tuple(warnings))
