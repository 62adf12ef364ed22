"""The tables of the report and the handout, as text."""

from collections.abc import Sequence
from fractions import Fraction

from dicecad.odds.duels import Duel
from dicecad.odds.roll import Roll
from dicecad.proofs.purpose import Comparison
from dicecad.proofs.tables import Table, bands
from dicecad.proofs.wording import percent
from dicecad.simulation.bias import Bias, range_text
from dicecad.simulation.effects import Effect
from dicecad.simulation.targets import target_lines
from dicecad.solid.solid import Solid

_MOST_SUMS = 160  # more are shown in bands, so that the table always covers them all
_MOST_DUELS = 300
_MOST_EFFECTS = 40
_LONGEST_FRACTION = 10**7  # its denominator; three longer ones would not fit across a phone


def shown(label: str) -> str:
    return label if label.strip() else "(blank)"


def exact(chance: Fraction) -> str:
    return str(chance) if chance.denominator < _LONGEST_FRACTION else f"{float(chance):.6g}"


def _rest(count: int, what: str, command: str) -> list[str]:
    return [f"There are {count:,} more {what}, which `dicecad {command} --json` lists."] if count > 0 else []


def sums_table(total: Roll, comparison: Comparison | None) -> Table:
    """The chance of every sum, beside that with the other dice."""
    rolls = [total, comparison.total] if comparison else [total]
    ways = [dict(roll.outcomes()) for roll in rolls]
    sums = tuple(sorted(set().union(*ways)))
    notes = []
    if len(sums) <= _MOST_SUMS:
        groups = {str(value): slice(row, row + 1) for row, value in enumerate(sums)}
    else:
        groups = bands(Roll(sums, ()))
        notes = [f"The {len(sums):,} sums are in bands. `dicecad odds --json` lists each."]
    rows = []
    for label, band in groups.items():
        ours, *theirs = (
            Fraction(sum(counts.get(value, 0) for value in sums[band]), roll.total)
            for counts, roll in zip(ways, rolls, strict=True)
        )
        rows.append((label, exact(ours), percent(ours), *map(exact, theirs)))
    other = [f">with {comparison.notation}"] if comparison else []
    return Table("The chance of each sum", ("sum", ">chance", ">per cent", *other), rows, notes)


def duels_table(title: str, duels: Sequence[Duel], names: Sequence[str]) -> Table:
    rows = [
        (
            f"{names[duel.first]} {'beats' if duel.margin else 'is even with'} {names[duel.second]}",
            percent(duel.win),
            *map(exact, (duel.win, duel.tie, duel.lose)),
        )
        for duel in sorted(duels, key=lambda duel: (duel.first, duel.second))[:_MOST_DUELS]
    ]
    notes = _rest(len(duels) - _MOST_DUELS, "pairs", "odds")
    return Table(title, ("duel", ">per cent", ">wins", ">ties", ">loses"), rows, notes)


def _number(value: float | None) -> str:
    return f"{value:.4f}"


def bias_table(bias: Bias) -> Table:
    """As `dicecad bias` prints it, less the volumes of the marks."""
    (label, *headings), rows = bias.table()
    kept = [f">{heading.removeprefix('>')}" for heading in headings if not heading.endswith("mm³")]
    return Table("", [label, *kept], [row[: 1 + len(kept)] for row in rows])


def tuning_table(achieved: Bias) -> Table:
    """What a weighted die was aimed at, and what throws that the search never saw gave."""
    rows = [
        (
            shown(one.label),
            *map(_number, (one.intended, one.thrown)),
            *map(range_text, (one.interval, one.spread)),
        )
        for one in achieved.outcomes
    ]
    return Table("", ("label", ">target", ">achieved", ">95 % interval", ">across surfaces"), rows)


def notes_without_table(solid: Solid) -> tuple[str, ...]:
    """A weighted die's notes hold that table too, in plain text, which a page has no use for."""
    table = target_lines(solid.achieved.outcomes) if solid.achieved else []
    return tuple(note for note in solid.notes if note not in table)


def effects_table(effects: Sequence[Effect], thrown: bool) -> Table:
    """The largest changes first."""
    ranked = sorted(effects, key=lambda effect: -abs(effect.chance - effect.intended))
    rows = [
        (one.event, _number(one.intended), _number(one.chance), *[range_text(one.interval)] * thrown)
        for one in ranked[:_MOST_EFFECTS]
    ]
    columns = ("event", ">intended", *((">thrown", ">95 % interval") if thrown else (">gentle",)))
    return Table("", columns, rows, _rest(len(ranked) - _MOST_EFFECTS, "with smaller changes", "bias"))
