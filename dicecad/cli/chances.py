"""Printing chances: a bar chart of sums, and a table of duels."""

from __future__ import annotations

import sys
from bisect import bisect_left
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import islice, pairwise
from typing import TYPE_CHECKING

from dicecad.cli.console import print_table

if TYPE_CHECKING:
    from dicecad.odds.duels import Duel
    from dicecad.odds.roll import Roll

MAX_ROWS = 66  # the pairs of twelve dice
BANDS = 40  # rows in a chart of more sums than that
BAR_WIDTH = 30


def percent(chance: Fraction) -> str:
    return f"{float(chance):.2%}" if chance == 0 or chance * 20_000 >= 1 else "<0.01%"


def print_chart(title: str, heading: str, chances: Mapping[str, Fraction]) -> None:
    from dicecad.proofs.wording import chance_text

    block = "█" if (sys.stdout.encoding or "").lower().startswith("utf") else "#"
    top = max(chances.values())
    rows = (
        (label, chance_text(chance), percent(chance), block * round(BAR_WIDTH * chance / top))
        for label, chance in islice(chances.items(), MAX_ROWS)
    )
    print_table((f">{heading}", ">chance", ">", ""), rows, title)
    print_rest(len(chances) - MAX_ROWS, "rows")


def print_rest(count: int, what: str) -> None:
    if count > 0:
        print(f"and {count:,} more {what}, which --json lists")


def print_sums(total: Roll) -> None:
    """A row for each sum; or, where they are many, for each of some bands of equal width."""
    values, title = total.values, "Sums"
    starts = list(range(len(values)))
    if len(values) > MAX_ROWS:
        title = f"Sums, in bands (--json lists all {len(values):,})"
        extent = values[-1] - values[0]
        # A whole width gives each band as many whole sums, so that the chart does not ripple.
        width = extent // BANDS + 1 if extent > BANDS else Fraction(extent, BANDS)
        starts = sorted(
            {bisect_left(values, values[0] + band * width) for band in range(BANDS)} - {len(values)}
        )
    chances = {}
    for start, end in pairwise([*starts, len(values)]):
        label = str(values[start]) if end == start + 1 else f"{values[start]} to {values[end - 1]}"
        chances[label] = Fraction(sum(total.ways[start:end]), total.total)
    print_chart(title, "sum", chances)


def print_duels(title: str, duels: Sequence[Duel], names: Sequence[str]) -> None:
    from dicecad.proofs.wording import chance_text

    rows = (
        (
            f"{names[duel.first]} {'beats' if duel.margin else 'is even with'} {names[duel.second]}",
            percent(duel.win),
            *map(chance_text, (duel.win, duel.lose, duel.tie)),
        )
        for duel in duels[:MAX_ROWS]
    )
    print_table(("pair", ">", ">wins", ">loses", ">ties"), rows, title)
    print_rest(len(duels) - MAX_ROWS, "pairs")
