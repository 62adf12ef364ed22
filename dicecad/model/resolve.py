"""From a die as it is asked for to the die that will be made, and back."""

from collections.abc import Sequence
from dataclasses import replace
from fractions import Fraction
from typing import Any

from dicecad.errors import InputError
from dicecad.layout.design import Die
from dicecad.layout.versions import with_defaults
from dicecad.model.choose import edges_of, form_of, shape_of
from dicecad.model.die import ResolvedDie, Seat
from dicecad.model.share import seating
from dicecad.shapes.form import Form
from dicecad.shapes.make import make_blank


def resolve(request: Die) -> ResolvedDie:
    """The die with its shape chosen and its labels seated. `balance` and `weights` are left to tuning."""
    die = with_defaults(request)
    form = form_of(die)
    try:
        blank = make_blank(form)
    except InputError as error:
        raise error.at(die.where("edges")) from None
    return ResolvedDie(
        form=form,
        seats=seats_of(die, seating(die, blank)),
        cavities=die.cavities,
        name=die.name,
        version=die.version or 1,
        marks=die.marks,
        set_labels=die.set_labels,
        material=die.material,
        master=die.master,
        colour=die.colour,
        measured=die.measured,
        request=request,
    )


def weights_of(die: Die) -> Sequence[Fraction]:
    return die.weights or [Fraction(1)] * len(die.faces)


def seats_of(die: Die, order: Sequence[int]) -> tuple[Seat, ...]:
    """For these indices into its `faces`. A face that recurs shares out its weight."""
    weights = weights_of(die)
    return tuple(Seat(die.faces[index], index, weights[index] / order.count(index)) for index in order)


def fixed_size(form: Form) -> Form:
    """The form with its usual size and edge radius written out, so that they stay when its faces move."""
    return replace(form, size=form.size_mm, edge_radius=make_blank(form).radius_mm or form.edge_radius)


def as_layout(die: ResolvedDie) -> Die:
    """Plain keys that resolve to this die with nothing left to solve. The request's own stay if they can."""
    request, untuned = die.request, resolve(die.request)
    keys: dict[str, Any] = {"cavities": die.cavities}
    listed = {seat.index: seat.face for seat in die.seats}
    as_listed = [(seat.index, listed.get(seat.index)) for seat in untuned.seats]
    if die.form == untuned.form and as_listed == [(seat.index, seat.face) for seat in die.seats]:
        return solved(request, faces=tuple(listed[index] for index in sorted(listed)), **keys)
    form = fixed_size(die.form)
    weights = tuple(seat.weight for seat in die.seats)
    return solved(
        request,
        shape=shape_of(form),
        size=None if form.lengths or form.planes else form.size,
        edges=edges_of(form),
        faces=tuple(face.model_copy(update={"side": None}) for face in die.faces),
        arrangement="as-listed",
        rearrange=False,
        weights=weights if request.weights or len(set(weights)) > 1 else None,
        **keys,
    )


def solved(request: Die, **keys: Any) -> Die:
    """The request with these keys, which are known to be valid, in place of its goals."""
    goals = {"balance": "none", "weighting": "none" if keys.get("weights", request.weights) else "auto"}
    return request.model_copy(update=keys | goals)
