"""`dicecad find`: searches for sets of dice."""

from __future__ import annotations

from typing import Annotated

import typer

from dicecad.cli.console import JsonOption, SetOption, print_json, print_table
from dicecad.cli.finding import (
    OutputOption,
    face_counts,
    faces_text,
    finish,
    given_layout,
    numbers,
    print_dice,
    sets_json,
)
from dicecad.errors import InputError

command = typer.Typer(help="Find a set of dice, and save it as a layout with -o.", no_args_is_help=True)

SidesOption = Annotated[
    str | None, typer.Option("--sides", metavar="N[,N...]", help="The sides of every die, or of each.")
]
DiceOption = Annotated[int | None, typer.Option("--dice", metavar="K", help="How many dice.  [default: 2]")]
LayoutOption = Annotated[
    str | None, typer.Option("--layout", metavar="LAYOUT", help="Start from this file or shipped layout.")
]


@command.command()
def sicherman(
    sides: SidesOption = None,
    dice: DiceOption = None,
    layout: LayoutOption = None,
    settings: SetOption = None,
    unequal: Annotated[bool, typer.Option("--unequal", help="Allow other face counts.")] = False,
    shift: Annotated[
        int, typer.Option(help="Take this from the first die's labels, and add it to the last's.")
    ] = 0,
    pick: Annotated[int, typer.Option(min=1, metavar="N", help="Which of the sets to save.")] = 1,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """All sets with the sums of given dice.

    Those are standard dice (2d6 by default), or the dice of a layout.
    """
    from dicecad.odds.sicherman import same_sums, standard_dice

    if design := given_layout(layout, settings, {"--sides": sides, "--dice": dice}):
        from dicecad.proofs.found import faces_of

        like = faces_of(design)
    else:
        like = standard_dice(face_counts("6" if sides is None else sides, dice))
    sets = same_sums(like, unequal, shift)
    if pick > len(sets):
        raise InputError(f"there is no set {pick}.", f"Pick one from 1 to {len(sets)}.", "--pick")
    if output:
        from dicecad.proofs.found import same_sums_design

        finish(same_sums_design(sets[pick - 1], like), output, f"set {pick} of {len(sets)}")
    if as_json:
        print_json(sets_json(sets))
        return
    for number, found in enumerate(sets, start=1):
        print(f"{number:>{len(str(len(sets)))}}. " + "  ".join(f"({faces_text(die)})" for die in found))
    if len(sets) == 1:
        print("No other set has these sums.")
    else:
        shifted = ", shifted" if shift else ""
        print(f"These {len(sets):,} sets have the same sums. The last is the one given{shifted}.")


@command.command("go-first")
def go_first(
    players: Annotated[int | None, typer.Option(metavar="N", help="From 2 to 8.")] = None,
    construct: Annotated[
        bool, typer.Option("--construct", help="Even where a published set is shipped.")
    ] = False,
    sides: Annotated[
        str | None, typer.Option(metavar="N[,N...]", help="Search for a set with these face counts.")
    ] = None,
    seconds: Annotated[float, typer.Option(help="When that search gives up.")] = 30,
    layout: LayoutOption = None,
    settings: SetOption = None,
    equalise: Annotated[bool, typer.Option("--equalise", help="Give all dice one face count.")] = False,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Dice that order the players fairly.

    Every order has the same chance, and there are no ties.
    """
    from dicecad.odds.insertion import search
    from dicecad.proofs import found

    if construct and sides is not None:
        raise InputError("a constructed set has face counts of its own.", "Drop --construct or --sides.")
    if design := given_layout(
        layout, settings, {"--players": players, "--sides": sides, "--construct": construct or None}
    ):
        if not equalise:
            raise InputError("a layout is only taken to equalise it.", "Add --equalise.", "--layout")
    elif sides is not None:
        dice = search(face_counts(sides, players), seconds)
        design = found.design_of(dice, f"Go-first dice for {len(dice)} players.", found.PERMUTATION_FAIR)
    elif players is not None:
        design = found.go_first_design(players, construct)
    else:
        raise InputError("the number of players is missing.", "Add it, as in --players 4.")
    design = found.equalised(design) if equalise else design
    proofs = finish(design, output)
    if as_json:
        print_json(sets_json([found.faces_of(design)]))
    else:
        print_dice(design, proofs)


@command.command("flat-sum")
def flat_sum(
    sides: SidesOption = "6",
    dice: DiceOption = None,
    identical: Annotated[bool, typer.Option("--identical", help="Give all dice the same weights.")] = False,
    target: Annotated[
        str | None,
        typer.Option(metavar="W,W...", help="A weight for each sum, the lowest first.  [default: even]"),
    ] = None,
    restarts: Annotated[int, typer.Option(help="Descents from random weights.")] = 40,
    seed: Annotated[int, typer.Option(help="Of those weights.")] = 0,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """Weights that make the sum most even.

    Or, with --target, as near as possible to a given distribution.
    """
    from dicecad.cli.chances import print_sums
    from dicecad.odds.flat_sum import flat_sum as solve
    from dicecad.odds.roll import roll
    from dicecad.proofs.found import flat_sum_design

    wanted = None if target is None else numbers(target, "--target")
    best = solve(face_counts(sides or "", dice), identical, wanted, restarts, seed)
    design = flat_sum_design(best, even=wanted is None)
    finish(design, output)
    if as_json:
        weights = [[float(weight / sum(die)) for weight in die] for die in best.weights]
        print_json({"weights": weights, "variance": float(best.variance)})
        return
    rows = [
        (die.name, " ".join(f"{float(weight):.4f}" for weight in die.weights or ())) for die in design.dice
    ]
    print_table(("die", "the chance of each face, from 1 up"), rows)
    print()
    print_sums(roll(best.sums, best.sums.values()))
    measure = "Variance of the sums' chances" if wanted is None else "Mean square gap from the target"
    print(f"\n{measure}: {float(best.variance):.6g} (fair dice: {float(best.fair_variance):.6g})")


@command.command()
def intransitive(
    dice: Annotated[int, typer.Option(metavar="K", help="How many dice.")] = 3,
    sides: Annotated[int, typer.Option(metavar="N", help="The sides of each.")] = 6,
    output: OutputOption = None,
    as_json: JsonOption = False,
) -> None:
    """A cycle of dice that each beat the next.

    The weakest win is as strong as can be found.
    """
    from dicecad.cli.chances import print_duels
    from dicecad.odds.intransitive import intransitive_cycle, links
    from dicecad.proofs.found import design_of

    cycle = intransitive_cycle(dice, sides)
    design = design_of(
        cycle, "Each die beats the next, and the last beats the first.", {"intransitive": True}
    )
    duels = links(cycle)
    margin = min(duel.margin for duel in duels)
    finish(design, output)
    if as_json:
        print_json(sets_json([cycle]) | {"margin": str(margin)})
        return
    print_dice(design, ())
    print()
    print_duels("One roll each", duels, [die.name for die in design.dice])
    print(f"\nThe weakest margin, wins less losses, is {margin}.")
