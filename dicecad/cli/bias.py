"""`dicecad bias`: mass, offset and the chance of each face."""

from typing import Annotated

import typer

from dicecad.cli.console import print_json, warn
from dicecad.cli.options import JsonOption, Printer, ProfileOption, SeedOption, SetOption, ThrowsOption
from dicecad.errors import CheckError


def command(
    source: Annotated[
        str,
        typer.Argument(
            metavar="LAYOUT|MESH|GCODE",
            help="A layout, the name of a shipped one, an STL, 3MF, OBJ or PLY file, or G-code.",
        ),
    ],
    throws: ThrowsOption = None,
    seed: SeedOption = 0,
    surface: Annotated[
        str, typer.Option(metavar="NAME", help="table, felt, glass, or one that `rolls` has fitted.")
    ] = "table",
    sliced: Annotated[bool, typer.Option("--slice", help="Weigh each die as PrusaSlicer prints it.")] = False,
    profile: ProfileOption = None,
    max_bias: Annotated[
        float | None,
        typer.Option(metavar="P", help="Fail if a chance is further than this from intended, such as 0.002."),
    ] = None,
    printer: Annotated[
        Printer | None,
        typer.Option(case_sensitive=False, help="Whose layers and errors of size count among the causes."),
    ] = None,
    size_error: Annotated[
        float | None,
        typer.Option(metavar="MM", help="How far a thickness may be out. Default: 0.1, or 0.05 in resin."),
    ] = None,
    settings: SetOption = None,
    as_json: JsonOption = False,
) -> None:
    """Show each die's mass, the chance of each face, and what biases it."""
    from dicecad.api.bias import Bias, bias_of_set
    from dicecad.cli.bias_text import print_bias, print_effects

    shown: list[Bias] = []

    def show(die: Bias) -> None:
        if not as_json:
            print_bias(die, first=not shown)
        shown.append(die)
        for warning in die.warnings:
            warn(f'die "{die.name}": {warning}')

    found = bias_of_set(
        source,
        settings or (),
        throws=throws,
        seed=seed,
        surface=surface,
        sliced=sliced,
        profile=profile,
        max_bias=max_bias,
        printer=printer.value if printer else None,
        size_error=size_error,
        on_die=show,
    )
    if as_json:
        print_json(found.to_json())
    elif len(shown) > 1:  # for one die, the table would repeat its own
        print_effects(found.claims, thrown=throws != 0)
    for warning in found.warnings:
        warn(warning)
    if found.failures:
        raise CheckError.of(found.failures)
