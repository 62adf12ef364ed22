"""Printing chances: a bar chart of sums, and a table of duels."""

from __future__ import annotations

import sys
from collections.abc import Mapping, Sequence
from fractions import Fraction
from itertools import groupby, islice
from typing import TYPE_CHECKING

from dicecad.cli.console import print_table

if TYPE_CHECKING:
    from dicecad.odds.duels import Duel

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


def print_sums(sums: Mapping[Fraction, Fraction]) -> None:
    """A row for each sum; or, where they are many, for each of some bands of equal width."""
    if len(sums) <= MAX_ROWS:
        print_chart("Sums", "sum", {str(total): chance for total, chance in sums.items()})
        return
    totals = list(sums)
    extent = totals[-1] - totals[0]
    # A whole width gives each band as many whole sums, so that the chart does not ripple.
    width = extent // BANDS + 1 if extent > BANDS else extent / (BANDS - 1)
    bands = [list(band) for _, band in groupby(totals, key=lambda total: (total - totals[0]) // width)]
    chances = {
        f"{band[0]} to {band[-1]}" if len(band) > 1 else str(band[0]): sum(
            map(sums.__getitem__, band), Fraction(0)
        )
        for band in bands
    }
    print_chart(f"Sums, in bands (--json lists all {len(sums):,})", "sum", chances)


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
