"""What a maker is told about a die that was balanced."""

from math import hypot
from pathlib import Path

from dicecad.model.die import ResolvedDie
from dicecad.tuning.balance.solve import Balanced


def balance_note(balanced: Balanced, before: ResolvedDie, modelled: bool = True) -> str:
    was, now = (f"{1000 * hypot(*offset):.1f} µm" for offset in (balanced.before_mm, balanced.after_mm))
    material = balanced.die.material
    made = f"solid {material.name}" if material.is_metal else "solid plastic"
    if material.is_sparse:
        slicing = material.slicing
        made = f"{slicing.fill_density:.0%} {slicing.fill_pattern} infill"
        made += "" if material.is_generic else f" and the profile {Path(material.profile or '').name}"
    elif material.infill is None and not (material.is_resin or material.is_metal):
        made += "; for a filament print with sparse infill, give material.infill"
    holds = f"That is for {made}." if modelled else "That is in PrusaSlicer's G-code."
    if not balanced.changed:
        return f"Left as it is, {was} off centre. {holds}"
    means = []
    if "marks" in balanced.changed:
        depths = [part.depth for face in balanced.die.faces for part in face.shown if part.depth]
        radii = [2 * face.radius for face in balanced.die.faces if face.radius]
        wide = f" and {min(radii):.2f} to {max(radii):.2f} mm wide" if radii else ""
        means.append(f"marks {min(depths):.2f} to {max(depths):.2f} mm deep{wide}")
        if {face.offset for face in balanced.die.faces} != {face.offset for face in before.faces}:
            means.append("moving them slightly on their faces")
    if voids := balanced.die.cavities[len(before.cavities) :]:
        widths = ", ".join(f"{2 * void.radius:g}" for void in voids)
        means.append(f"{'a sealed void' if len(voids) == 1 else 'sealed voids'} {widths} mm across")
    return f"Balanced from {was} to {now} off centre, by {' and '.join(means)}. {holds}"


def balance_warnings(balanced: Balanced, modelled: bool) -> tuple[str, ...]:
    material, found = balanced.die.material, []
    if "cavity" in balanced.changed and material.is_resin:
        found.append(
            "its sealed voids would trap liquid resin, which undoes the balance and can split the die."
            " Print it from filament, or leave it unbalanced."
        )
    elif "cavity" in balanced.changed and modelled and not material.is_sparse:
        found.append(
            "it is balanced by sealed voids: print it solid, and not in resin, which they would trap."
        )
    if material.is_sparse and material.profile in ("prusa", "bambu") and material.pattern is None:
        found.append(
            "set the slicer's infill pattern to gyroid: the stock grid would put it up to 0.1 mm off centre."
        )
    if modelled and material.is_sparse:
        # The model spreads infill evenly, as a gyroid nearly does.
        out = 0.15 if material.slicing.fill_pattern != "gyroid" else 0.1 if material.is_generic else 0.06
        found.append(
            f"it is balanced for a model of PrusaSlicer's infill, which can be {out} mm out."
            " `dicecad tune --slice` balances on the G-code itself."
        )
    return tuple(found)
