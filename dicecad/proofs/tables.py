"""Odds as tables of text, which the command prints and a notebook shows."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator, Mapping, Sequence
from fractions import Fraction
from html import escape
from itertools import groupby, islice, pairwise
from typing import TYPE_CHECKING, NamedTuple

from dicecad.display import html_table
from dicecad.odds.duels import Duel
from dicecad.odds.fairness import Fairness, WorstError, severity
from dicecad.odds.roll import Roll
from dicecad.proofs.wording import chance_text, cycle_text, error_text, flaw_text, percent

if TYPE_CHECKING:
    from dicecad.proofs.analysis import Odds

MAX_ROWS = 66  # the pairs of twelve dice
MAX_CYCLES = 8
BANDS = 40  # rows in a chart of more sums than that
BAR_WIDTH = 30
KIND_NAMES = {"go_first": "go-first-fair", "place": "place-fair", "permutation": "permutation-fair"}


class Table(NamedTuple):
    """Rows, if any, and the lines that follow them. A heading that starts with ">" is aligned right."""

    title: str = ""
    columns: Sequence[str] = ()
    rows: Sequence[Sequence[str]] = ()
    notes: Sequence[str] = ()


def as_html(tables: Iterable[Table]) -> str:
    parts = []
    for title, columns, rows, notes in tables:
        if rows:
            parts.append(html_table(columns, rows, title))
        parts += [f"<p>{escape(note)}</p>" for note in notes]
    return "\n".join(parts)


def odds_tables(found: Odds) -> Iterator[Table]:
    if found.total.values:
        yield sums_table(found.total)
    for name, chances in found.labels.items():
        yield _chart(f"Labels of {name}", "label", chances)
    if len(found.names) > 1:
        yield from _contests(found)
        yield from fairness_tables(found)
    if found.proofs:
        yield Table(notes=list(map(str, found.proofs)))


def sums_table(total: Roll) -> Table:
    """A row for each sum; or, where they are many, for each of some bands of equal width."""
    values = total.values
    chances = {label: Fraction(sum(total.ways[rows]), total.total) for label, rows in bands(total).items()}
    banded = f", in bands (--json lists all {len(values):,})" if len(values) > MAX_ROWS else ""
    return _chart(f"Sums{banded}", "sum", chances)


def bands(total: Roll) -> dict[str, slice]:
    """The label of each row of a chart, and the outcomes that it stands for."""
    values = total.values
    starts = list(range(len(values)))
    if len(values) > MAX_ROWS:
        extent = values[-1] - values[0]
        # A whole width gives each band as many whole sums, so that the chart does not ripple.
        width = extent // BANDS + 1 if extent > BANDS else Fraction(extent, BANDS)
        starts = sorted(
            {bisect_left(values, values[0] + band * width) for band in range(BANDS)} - {len(values)}
        )
    return {
        str(values[start]) if end == start + 1 else f"{values[start]} to {values[end - 1]}": slice(start, end)
        for start, end in pairwise([*starts, len(values)])
    }


def bar(share: Fraction) -> str:
    return "█" * round(BAR_WIDTH * share)


def duels_table(title: str, duels: Sequence[Duel], names: Sequence[str]) -> Table:
    rows = [
        (
            f"{names[duel.first]} {'beats' if duel.margin else 'is even with'} {names[duel.second]}",
            percent(duel.win),
            *map(chance_text, (duel.win, duel.lose, duel.tie)),
        )
        for duel in duels[:MAX_ROWS]
    ]
    return Table(
        title, ("pair", ">", ">wins", ">loses", ">ties"), rows, _rest(len(duels) - MAX_ROWS, "pairs")
    )


def errors_table(worst: WorstError) -> Table:
    errors = {"going first": worst.go_first, "any place": worst.place, "any ordering": worst.permutation}
    rows = [(event, chance_text(error), error_text(error)) for event, error in errors.items()]
    return Table(
        "The worst error in any subset, as a share of the fair chance", ("chance of", ">error", ">"), rows
    )


def _chart(title: str, heading: str, chances: Mapping[str, Fraction]) -> Table:
    top = max(chances.values())
    rows = [
        (label, chance_text(chance), percent(chance), bar(chance / top))
        for label, chance in islice(chances.items(), MAX_ROWS)
    ]
    return Table(title, (f">{heading}", ">chance", ">", ""), rows, _rest(len(chances) - MAX_ROWS, "rows"))


def _rest(count: int, what: str) -> list[str]:
    return [f"and {count:,} more {what}, which --json lists"] if count > 0 else []


def _contests(found: Odds) -> Iterator[Table]:
    for title, duels, cycles in (
        ("One roll each", found.duels, found.cycles),
        ("The sum of two rolls each", found.two_roll_duels, found.two_roll_cycles),
    ):
        if any(duel.margin or duel.tie for duel in duels):
            table = duels_table(title, duels, found.names)
            shown = [f"Cycle: {cycle_text(cycle, found.names)}" for cycle in cycles[:MAX_CYCLES]]
            yield table._replace(notes=[*table.notes, *shown, *_rest(len(cycles) - MAX_CYCLES, "cycles")])
        elif duels:
            yield Table(notes=[f"{title}: every pair is even, with no ties."])


def fairness_tables(found: Odds) -> Iterator[Table]:
    if found.first_chances and len(found.names) <= MAX_ROWS:
        dice = zip(found.names, found.means, found.first_chances, strict=True)
        rows = [(name, f"{float(mean):g}", chance_text(first), percent(first)) for name, mean, first in dice]
        if tie := Fraction(1) - sum(found.first_chances):
            rows.append(("(a tie)", "", chance_text(tie), percent(tie)))
        yield Table("The highest roll goes first", ("die", ">mean", ">goes first", ">"), rows)
    words = {True: "yes", False: "no", None: "not judged"}
    verdicts = [
        (f"all {len(found.names)}", name, words[found.fair(kind)], found.worst_case(kind) or "")
        for kind, name in KIND_NAMES.items()
    ]
    for size, group in groupby(found.subsets, key=lambda subset: len(subset.dice)):
        subsets = list(group)
        tallies = {name: _tally(subsets, kind, found.names) for kind, name in KIND_NAMES.items()}
        if len(set(tallies.values())) == 1:
            tallies = {"all three": tallies.popitem()[1]}
        verdicts += [(f"any {size}", name, *tally) for name, tally in tallies.items()]
    yield Table("Fairness", ("dice", "kind", "fair", "worst case"), verdicts)
    if found.worst_error and found.worst_error.permutation:
        yield errors_table(found.worst_error)


def _tally(subsets: list[Fairness], kind: str, names: tuple[str, ...]) -> tuple[str, str]:
    """How many of the subsets are fair in this way, and the worst case among the rest."""
    flawed = [(flaw, subset.dice) for subset in subsets if (flaw := getattr(subset, kind))]
    count = f"{len(subsets) - len(flawed)} of {len(subsets)}"
    if not flawed:
        return count, ""
    flaw, dice = max(flawed, key=lambda case: severity(case[0]))
    return count, f"among {', '.join(names[die] for die in dice)}: {flaw_text(flaw, names)}"
