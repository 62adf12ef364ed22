"""`dicecad view`: the studio, on a layout that is edited elsewhere."""

from pathlib import Path
from typing import Annotated

import typer

from dicecad.cli.options import LayoutArgument, PortOption, SetOption
from dicecad.cli.studio import run


def command(
    layout: LayoutArgument,
    output: Annotated[
        Path | None,
        typer.Option(
            "-o", "--output", metavar="DIR", help="Also keep the files that are made in DIR/<set>/."
        ),
    ] = None,
    port: PortOption = 0,
    settings: SetOption = None,
) -> None:
    """Open a layout in the studio, which follows the file as it is saved."""
    run(layout, port, browser=False, overrides=settings or (), output=output)
