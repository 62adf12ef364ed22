"""Real throws against equal chances, with no layout to say what the faces are."""

import re
from collections.abc import Collection
from dataclasses import replace

from dicecad.errors import InputError
from dicecad.importers.tally.model import MAX_LABELS, USUAL_SIDES, Form, Tally
from dicecad.importers.text import listed
from dicecad.rolls.parts import Part, judge_parts
from dicecad.rolls.result import Rolls

_DIE = re.compile(r"\b[dw](\d{1,3})\b", re.IGNORECASE)
OTHER_DIE = 1e-4  # the chance below which a group that never shows the higher numbers threw a smaller die


def judge_fair(tally: Tally, sides: int | None = None) -> Rolls:
    """`sides` is how many faces there are, counting any that never came up."""
    notes = list(tally.notes)
    parts: dict[str, Part] = {}
    for size, groups in ({sides: list(tally.groups)} if sides else _by_die(tally, notes)).items():
        seen = dict.fromkeys(label for group in groups for label in tally.groups[group])
        chances = dict.fromkeys(_faces(seen, size, tally.form, notes), 1.0)
        parts |= {group: Part(group, str(size), tally.groups[group], chances) for group in groups}
    return judge_parts([parts[group] for group in tally.groups], replace(tally, notes=tuple(notes)))


def _numbers(labels: Collection[str]) -> list[int]:
    return [int(label) for label in labels if re.fullmatch(r"-?\d{1,9}", label)]


def _by_die(tally: Tally, notes: list[str]) -> dict[int | None, list[str]]:
    """The groups by their number of faces, where their names or throws show different dice."""
    numbers = {group: _numbers(counts) for group, counts in tally.groups.items()}
    if (
        len(numbers) < 2
        or len(_numbers(tally.counts)) < len(tally.counts)
        or min(map(min, numbers.values())) < 0
    ):
        return {None: list(tally.groups)}
    top = max(1, *map(max, numbers.values()))
    named = {group: int(match[1]) for group in numbers if (match := _DIE.search(group))}
    if not set(named.values()) <= {*USUAL_SIDES, 100}:
        named = {}  # d1, d2, d3 are the first, second and third
    found: dict[int | None, list[str]] = {}
    for group, shown in numbers.items():
        size, throws = max(shown), sum(tally.groups[group].values())
        tens = size > 10 and all(number % 10 == 0 for number in shown)  # of a percentile pair
        if size <= named.get(group, -1) and not tens:
            found.setdefault(named[group], []).append(group)
        elif size in USUAL_SIDES and (size / top) ** throws < OTHER_DIE:
            found.setdefault(size, []).append(group)
        else:
            found.setdefault(None, []).append(group)
    for sides, groups in found.items():
        if sides and (unnamed := [group for group in groups if group not in named]):
            notes.append(
                f"No throw of {listed(unnamed)} is above {sides}, so that was taken as a d{sides}."
                " If all threw the same die, add --sides."
            )
    return found


def _faces(seen: Collection[str], sides: int | None, form: Form, notes: list[str]) -> list[str]:
    faces, numbers = list(seen), _numbers(seen)
    if 0 < len(seen) - len(numbers) <= len(numbers) / 3:
        words = listed([f'"{label[:20]}"' for label in seen if not _numbers([label])])
        notes.append(f"Besides the numbers, {words} counted as a face. Check for a slip.")
    if len(numbers) == len(seen):
        low, high = min(numbers), max(numbers)
        first = min(1, low)
        last = first + sides - 1 if sides else high
        usual = [str(number) for number in range(first, last + 1)] if last - first < MAX_LABELS else []
        gaps = [label for label in usual if label not in seen] if high <= last else []
        # A tally lists its faces; a list cannot show one that never came up. Tens are not ones with gaps.
        if gaps and (sides or (form == "list" and len(gaps) <= 2 * len(seen))):
            faces += gaps
            notes += [] if sides else [f"No throw shows {listed(gaps)}; each was taken as a face too."]
        if not sides and low in (2, 3) and high in (11, 12, 17, 18):
            notes.append(
                "If these are sums of several dice, add `--of sums` and a layout, such as `--layout 2d6`."
            )
        faces.sort(key=int)
    if sides and len(faces) > sides:
        raise InputError(f"the throws show {len(faces)} different faces, not {sides}.", "Check for a slip.")
    faces += [f"(unseen {number + 1})" for number in range((sides or 0) - len(faces))]
    if len(faces) < 2:
        raise InputError("the throws show only one face.", "Say how many it has with --sides.")
    return faces
