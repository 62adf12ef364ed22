"""`dicecad list`."""

from enum import StrEnum
from typing import Annotated

import typer

from dicecad.cli.console import print_json, print_table
from dicecad.cli.options import JsonOption
from dicecad.errors import InputError


class Topic(StrEnum):
    layouts = "layouts"
    shapes = "shapes"
    icons = "icons"


def command(
    topic: Annotated[
        Topic | None, typer.Argument(case_sensitive=False, help="Default: layouts and shapes.")
    ] = None,
    words: Annotated[
        list[str] | None, typer.Argument(metavar="[WORD]", help="For icons, what to look for.")
    ] = None,
    as_json: JsonOption = False,
) -> None:
    """Show the shipped layouts and the shapes, or find icons by name."""
    from dicecad.api.catalogue import shapes, shipped_layouts

    if topic is Topic.icons:
        _icons(" ".join(words or ()), as_json)
        return
    if words:
        raise InputError("only icons can be searched.", f"Run: dicecad list {topic}")
    if as_json:
        everything = {"layouts": shipped_layouts(), "shapes": shapes()}
        print_json({topic: everything[topic]} if topic else everything)
        return
    if topic is not Topic.shapes:
        print_table(
            ["layout", "what it is"], ((row["name"], row["description"]) for row in shipped_layouts())
        )
    if topic is None:
        print()
    if topic is not Topic.layouts:
        rows = (
            (row["name"], row["description"], "yes" if row["fair"] else "no", ", ".join(row["takes"]))
            for row in shapes()
        )
        print_table(["shape", "what it is", "fair by symmetry", "takes"], rows)


def _icons(word: str, as_json: bool) -> None:
    from dicecad.api.icons import find_icons

    names = find_icons(word)
    if as_json:
        print_json({"icons": names})
    else:
        print("\n".join(names) or f'No icon has a name like "{word}".')
