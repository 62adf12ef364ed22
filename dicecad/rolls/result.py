"""A verdict on real throws, in words, tables and JSON."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import asdict, dataclass
from math import isfinite
from pathlib import Path
from typing import TYPE_CHECKING, Any

from dicecad.display import html_table
from dicecad.importers.tally.model import Of
from dicecad.statistics import LEVEL, Agreement, Difference, interval, p_text

if TYPE_CHECKING:
    from dicecad.simulation.surfaces import Surface

_Table = tuple[list[str], list[list[str]]]
OUTCOME = {"faces": "face", "sums": "sum", "duels": "outcome"}


@dataclass(frozen=True, repr=False)
class Rolls:
    """Counts by label, and how they agree with the intended chances and with the simulator's.

    Where there are `groups` or `duels`, the other fields are those of all together.
    """

    labels: tuple[str, ...]
    counts: tuple[int, ...]
    intended: Agreement
    predicted: Agreement | None = None
    notes: tuple[str, ...] = ()
    surface: Surface | None = None
    file: Path | None = None  # where a fitted surface was saved
    of: Of = "faces"
    reading: str = ""  # how the input was read
    against: str = "the intended chances"
    groups: tuple[Rolls, ...] = ()  # each pupil or die
    duels: tuple[Rolls, ...] = ()  # each pair of dice
    difference: Difference | None = None  # between groups that threw the same dice
    name: str = ""  # of a group or a pair
    adjusted_p: float | None = None  # of a group or a pair, allowing for how many were tested

    @property
    def throws(self) -> int:
        return sum(self.counts)

    @property
    def intervals(self) -> list[tuple[float, float]]:
        return [interval(count, self.throws) for count in self.counts]

    @property
    def agrees(self) -> bool:
        """With the intended chances. One of several is judged allowing for how many there are."""
        return self.intended.agrees if self.adjusted_p is None else self.adjusted_p >= LEVEL

    @property
    def verdict(self) -> str:
        """How the input was read, and whether the throws agree with the intended chances."""
        test = self.intended
        chance = test.p_text if self.adjusted_p is None else f"adjusted {p_text(self.adjusted_p)}"
        start = f"{self.reading}. " if self.reading else f"{self.name}: " if self.name else ""
        start += f"{'Together, these' if self.groups or self.duels else 'These'} {self.throws:,} throws"
        if self.agrees:
            return f"{start} agree with {self.against} ({chance})."
        gaps = [count / self.throws - chance for count, chance in zip(self.counts, test.chances, strict=True)]
        impossible = [gap > 0 == chance for gap, chance in zip(gaps, test.chances, strict=True)]
        worst = max(range(len(gaps)), key=lambda row: (impossible[row], abs(gaps[row])))
        return (
            f'{start} do not agree with {self.against} ({chance}): "{self.labels[worst]}"'
            f" came up {self.counts[worst] / self.throws:.4f} of the time, against {test.chances[worst]:.4f}."
        )

    def tables(self) -> Iterator[_Table]:
        """Headings, with ">" before those of numbers, and rows: for the faces, the pairs and the groups."""
        if self.duels:
            rows = [
                [*row, "" if n else _judged(d)] for d in self.duels for n, row in enumerate(d._faces()[1])
            ]
            yield [*self._faces()[0], "verdict"], rows
        else:
            yield self._faces()
        if self.groups:
            rows = [[g.name, f"{g.throws:,}", f"{g.intended.p_value:.2g}", _judged(g)] for g in self.groups]
            yield ["group", ">throws", ">p alone", "verdict"], rows

    def _faces(self) -> _Table:
        tests = {">intended": self.intended} | ({">predicted": self.predicted} if self.predicted else {})
        faces = zip(self.labels, self.counts, self.intervals, strict=True)
        return [OUTCOME[self.of], ">count", ">share", "95 % interval", *tests], [
            [label, f"{count:,}", f"{count / self.throws:.4f}", f"{low:.4f} to {high:.4f}"]
            + [f"{test.chances[row]:.4f}" for test in tests.values()]
            for row, (label, count, (low, high)) in enumerate(faces)
        ]

    def sentences(self) -> Iterator[str]:
        """The verdict, and all that goes with it."""
        yield self.verdict
        if (test := self.predicted) and self.surface:
            agree = "agree" if test.agrees else "do not agree"
            yield f'They {agree} with the simulation on the surface "{self.surface.name}" ({test.p_text}).'
        for kind, parts in (("pairs", self.duels), ("groups", self.groups)):
            if odd := [part for part in parts if not part.agrees]:
                yield f"Allowing for {len(parts)} {kind} tested, {len(odd)} of them did not agree."
                yield from (part.verdict for part in odd[:10])
            elif parts:
                yield f"Allowing for {len(parts)} {kind} tested, each one agrees."
        if between := self.difference:
            differ = "differ by more" if between.differ else "differ no more"
            yield f"Groups with the same dice {differ} than chance explains ({p_text(between.p_value)})."
        one = "an outcome" if self.of == "duels" else f"a {OUTCOME[self.of]}"
        yield (
            f"This many throws would show {one} whose chance is off by {self.intended.detectable:.4f},"
            f" four times in five. To show 0.01 takes {self.intended.throws_for_hundredth:,} throws."
        )
        if (fit := self.surface) and self.file:
            fitted = f"restitution {fit.restitution:g} and friction {fit.friction:g}"
            yield f"Fitted {fitted}, saved in {self.file}."
            yield f'Use it with: dicecad bias LAYOUT --surface "{fit.name}"'

    def to_json(self) -> dict[str, Any]:
        faces = [
            {"label": label, "count": count, "share": count / self.throws, "interval": bounds}
            for label, count, bounds in zip(self.labels, self.counts, self.intervals, strict=True)
        ]
        own = {"throws": self.throws, "faces": faces, "intended": _plain(self.intended)}
        own |= {"agrees": self.agrees, "verdict": self.verdict}
        if self.adjusted_p is not None:
            return {"name": self.name, **own, "adjusted_p": self.adjusted_p}
        return own | {
            "predicted": self.predicted and _plain(self.predicted),
            "notes": self.notes,
            "surface": self.surface and asdict(self.surface),
            "file": self.file and str(self.file),
            "of": self.of,
            "reading": self.reading,
            "groups": [group.to_json() for group in self.groups],
            "duels": [duel.to_json() for duel in self.duels],
            "difference": self.difference and asdict(self.difference) | {"differ": self.difference.differ},
        }

    def __repr__(self) -> str:
        groups = f" in {len(self.groups)} groups" if self.groups else ""
        name = self.name[:30] or f"of {self.of}"
        return f"<Rolls {name}: {self.throws:,} throws{groups}, {self.intended.p_text}>"

    def _repr_html_(self) -> str:
        captions = [" ".join(self.sentences()), ""]
        return "".join(
            html_table([heading.removeprefix(">") for heading in columns], rows, caption)
            for (columns, rows), caption in zip(self.tables(), captions, strict=False)
        )


def _judged(part: Rolls) -> str:
    return f"{'agrees' if part.agrees else 'does not agree'} (adjusted {p_text(part.adjusted_p or 0)})"


def _plain(test: Agreement) -> dict[str, Any]:
    chi_square = test.chi_square if isfinite(test.chi_square) else None
    return asdict(test) | {"chi_square": chi_square, "agrees": test.agrees}
