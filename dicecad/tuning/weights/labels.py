"""Weights by repeating labels on a fair shape, which is exact on any table."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from dicecad.errors import CheckError
from dicecad.layout.shape import Shape
from dicecad.mesh import Floats
from dicecad.model.choose import digits_in
from dicecad.model.die import ResolvedDie
from dicecad.model.resolve import seats_of, weights_of
from dicecad.model.share import apportioned
from dicecad.shapes.catalogue import MAX_LABELS, fair_shape
from dicecad.shapes.form import Form
from dicecad.shapes.make import make_blank

TOLERANCE = 0.005  # on every outcome's chance
_AS_TYPED = 0.0005  # 0.167 stands for 1/6, but 0.2439 does not stand for 1/4


def targets_of(die: ResolvedDie) -> Floats:
    """The chance that is wanted for each face as listed."""
    weights = weights_of(die.request)
    total = sum(weights)
    return np.array([float(weight / total) for weight in weights])


def _miss(targets: Floats, seats: int) -> float:
    counts = apportioned(targets, seats)
    return float(np.abs(counts / seats - targets).max()) if counts.sum() == seats else 1.0


def _fitting(targets: Floats, choices: Sequence[int]) -> int | None:
    """The fewest seats that give the targets exactly, or else to the digits that people type."""
    misses = [(seats, _miss(targets, seats)) for seats in choices]
    close = [seats for limit in (1e-12, _AS_TYPED) for seats, miss in misses if miss <= limit]
    return close[0] if close else None


def names_shape(die: ResolvedDie) -> bool:
    return die.request.shape != Shape()


def form_for(die: ResolvedDie, labels: int) -> Form:
    """The shape that the layout names, or else the fair one for so many labels."""
    shape, faces = fair_shape(labels)
    return die.form if names_shape(die) else replace(die.form, shape=shape, faces=faces)


def in_pairs(form: Form) -> tuple[list[int], bool]:
    """The faces of a blank with each followed by the most nearly opposite, and whether all have one."""
    facing = make_blank(form).downs @ make_blank(form).downs.T
    order = dict.fromkeys(place for pair in enumerate(facing.argmin(axis=1).tolist()) for place in pair)
    return list(order), bool(facing.min(axis=1).max() < -1 + 1e-9)


def seated(die: ResolvedDie, form: Form, queue: Sequence[int]) -> ResolvedDie:
    """The die on this form, with the faces that `queue` lists, each two in turn opposite each other."""
    form = replace(form, digits=digits_in([die.request.faces[index] for index in queue], die.version))
    return in_order(die, form, [int(queue[turn]) for turn in np.argsort(in_pairs(form)[0])])


def in_order(die: ResolvedDie, form: Form, order: Sequence[int]) -> ResolvedDie:
    """The die on this form, with these of its listed faces in the `as-listed` order."""
    return replace(die, form=form, seats=seats_of(die.request, order))


def _repeated(die: ResolvedDie, form: Form, seats: int) -> ResolvedDie:
    """Like labels go opposite each other as far as they can, so that their marks balance."""
    counts = apportioned(targets_of(die), seats) * (form.faces // seats)
    return seated(
        die, form, [*np.repeat(np.arange(len(counts)), counts // 2 * 2), *np.flatnonzero(counts % 2)]
    )


def on_own_shape(die: ResolvedDie) -> ResolvedDie | None:
    """The die with its labels repeated, if its own shape is fair and has the faces for that."""
    exact = die.form.fair and _miss(targets_of(die), die.form.faces) < 1e-12
    return _repeated(die, die.form, die.form.faces) if exact else None


def relabelled(die: ResolvedDie) -> ResolvedDie:
    """The die with its labels repeated on the shape that it names, or on the smallest that will do."""
    targets = targets_of(die)
    choices = [die.form.faces] if names_shape(die) else range(2, MAX_LABELS + 1)
    if not die.form.fair:
        what = "repeated labels need a shape that is fair by symmetry, and this one is not."
        raise CheckError(what, "Remove `shape`, or use `weighting: shape`.", die.where("shape"))
    if seats := _fitting(targets, choices):
        return _repeated(die, form_for(die, seats), seats)
    seats = min(choices, key=lambda count: _miss(targets, count))
    nearest = ", ".join(f"{count}/{seats}" for count in apportioned(targets, seats))
    shape = f"the {seats} faces of its shape" if names_shape(die) else f"up to {MAX_LABELS} faces"
    raise CheckError(
        f"the weights are not whole shares of {shape}. The nearest chances are {nearest}.",
        suggest_repeats(die) or "Use those as the weights, or `weighting: auto` to shape the die.",
        die.where("weights"),
    )


def suggest_repeats(die: ResolvedDie) -> str | None:
    """A sentence on how repeated labels would give the weights, if they are simple fractions."""
    seats = _fitting(targets_of(die), range(2, MAX_LABELS + 1))
    if seats is None:
        return None
    keys = "`weighting: labels`" + (" and no `shape`" if names_shape(die) else "")
    return f"Labels repeated on a fair d{seats} give these weights on any table: use {keys}."
