"""`dicecad tune`: save a layout with its balance and weights solved."""

from pathlib import Path
from typing import Annotated

import typer

from dicecad.cli.console import JsonOption, LayoutArgument, SetOption, print_json, warn
from dicecad.errors import CheckError, InputError, Problem


def command(
    layout: LayoutArgument,
    output: Annotated[
        Path | None, typer.Option("--output", "-o", metavar="FILE", help="Where to save the solved layout.")
    ] = None,
    balance: Annotated[
        bool, typer.Option("--balance", help="Balance every die that is not weighted.")
    ] = False,
    sliced: Annotated[bool, typer.Option("--slice", help="Balance on PrusaSlicer's own G-code.")] = False,
    profile: Annotated[
        Path | None, typer.Option(metavar="FILE", help="With --slice, a configuration from PrusaSlicer.")
    ] = None,
    seed: Annotated[int, typer.Option(min=0, metavar="S", help="The same seed gives the same throws.")] = 0,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Solve a layout's balance and weights into plain dimensions."""
    from functools import partial

    from dicecad.layout.read import load
    from dicecad.layout.write import save
    from dicecad.proofs.claims import require
    from dicecad.tuning.tune import tune

    if profile and not sliced:
        raise InputError("--profile is only for slicing.", "Add --slice.")
    weigh = None
    if sliced:
        from dicecad.printing.slicer import sliced_mass

        weigh = partial(sliced_mass, profile=profile)
    design = load(layout, settings or ())
    require(design)

    results = []
    problems: list[Problem] = []
    for die in design.dice:
        try:
            tuned = tune(
                die.but(balance="auto") if balance and die.balance == "none" else die, weigh=weigh, seed=seed
            )
        except CheckError as error:
            problems += error.problems
            continue
        results.append(tuned)
        if not as_json:
            notes = tuned.notes or ("Nothing to solve.",)
            print(f"{die.name}:", *notes, sep="\n  " if len(notes) > 1 else " ", flush=True)
        for warning in tuned.warnings:
            warn(f'die "{die.name}": {warning}')
    if problems:
        raise CheckError.of(problems)

    saved = output and save(design.model_copy(update={"dice": tuple(one.die for one in results)}), output)
    if as_json:
        print_json({"dice": [tuned.to_json() for tuned in results], "file": saved and str(saved)})
    else:
        print(f"Saved {saved}" if saved else "Nothing was saved. Add -o FILE to keep it.")
