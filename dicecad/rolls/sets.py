"""Real throws of a whole set: the sums of its dice, and who beat whom."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import replace

from dicecad.errors import InputError, suggest
from dicecad.importers.cells import label_key
from dicecad.importers.tally.model import Tally
from dicecad.importers.tally.sets import TIES, outcome
from dicecad.odds.duels import Duel, duels
from dicecad.odds.roll import Roll, sum_of
from dicecad.rolls.parts import Part, judge_each, judge_parts, parts_by
from dicecad.rolls.result import Rolls

# What the duels of different pairs have in common, by the sign of the result for the likelier winner.
_RESULTS = {1: "the favourite wins", -1: "the favourite loses", 0: "a tie"}
_WON = ("", " wins", " won")  # after the winner's name


def sum_chances(rolls: Sequence[Roll]) -> dict[str, float]:
    return {str(total): float(chance) for total, chance in sum_of(rolls).chances().items()}


def judge_sums(tally: Tally, chances: Mapping[str, float], against: str) -> Rolls:
    labels = list(chances)
    if len(labels) < 2:
        raise InputError("the dice always give the same sum.", "There is nothing to test.")
    for label, count in tally.counts.items():
        if count and label not in chances:
            raise InputError(
                f'the dice cannot give the sum "{label[:40]}".',
                f"One throw of each gives {labels[0]} to {labels[-1]}. Check the layout, or for a slip.",
            )
    parts = [
        Part(group, "", {label: counts.get(label, 0) for label in chances}, chances)
        for group, counts in tally.groups.items()
    ]
    return judge_parts(parts, tally, "sums", against)


class Duels:
    """Every pair of a set's dice, and the ways to write each result."""

    def __init__(self, names: Sequence[str], rolls: Sequence[Roll]) -> None:
        if len(names) < 2:
            raise InputError("a duel takes two dice, and the layout has one.", "Give the whole set's layout.")
        self.names, self.pairs = names, duels(rolls)
        self._results: dict[str, tuple[Duel, int]] = {}
        for duel in self.pairs:
            first, second = names[duel.first], names[duel.second]
            for sign, one, other in ((1, first, second), (-1, second, first)):
                for wording in ("beats", "beat", ">"):
                    self._results[label_key(f"{one} {wording} {other}")] = duel, sign
                for wording in ("ties", "ties with", "draws with"):
                    self._results[label_key(f"{one} {wording} {other}")] = duel, 0

    @property
    def wordings(self) -> frozenset[str]:
        winners = (label_key(f"{name}{won}") for name in self.names for won in _WON)
        return frozenset([*self._results, *winners, *TIES])

    def outcomes(self, duel: Duel) -> dict[int, str]:
        return {sign: outcome(self.names[duel.first], self.names[duel.second], sign) for sign in _RESULTS}

    def judge(self, tally: Tally, added: int) -> Rolls:
        """`added` is how many rolls of each die make up the totals that duel."""
        results = self._results | self._winners(tally)
        seen: dict[tuple[str, Duel], Counter[str]] = {}
        for group, counts in tally.groups.items():
            for label, count in counts.items():
                if label not in results:
                    usual = [
                        label_key(text) for duel in self.pairs[:2] for text in self.outcomes(duel).values()
                    ]
                    what = f'"{label[:40]}" does not say which of the layout\'s dice beat which.'
                    raise InputError(what, suggest(label, results if " beat" in label else usual))
                if count:
                    duel, sign = results[label]
                    seen.setdefault((group, duel), Counter())[_RESULTS[sign]] += count
        parts, worded = [], {}
        for (group, duel), counts in seen.items():
            pair = f"{self.names[duel.first]} against {self.names[duel.second]}"
            chances = {1: duel.win, -1: duel.lose} | ({0: duel.tie} if duel.tie else {})
            parts.append(Part(group, pair, counts, {_RESULTS[sign]: float(p) for sign, p in chances.items()}))
            worded[pair] = {_RESULTS[sign]: text for sign, text in self.outcomes(duel).items()}

        def in_words(rolls: Rolls, pair: str) -> Rolls:
            return replace(rolls, labels=tuple(worded[pair][label] for label in rolls.labels))

        against = "the layout's duels" + f" at {added} rolls each" * (added > 1)
        whole = judge_parts(parts, tally, "duels", against)
        if len(worded) == 1:
            [pair] = worded
            groups = tuple(in_words(group, pair) for group in whole.groups)
            return replace(in_words(whole, pair), groups=groups)
        pairs = judge_each(parts_by(parts, lambda part: part.thrown), "duels", against)
        return replace(whole, duels=tuple(in_words(rolls, rolls.name) for rolls in pairs))

    def _winners(self, tally: Tally) -> dict[str, tuple[Duel, int]]:
        """Where only two dice duel, the winner's name is enough."""
        keys = [[label_key(f"{name}{won}") for won in _WON] for name in self.names]
        named = {index for index, own in enumerate(keys) if len(keys) == 2 or tally.counts.keys() & own}
        duel = next((duel for duel in self.pairs if {duel.first, duel.second} == named), None)
        if duel is None:
            return {}
        sides = ((1, keys[duel.first]), (-1, keys[duel.second]), (0, TIES))
        return {key: (duel, sign) for sign, own in sides for key in own}
