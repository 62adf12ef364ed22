"""Warnings and notes on marks that can be made, one for each cause on a die."""

import math
from collections.abc import Iterable, Iterator, Sequence

from dicecad.errors import Problem
from dicecad.layout.part import file_as_text
from dicecad.marks.colours import colours_of
from dicecad.marks.inks import FINEST_MM
from dicecad.marks.mark import MIN_HEIGHT_MM, Flaw, Mark
from dicecad.model.die import ResolvedDie

_NAMED = 12  # faces, in one message


def mark_warnings(die: ResolvedDie, marks: Sequence[Mark]) -> Iterator[Problem]:
    """What no printer could make, and what would be misread."""
    for mark in marks:
        yield from mark.relief.warnings
    for what, remedy in _warnings(die, marks):
        yield Problem(what, remedy, die.where("marks"))


def _warnings(die: ResolvedDie, marks: Sequence[Mark]) -> Iterator[tuple[str, str]]:
    def flawed(flaw: Flaw) -> list[Mark]:
        return [mark for mark in marks if flaw in mark.relief.flaws]

    def on(these: list[Mark], what: str) -> str:
        return f"{faces_named(die, these)}: {what}"

    specks = [mark for mark in marks if (mark.relief.height_mm or math.inf) < _least_height(mark) - 1e-9]
    if specks:
        least = min(mark.relief.height_mm or 0 for mark in specks)
        yield on(specks, f"marks {least:.2g} mm tall are too small to print."), _enlarge(die, specks)
    if fine := [mark for mark in flawed("hairlines") if mark not in specks]:
        what = (
            f"{faces_named(die, fine)}: some grooves are under {FINEST_MM} mm wide, too fine for any printer."
        )
        yield what, "Add a `thicken` of 0.4 or more, for the face or under `marks`."
    border = die.marks.border
    if border and border.width < FINEST_MM:
        what = f"a border {border.width:g} mm wide is too fine for any printer."
        yield what, "Raise marks.border.width to 0.5 for resin, or 0.8 for filament."
    if shallow := [mark for mark in marks if mark.relief.depth_mm < FINEST_MM]:
        least = min(mark.relief.depth_mm for mark in shallow)
        yield (
            on(shallow, f"marks {least:g} mm deep would hardly show."),
            "Raise the depth to 0.4.",
        )
    if blobs := flawed("filled in"):
        most = math.floor(20 * min(mark.relief.most_thickening for mark in blobs)) / 20
        yield on(blobs, "thickening fills in the holes."), f"Lower `thicken` to {most:g}."
    if lost := flawed("lost to draft"):
        what = on(lost, "strokes too narrow to have a floor at this draft are left out.")
        yield what, "Lower marks.draft or the depth, or add a `thicken`."
    for mark in marks:
        if slip := file_as_text(mark.relief.text):
            yield slip[0].replace("would be", "is"), slip[1]
    if alike := flawed("no cue"):
        what = on(alike, "upside down these read as each other, and version 1 gives them no cue.")
        yield what, "Set `version: 2` to give them one, or `marks: {underline: none}` to keep them so."


def _least_height(mark: Mark) -> float:
    """A badge is one plain shape, with no holes to keep open."""
    return MIN_HEIGHT_MM / 2 if mark.part == "badge" else MIN_HEIGHT_MM


def _enlarge(die: ResolvedDie, specks: Sequence[Mark]) -> str:
    if (die.marks.height or math.inf) < MIN_HEIGHT_MM:
        return f"Raise marks.height to {MIN_HEIGHT_MM} or more, or remove it."
    growth = max(_least_height(mark) / (mark.relief.height_mm or 1) for mark in specks)
    if all(_own_scale(die, mark) < 1 for mark in specks):
        return f"Make the `scale` at least {math.ceil(10 * growth) / 10:g} times what it is."
    return f"Put less on the face, or raise size to {math.ceil(die.form.size_mm * growth)}."


def _own_scale(die: ResolvedDie, mark: Mark) -> float:
    """What the layout scales it by."""
    if not isinstance(mark.part, int):
        return (die.marks.badge and die.marks.badge.scale) or 1
    face = die.faces[mark.place]
    return face.scale * (face.shown[mark.part].scale or 1)


def mark_notes(die: ResolvedDie, marks: Sequence[Mark]) -> Iterator[str]:
    """What was done as it was asked, and may have been meant otherwise."""
    if pages := [mark for mark in marks if "light on dark" in mark.relief.flaws]:
        yield (
            f"On {faces_named(die, pages)}, the drawing is light on a dark page, so the page is cut and the "
            "picture left standing. To cut the picture, add `invert: true`."
        )
    if not die.marks.inlay and {mark.colour for mark in marks} - {colours_of(die)[1]}:
        yield "Its parts' colours are shown as paint. To print them, add `marks: {inlay: true}`."


def faces_named(die: ResolvedDie, marks: Iterable[Mark]) -> str:
    in_order = sorted(marks, key=lambda mark: mark.face)
    labels = list(dict.fromkeys(f'"{" ".join(die.faces[mark.place].label.split())}"' for mark in in_order))
    more = f" and {len(labels) - _NAMED} more" * (len(labels) > _NAMED)
    return f"face{'s' * (len(labels) > 1)} {', '.join(labels[:_NAMED])}{more}"
