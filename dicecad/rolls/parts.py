"""Tallies of several pupils or dice: each one, all together, and whether they differ."""

from collections import Counter, defaultdict
from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace

from dicecad.errors import InputError
from dicecad.importers.tally.model import Of, Tally
from dicecad.rolls.result import OUTCOME, Rolls
from dicecad.statistics import agreement, difference, holm

MAX_COUNTS = 20_000  # each group may need simulated tallies of its own


@dataclass(frozen=True)
class Part:
    """One group's throws of one die, set or pair of dice."""

    group: str
    thrown: str
    counts: Mapping[str, int]
    chances: Mapping[str, float]  # in any proportion


def judge_parts(parts: Sequence[Part], tally: Tally, of: Of = "faces", against: str = "") -> Rolls:
    if sum(len(part.chances) for part in parts) > MAX_COUNTS:
        raise InputError(
            f"its groups have more than the limit of {MAX_COUNTS:,} counts in all.", "Judge fewer at a time."
        )
    whole = _judge_together(parts, of, against)
    kinds = parts_by(parts, lambda part: part.thrown)
    groups = judge_each(parts_by(parts, lambda part: part.group), of, against)
    tables = [
        [[part.counts.get(label, 0) for label in whole.labels] for part in kind] for kind in kinds.values()
    ]
    what = f"{len(whole.labels)} {OUTCOME[of]}s"
    if of == "duels":
        what = f"{len(kinds)} pairs of dice" if len(kinds) > 1 else next(iter(kinds))
    elif len(kinds) > 1:
        what = f"{len(kinds)} different dice"
    reading = f"{whole.throws:,} throws of {what}, from {tally.source}"
    return replace(whole, reading=reading, groups=groups, difference=difference(tables), notes=tally.notes)


def parts_by(parts: Sequence[Part], key: Callable[[Part], str]) -> dict[str, list[Part]]:
    found = defaultdict(list)
    for part in parts:
        found[key(part)].append(part)
    return found


def judge_each(named: Mapping[str, Sequence[Part]], of: Of, against: str = "") -> tuple[Rolls, ...]:
    """A verdict on each of several, allowing for how many they are."""
    if len(named) < 2:
        return ()
    alone = [replace(_judge_together(parts, of, against), name=name) for name, parts in named.items()]
    adjusted = holm([rolls.intended.p_value for rolls in alone])
    return tuple(replace(rolls, adjusted_p=p) for rolls, p in zip(alone, adjusted, strict=True))


def _judge_together(parts: Sequence[Part], of: Of, against: str = "") -> Rolls:
    """Different dice are expected to show each label as often as each would in its own throws.

    Such counts vary less than one die's would, so the test then errs towards agreeing.
    """
    counts: Counter[str] = Counter()
    expected: dict[str, float] = defaultdict(float)
    for part in parts:
        scale = sum(part.counts.values()) / sum(part.chances.values())
        for label, chance in part.chances.items():
            expected[label] += chance * scale
        counts.update(part.counts)
    one = len({part.thrown for part in parts}) == 1
    chances = parts[0].chances if one else expected
    labels = tuple(dict.fromkeys([*chances, *counts]))
    tallied = tuple(counts[label] for label in labels)
    test = agreement(tallied, [chances.get(label, 0) for label in labels])
    fair = all(
        len({part.chances.get(label) for label in {*part.chances, *part.counts}}) == 1 for part in parts
    )
    usual = "the intended chances" if not fair else "a fair die" if one else "fair dice"
    return Rolls(labels, tallied, test, of=of, against=against or usual)
