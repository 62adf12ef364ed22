"""A set's exact odds, made ready for a page."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

from dicecad.layout.design import Design
from dicecad.marks.colours import colours_of
from dicecad.odds.duels import Cycle, Duel
from dicecad.proofs.analysis import Odds
from dicecad.proofs.purpose import Comparison, Purpose, main_cycles, reversed_duels
from dicecad.proofs.tables import Table, fairness_tables
from dicecad.solid.solid import Solid
from dicecad.views.charts import MOST_DUELLISTS, BarChart, Diagram, duel_diagram, sums_chart
from dicecad.views.tables import duels_table, sums_table


class DuelRound(NamedTuple):
    """Every pair of dice, on one roll each or on two."""

    title: str
    table: Table
    cycles: list[Cycle]
    diagram: Diagram | None
    turned: int  # how many duels have the other winner than on one roll


@dataclass(frozen=True)
class Summary:
    design: Design
    solids: Sequence[Solid]
    odds: Odds
    purpose: Purpose
    comparison: Comparison | None

    @cached_property
    def colours(self) -> list[tuple[str, str]]:
        """Body and ink of each die that the odds name."""
        named = {solid.name: solid for solid in self.solids}
        return [colours_of(named[name].resolved) for name in self.odds.names]

    @cached_property
    def chart(self) -> BarChart:
        return sums_chart(self.odds.total, self.comparison.total if self.comparison else None)

    @property
    def sums(self) -> Table:
        return sums_table(self.odds.total, self.comparison)

    @property
    def fairness(self) -> list[Table]:
        return list(fairness_tables(self.odds))

    @cached_property
    def contests(self) -> list[DuelRound]:
        """Two rolls are left out where they leave every pair even."""
        odds, count = self.odds, len(self.odds.names)
        ring = next(iter(main_cycles(count, odds.duels)), ())

        def duel_round(title: str, duels: Sequence[Duel], turned: list[Duel]) -> DuelRound:
            drawn = count <= MOST_DUELLISTS and self.purpose == "duels" and any(duel.margin for duel in duels)
            diagram = duel_diagram(odds.names, duels, ring, turned) if drawn else None
            table = duels_table(title, duels, odds.names)
            return DuelRound(title, table, main_cycles(count, duels), diagram, len(turned))

        found = [duel_round("One roll each", odds.duels, [])] if odds.duels else []
        if any(duel.margin for duel in odds.two_roll_duels):
            found.append(duel_round("The sum of two rolls each", odds.two_roll_duels, reversed_duels(odds)))
        return found
