"""`dicecad build`."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from dicecad.cli.console import print_aside, print_json, warn
from dicecad.cli.options import (
    BedOption,
    BoxOption,
    CopiesOption,
    ExtrudersOption,
    FinsOption,
    JsonOption,
    MouldOption,
    Printer,
    ProfileOption,
    SetOption,
)


class Slicer(StrEnum):
    prusa = "prusa"
    bambu = "bambu"


def command(
    layouts: Annotated[
        list[str],
        typer.Argument(metavar="LAYOUT...", help="Layout files, folders of them, or shipped names."),
    ],
    output: Annotated[
        Path, typer.Option("-o", "--output", metavar="DIR", help="The files go in DIR/<set>/.")
    ] = Path("output"),
    formats: Annotated[
        str, typer.Option("--format", metavar="LIST", help="Any of stl, ascii-stl, 3mf, glb.")
    ] = "stl",
    slicer: Annotated[
        Slicer, typer.Option(case_sensitive=False, help="The flavour of 3MF; bambu also suits OrcaSlicer.")
    ] = Slicer.prusa,
    settings: SetOption = None,
    balance: Annotated[
        bool, typer.Option("--balance", help="Move each centre of mass to the centre.")
    ] = False,
    sliced: Annotated[
        bool, typer.Option("--slice", help="Weigh and balance on PrusaSlicer's G-code.")
    ] = False,
    profile: ProfileOption = None,
    fins: FinsOption = False,
    printer: Annotated[
        Printer | None, typer.Option(case_sensitive=False, help="Warn of what is too fine for this printer.")
    ] = None,
    bed: BedOption = None,
    copies: CopiesOption = None,
    extruders: ExtrudersOption = None,
    box: BoxOption = False,
    mould: MouldOption = False,
    jobs: Annotated[
        int | None, typer.Option("--jobs", "-j", min=1, metavar="N", help="Worker processes.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Write checked, printable files: DIR/<set>/<die>.stl."""
    from dicecad.api.build import build_files
    from dicecad.cli.build_text import print_build

    with _progress() as show:
        build = build_files(
            layouts,
            output,
            formats=formats,
            slicer=slicer.value,
            overrides=settings or (),
            balance=balance,
            sliced=sliced,
            profile=profile,
            fins=fins,
            printer=printer.value if printer else None,
            bed=bed,
            copies=copies,
            extruders=extruders,
            box=box,
            mould=mould,
            jobs=jobs,
            keep_going=True,
            on_progress=show,
        )
    if as_json:
        print_json(build.to_json())
    elif build.dice:
        print_build(build)
    for warning in build.warnings:
        warn(warning)
    if build.errors:
        print_aside("\n\n".join(map(str, build.errors)))
        raise typer.Exit(max(error.exit_status for error in build.errors))


@contextmanager
def _progress() -> Iterator[Callable[[int, int], None] | None]:
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.progress import Progress

    with Progress(console=Console(stderr=True), transient=True) as progress:
        task = progress.add_task("Building", total=None)
        yield lambda done, total: progress.update(task, completed=done, total=total)
