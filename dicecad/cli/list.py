"""`dicecad list`."""

from dicecad.cli.console import JsonOption, print_json, print_table


def command(as_json: JsonOption = False) -> None:
    """Show the shipped layouts and the shapes."""
    from dicecad.layout.shipped import descriptions
    from dicecad.shapes.catalogue import SHAPES

    described = descriptions()
    layouts = [{"name": name, "description": text} for name, text in described.items()]
    shapes = [
        {"name": name, "description": kind.about, "fair": kind.fair, "takes": kind.parameters}
        for name, kind in SHAPES.items()
    ]
    if as_json:
        print_json({"layouts": layouts, "shapes": shapes})
        return
    print_table(["layout", "what it is"], described.items())
    print()
    print_table(
        ["shape", "what it is", "fair by symmetry", "takes"],
        [
            (name, kind.about, "yes" if kind.fair else "no", ", ".join(kind.parameters))
            for name, kind in SHAPES.items()
        ],
    )
