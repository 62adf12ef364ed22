"""From the faces of a layout to the numbers that the odds are worked out on."""

from collections.abc import Sequence
from fractions import Fraction

from dicecad.errors import InputError
from dicecad.layout.design import Die
from dicecad.layout.face import Face
from dicecad.odds.roll import Roll, Value, roll


def face_value(face: Face) -> Fraction | None:
    """What a face counts for. A blank one counts for 0; a word or symbol needs a `value`."""
    number = face.number
    return Fraction(0) if number is None and not face.label.strip() else number


def face_values(die: Die) -> list[Fraction]:
    """What each face counts for, in the order listed. A face with no number is an InputError."""
    values = []
    for face in die.faces:
        value = face_value(face)
        if value is None:
            raise InputError(
                f'face "{face.label}" of die "{die.name}" has no number.',
                "Give it a `value`, as in {text: skull, value: 1}.",
                die.origin.where("faces"),
            )
        values.append(value)
    return values


def roll_of(die: Die) -> Roll:
    return roll(face_values(die), die.weights)


def label_chances(die: Die, weights: Sequence[Value] | None) -> dict[str, Fraction]:
    """The chance of each label, which is all that can be said of a die with words or symbols."""
    totals: dict[str, Value] = {}
    for face, weight in zip(die.faces, weights or [1] * len(die.faces), strict=True):
        totals[face.label] = totals.get(face.label, 0) + weight
    whole = sum(totals.values())
    return {label: Fraction(total, whole) for label, total in totals.items()}
