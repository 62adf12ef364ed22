"""`dicecad odds`: exact sums, duels and fairness, and the proofs of a layout's claims."""

from __future__ import annotations

from fractions import Fraction
from itertools import groupby
from typing import TYPE_CHECKING

from dicecad.cli.console import JsonOption, LayoutArgument, SetOption, print_json, print_table, warn

if TYPE_CHECKING:
    from dicecad.odds.fairness import Fairness
    from dicecad.proofs.analysis import Odds

MAX_CYCLES = 8
KIND_NAMES = {"go_first": "go-first-fair", "place": "place-fair", "permutation": "permutation-fair"}


def command(layout: LayoutArgument, settings: SetOption = None, as_json: JsonOption = False) -> None:
    """Show exact sums, who beats whom and who goes first, and prove the layout's claims."""
    from dicecad.layout.read import load
    from dicecad.proofs.analysis import exact_odds
    from dicecad.proofs.claims import require

    design = load(layout, settings or ())
    found = exact_odds(design)
    for note in found.left_out:
        warn(note)
    if as_json:
        print_json(found.to_json())
    else:
        _print_chances(found)
        if len(found.names) > 1:
            _print_contests(found)
            _print_fairness(found)
        for proof in found.proofs:
            print(f'The claim "{proof.claim}" {"holds" if proof.holds else "fails"}: {proof.detail}')
    require(design, found.proofs)


def _print_chances(found: Odds) -> None:
    from dicecad.cli.chances import print_chart, print_sums

    if found.total.values:
        print_sums(found.total)
        print()
    for name, chances in found.labels.items():
        print_chart(f"Labels of {name}", "label", chances)
        print()


def _print_contests(found: Odds) -> None:
    from dicecad.cli.chances import print_duels, print_rest
    from dicecad.proofs.wording import cycle_text

    for title, duels, cycles in (
        ("One roll each", found.duels, found.cycles),
        ("The sum of two rolls each", found.two_roll_duels, found.two_roll_cycles),
    ):
        if any(duel.margin or duel.tie for duel in duels):
            print_duels(title, duels, found.names)
        elif duels:
            print(f"{title}: every pair is even, with no ties.")
        for cycle in cycles[:MAX_CYCLES]:
            print(f"Cycle: {cycle_text(cycle, found.names)}")
        print_rest(len(cycles) - MAX_CYCLES, "cycles")
        if duels:
            print()


def _print_fairness(found: Odds) -> None:
    from dicecad.cli.chances import MAX_ROWS, percent
    from dicecad.proofs.wording import chance_text

    if found.first_chances and len(found.names) <= MAX_ROWS:
        dice = zip(found.names, found.means, found.first_chances, strict=True)
        rows = [(name, f"{float(mean):g}", chance_text(first), percent(first)) for name, mean, first in dice]
        if tie := Fraction(1) - sum(found.first_chances):
            rows.append(("(a tie)", "", chance_text(tie), percent(tie)))
        print_table(("die", ">mean", ">goes first", ">"), rows, "The highest roll goes first")
        print()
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
    print_table(("dice", "kind", "fair", "worst case"), verdicts, "Fairness")
    print()


def _tally(subsets: list[Fairness], kind: str, names: tuple[str, ...]) -> tuple[str, str]:
    """How many of the subsets are fair in this way, and the worst case among the rest."""
    from dicecad.odds.fairness import severity
    from dicecad.proofs.wording import flaw_text

    flawed = [(flaw, subset.dice) for subset in subsets if (flaw := getattr(subset, kind))]
    count = f"{len(subsets) - len(flawed)} of {len(subsets)}"
    if not flawed:
        return count, ""
    flaw, dice = max(flawed, key=lambda case: severity(case[0]))
    return count, f"among {', '.join(names[die] for die in dice)}: {flaw_text(flaw, names)}"
