"""The form of a `hull`: its planes at their size, with those that it can rest on first."""

import math
from dataclasses import replace
from functools import lru_cache
from pathlib import Path

import numpy as np

from dicecad.errors import InputError
from dicecad.files import change_stamp
from dicecad.mesh import Floats, unit
from dicecad.meshfile import read_points
from dicecad.shapes import facets
from dicecad.shapes.catalogue import MAX_LABELS, MAX_SIZE_MM, MIN_SIZE_MM
from dicecad.shapes.edges import EDGE_STYLES, usual_radius
from dicecad.shapes.form import Form, Points
from dicecad.shapes.make import edges_of, softening, true_to_size
from dicecad.shapes.polyhedron import Polyhedron

# Of a face's height. With less footing than this, a die tips off it for a rise of under a 5,000th.
LEAST_FOOTING = 0.02
_ALIKE = math.cos(math.radians(20))  # two rests nearer than this are hard to tell apart
_ROUGH_MM = 0.05  # a tolerance that is fine enough to find the centre of mass


def hull_form(form: Form, source: Points | str | None, labels: int | None) -> Form:
    """`form` with the planes and the stable faces of these points, this mesh file, or its own planes.

    Bevels and near twins are closed over while there are more stable faces than `labels`.
    """
    stamp = change_stamp(Path(source)) if isinstance(source, str) else None
    return _hull_form(form, source, stamp, labels or 0)


@lru_cache(maxsize=8)
def _wrapped(source: Points | str, _stamp: object) -> tuple[Polyhedron, bool]:
    return facets.wrapped(read_points(Path(source)) if isinstance(source, str) else np.array(source))


@lru_cache(maxsize=32)
def _hull_form(form: Form, source: Points | str | None, stamp: object, labels: int) -> Form:
    whole = _of_planes(form) if source is None else _tidied(*_wrapped(source, stamp), labels)
    steadiest = whole.normals[whole.distances.round(6).argmin()]
    height = float(np.ptp(whole.corners @ steadiest))
    if form.size:
        whole = whole.scaled(form.size / height)
    elif not MIN_SIZE_MM <= height <= MAX_SIZE_MM:
        wrong = "small" if height < MIN_SIZE_MM else "large"
        raise InputError(
            f"it is too {wrong} for a die: {height:.3g} mm high as it lies.",
            f"Its lengths are taken as mm. Add `size`, from {MIN_SIZE_MM} to {MAX_SIZE_MM}, to scale it.",
        )
    usual = usual_radius(form.edge_style, whole)
    # Rounding narrows every face, so the usual radius gives way if the labels need all that there are.
    for radius in [usual, round(usual / 3, 2), 0.0] if form.edge_radius is None else [form.edge_radius]:
        sized, footing = _with_edges(whole, form, radius, steadiest)
        stable = footing > (LEAST_FOOTING if (footing > LEAST_FOOTING).sum() >= labels else 1e-6)
        if stable.sum() >= labels:
            break
    _require_count(int(stable.sum()), labels, bool(form.edge_radius) and form.edge_style != "sharp")
    order = np.argsort(~stable, kind="stable")
    feet = (sized.normals * sized.distances[:, None])[order]
    if source is None and not form.size:
        feet = np.array(form.planes)[order]  # to the last digit
    planes = tuple((x, y, z) for x, y, z in feet.tolist())
    return replace(
        form, faces=int(stable.sum()), planes=planes, size=form.size or round(height, 2), edge_radius=radius
    )


def _of_planes(form: Form) -> Polyhedron:
    feet = np.array(form.planes)
    distances = np.linalg.norm(feet, axis=1)
    if not distances.all() or not facets.encloses(unit(feet)):
        raise InputError(
            "its planes are open: they do not enclose the origin.", "Add planes on the open side."
        )
    if len(feet) > len(np.unique(unit(feet).round(4), axis=0)):
        raise InputError("two of its planes face the same way.", "Remove the outer one.")
    return Polyhedron(unit(feet), distances)


def _tidied(whole: Polyhedron, simplified: bool, labels: int) -> Polyhedron:
    """Without the faces that it should not rest on, and in order of their distance from the centre."""
    while True:
        stable = whole.footing(np.zeros(3), whole.distances.min() / 8) > LEAST_FOOTING * whole.distances
        twins = (whole.normals @ whole.normals[stable].T > _ALIKE).sum(axis=1) > 1
        twins &= len(stable) <= facets.MOST_EXACT or simplified  # those of a d120 are meant
        slight = facets.slight(whole)
        unwanted = (slight & ~stable & simplified) | ((slight | twins) & stable & (stable.sum() > labels))
        if (fewer := facets.without_smallest(whole, unwanted)) is None:
            order = np.argsort(whole.distances.round(6), kind="stable")
            return Polyhedron(whole.normals[order], whole.distances[order])
        whole = fewer


def _with_edges(whole: Polyhedron, form: Form, radius: float, upward: Floats) -> tuple[Polyhedron, Floats]:
    """The polyhedron that is true to size with such edges, and each face's footing over its height."""
    style, radius = edges_of(form, radius)
    if form.size:
        whole = true_to_size(whole, style, radius, form.tolerance, form.size, upward)
    job = softening(whole, style, radius, _ROUGH_MM)
    centre = EDGE_STYLES[style](job).moments.centre
    footing = whole.footing(centre, 0 if style == "ball" else radius)
    if style == "ball":  # it leaves a disc of each face, or nothing
        aside = np.linalg.norm(np.cross(whole.normals, centre), axis=1)
        footing = np.minimum(footing, np.sqrt(np.maximum(job.reach**2 - whole.distances**2, 0)) - aside)
    return whole, footing / (whole.distances - whole.normals @ centre)


def _require_count(count: int, labels: int, rounded: bool) -> None:
    if count > MAX_LABELS:
        raise InputError(f"it can rest on {count} faces; the limit is {MAX_LABELS}.", "Give fewer planes.")
    if count < max(labels, 1):
        remedy = f"List at most {count}, as `faces: 1..{count}`, or give a shape with more stable faces."
        raise InputError(
            f"it lists {labels} labels, but has only {count} stable faces to rest on.",
            remedy + " A smaller edges.radius may leave more." * rounded,
        )
