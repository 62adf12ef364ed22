"""`dicecad new`."""

from pathlib import Path
from typing import Annotated

import typer


def command(
    file: Annotated[
        Path | None, typer.Argument(help="Where to save it. Without this, it is printed.")
    ] = None,
) -> None:
    """Start a layout from a commented example."""
    from dicecad.layout.starter import STARTER, write_starter

    if file is None:
        print(STARTER, end="")
    else:
        path = write_starter(file)
        print(f"Wrote {path}. Edit it, then run: dicecad build {path}")
