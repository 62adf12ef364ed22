"""A real die from its calliper readings."""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dicecad.errors import InputError, suggest
from dicecad.mass.properties import Mass, mass_of
from dicecad.mesh import Floats, Vector
from dicecad.model.die import ResolvedDie
from dicecad.model.stance import printed_rotation, shrink_matrix
from dicecad.simulation.body import Body, body_of
from dicecad.simulation.hull import hull_of
from dicecad.simulation.resize import outline_change, resized, stretched_gyration, thicknesses
from dicecad.simulation.verdict import quoted
from dicecad.solid.solid import Solid

MOST_OFF = 0.1  # of the designed thickness: a reading further off is a slip, or another die
_MOST_APART_MM = 0.2  # two readings of one thickness, by the same hand
_LEAST_CORE = 0.7  # of its thickness
SAME = 1 - 1e-6  # a cosine
_UNITS = {"inches": 25.4, "centimetres": 10.0}


@dataclass(frozen=True)
class Thickness:
    """Across two opposite faces. Sanding `sand_mm` off, half from each, restores the die's proportions."""

    labels: tuple[str, str]
    measured_mm: float
    designed_mm: float
    sand_mm: float


@dataclass(frozen=True)
class Measurement:
    """A die's readings against its design.

    `shrink` is the `material.shrink` that best explains them, and `unexplained_mm` the most that it leaves.
    """

    thicknesses: tuple[Thickness, ...]
    shrink: Vector
    unexplained_mm: float
    advice: tuple[str, ...]
    warnings: tuple[str, ...]


class Reading(NamedTuple):
    axis: Floats  # the normal of the face that was named
    labels: tuple[str, str]
    measured_mm: float
    designed_mm: float


def thickness_axes(die: ResolvedDie) -> Floats:
    """A normal (k, 3) for each pair of parallel faces that the die can lie on."""
    downs = die.blank.downs
    paired = (-downs @ die.blank.normals.T).max(axis=1) > SAME
    repeated = np.tril(np.abs(downs @ downs.T) > SAME, -1).any(axis=1)
    return np.asarray(downs[paired & ~repeated])


def _top(die: ResolvedDie, key: str) -> Floats:
    """The normal of the face that a key names: by its label, or on a box by its side."""
    where, sides = die.where("measured", key), dict[str, Floats]()
    if die.form.traits.box:
        sides = {sign + "xyz"[n]: np.eye(3)[n] * int(sign + "1") for n in range(3) for sign in ("+", "-", "")}
    labels, folded = [place.face.label for place in die.places], key.strip().casefold()
    places = [place for place in die.places if place.face.label == key]
    places = places or [place for place in die.places if place.face.label.strip().casefold() == folded]
    if not places and folded in sides:
        return sides[folded]
    if not places:
        hint = suggest(key, list(dict.fromkeys(labels)))
        raise InputError(f'`measured` names "{key[:40]}", but no face has that label.', hint, where)
    downs = np.array([place.down for place in places])
    if (-downs @ die.blank.normals.T).max() < SAME:
        remedy = "Leave it out. If the print is too low or too narrow, say so with `material.shrink`."
        raise InputError(f"{quoted(key)} has no face opposite it to measure to.", remedy, where)
    if np.abs(downs @ downs[0]).min() < SAME:
        remedy = "Name the side instead: x, y or z." if sides else "Name the face opposite, or leave it out."
        what = f"{quoted(key)} is on {len(places)} faces, so it is not clear which was measured."
        raise InputError(what, remedy, where)
    return np.asarray(-downs[0])


def _read_when(die: ResolvedDie, down: Floats) -> str:
    return next((place.face.label for place in die.places if place.down @ down > SAME), "")


def expected_ratios(die: ResolvedDie, axes: Floats) -> Floats:
    """The share of each thickness that `material.shrink` says a print keeps."""
    return np.asarray(1 - (axes @ printed_rotation(die).T) ** 2 @ die.printed_material.shrink)


def _check_size(die: ResolvedDie, key: str, reading: Reading) -> None:
    measured, designed = reading.measured_mm, reading.designed_mm
    expected = designed * float(expected_ratios(die, reading.axis))
    if min(abs(measured / designed - 1), abs(measured / expected - 1)) <= MOST_OFF:
        return
    remedy = (
        "Measure from that face to the one opposite. If the reading is right, give this die's own `size`."
    )
    for name, mm in _UNITS.items():
        if abs(measured * mm / designed - 1) <= MOST_OFF:
            remedy = f"If that is in {name}, write it in millimetres: {measured * mm:.2f}."
    what = f"{measured:g} mm across {quoted(key)} is more than {MOST_OFF:.0%} from the designed"
    raise InputError(f"{what} {designed:.2f} mm.", remedy, die.where("measured", key))


def readings_of(solid: Solid) -> list[Reading]:
    """One for each pair of faces. A pair that was measured from both sides gets the mean."""
    die, pairs = solid.resolved, list[list[Reading]]()
    for key, measured_mm in die.measured.items():
        axis = _top(die, key)
        labels = _read_when(die, -axis), _read_when(die, axis)
        reading = Reading(axis, labels, measured_mm, float(np.ptp(solid.body.vertices @ axis)))
        _check_size(die, key, reading)
        same = next((pair for pair in pairs if abs(pair[0].axis @ axis) > SAME), None)
        if same is None:
            pairs.append([reading])
        elif abs(same[0].measured_mm - measured_mm) <= _MOST_APART_MM + 1e-9:
            same.append(reading)
        else:
            raise InputError(
                f"{pair_text(same[0].labels)} are opposite each other, so they have one thickness, but the"
                f" readings are {same[0].measured_mm:g} and {measured_mm:g} mm.",
                "Measure again. If they are not opposite on your die, list its `faces` as they lie, with"
                " `arrangement: as-listed`.",
                die.where("measured", key),
            )
    return [pair[0]._replace(measured_mm=float(np.mean([r.measured_mm for r in pair]))) for pair in pairs]


def pair_text(labels: tuple[str, str]) -> str:
    return " and ".join(map(quoted, labels))


def measured_body(solid: Solid, mass: Mass | None = None) -> tuple[Body, Mass]:
    """The body to throw and its mass, resized to the die's `measured` readings if it has any."""
    mass = mass or mass_of(solid)
    body = body_of(solid, mass)
    if not (readings := readings_of(solid)):
        return body, mass
    axes, across = np.array([r.axis for r in readings]), np.array([r.measured_mm for r in readings])
    if (across - 2 * body.radius_mm < _LEAST_CORE * (thicknesses(body, axes) - 2 * body.radius_mm)).any():
        outline = hull_of(solid.blank.mesh.vertices)  # nearly a ball: its core cannot give up so much
        body = replace(body, core=outline, radius_mm=0.0, stretch=shrink_matrix(solid.resolved))
    change = outline_change(body, axes, across)
    grown = float(np.linalg.det(change))
    inertia = stretched_gyration(mass.inertia_g_mm2, change) * grown
    mass = Mass(mass.volume_mm3 * grown, mass.mass_g * grown, change @ mass.centre_mm, inertia)
    return resized(body, axes, across), mass
