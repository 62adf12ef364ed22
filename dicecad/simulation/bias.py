"""All that can be said about one die's bias, as values, JSON and tables."""

from dataclasses import asdict, dataclass, field
from fractions import Fraction
from typing import Any

from dicecad.display import html_table
from dicecad.errors import CheckError
from dicecad.mesh import Vector
from dicecad.simulation.causes import Cause
from dicecad.simulation.experiment import Chances
from dicecad.simulation.measured import Measurement
from dicecad.simulation.surfaces import Surface
from dicecad.simulation.verdict import Departure, quoted

Range = tuple[float, float]


@dataclass(frozen=True)
class Rest:
    """One way for the die to lie. `down` points at the table, and `label` is None if nothing is read.

    `interval` is the 95 % interval of `thrown`, for the noise of the simulation alone. `spread` is the
    least and the greatest chance over the named surfaces. `likely` is where the share of real throws
    should fall, given the simulator's own error. All four are None without throws.
    """

    down: Vector
    label: str | None
    gentle: float
    thrown: float | None
    interval: Range | None
    spread: Range | None
    likely: Range | None = None


@dataclass(frozen=True)
class Outcome:
    """A label with all its rests together, among the throws that show a label."""

    label: str
    value: Fraction | None
    intended: float
    gentle: float
    thrown: float | None
    interval: Range | None
    spread: Range | None
    likely: Range | None = None


@dataclass(frozen=True)
class Removed:
    """What the marks of one face take from the blank. Raised marks take less than nothing."""

    label: str
    volume_mm3: float


@dataclass(frozen=True)
class Bias:
    """A die's mass and chances. Without throws, `mean` and what follows it rest on the gentle chances."""

    name: str
    volume_mm3: float
    mass_g: float
    offset_mm: Vector
    inertia_g_mm2: tuple[Vector, ...]
    heavy_side: str
    removed: tuple[Removed, ...]
    surface: Surface
    throws: int
    unsettled: int
    rests: tuple[Rest, ...]
    outcomes: tuple[Outcome, ...]
    mean: float | None
    mean_interval: Range | None
    intended_mean: float | None
    throws_to_notice: int | None
    verdict: str
    warnings: tuple[str, ...]
    departure: Departure
    chances: Chances = field(repr=False, compare=False)  # of the outcomes
    causes: tuple[Cause, ...] = ()  # the greatest first
    worth_balancing: bool | None = None  # None without the causes
    balancing: str = ""  # why, in one sentence
    measured: Measurement | None = None

    def __repr__(self) -> str:
        return f"<Bias of {self.name!r}: up to {self.departure.estimate:.4f}, from {self.throws:,} throws>"

    def _repr_html_(self) -> str:
        return html_table(*self.table(), f"{self.name}: {self.verdict}")

    def table(self) -> tuple[list[str], list[list[str]]]:
        """Headings, and a row for each outcome. A heading that starts with ">" is over numbers."""
        rows = [self._cells(outcome) for outcome in self.outcomes]
        return list(rows[0]), [list(row.values()) for row in rows]

    def _cells(self, outcome: Outcome) -> dict[str, str]:
        cells = {"label" if self.removed else "rest": outcome.label if outcome.label.strip() else "(blank)"}
        if outcome.likely and outcome.interval and outcome.spread:
            cells |= {
                "likely": range_text(outcome.likely),
                ">intended": f"{outcome.intended:.4f}",
                ">thrown": f"{outcome.thrown:.4f}",
                "95 % interval": range_text(outcome.interval),
                "across surfaces": range_text(outcome.spread),
            }
        cells |= {">intended": f"{outcome.intended:.4f}", ">gentle": f"{outcome.gentle:.4f}"}
        if self.removed:
            volumes = (round(face.volume_mm3, 1) for face in self.removed if face.label == outcome.label)
            cells[">marks mm³"] = ", ".join(f"{volume + 0.0:.1f}" for volume in dict.fromkeys(volumes))
        return cells

    def causes_table(self) -> tuple[list[str], list[list[str]]]:
        """As `table`, with a row for each cause."""
        rows = [
            [cause.description, f"{cause.bias:.4f}", "yes" if cause.included else "no"]
            for cause in self.causes
        ]
        return ["cause", ">moves a chance by", "counted above"], rows

    def to_json(self) -> dict[str, Any]:
        """Plain values. `greatest_bias` is the largest gap between an outcome's chance and the intended."""
        plain = asdict(self)
        del plain["chances"], plain["departure"]
        for outcome in plain["outcomes"]:
            outcome["value"] = None if outcome["value"] is None else float(outcome["value"])
        return _with_lists(plain) | {"greatest_bias": self.departure.estimate}  # type: ignore[no-any-return]

    def require(self, max_bias: float) -> None:
        """Raise a CheckError if an outcome's chance is further than this from intended, beyond doubt."""
        if self.departure.at_least > max_bias:
            worst = self.outcomes[self.departure.outcome]
            gap = abs(self.chances.values[self.departure.outcome] - worst.intended)
            remedy = "Balance the die, as with `balance: auto`, or allow more."
            greatest = next((cause for cause in self.causes if cause.included), None)
            if greatest and greatest.name in ("shape", "shrink", "size"):
                remedy = f"Most of it comes from {greatest.description}. Mend that, or allow more."
            raise CheckError(
                f"the chance of {quoted(worst.label)} is off by {gap:.4f}, more than {max_bias:g}.",
                remedy,
                f'die "{self.name}"',
            )


def range_text(pair: Range | None) -> str:
    return "{:.4f} to {:.4f}".format(*pair) if pair else ""


def _with_lists(value: Any) -> Any:
    if isinstance(value, dict):
        return {key: _with_lists(item) for key, item in value.items()}
    return [_with_lists(item) for item in value] if isinstance(value, tuple) else value
