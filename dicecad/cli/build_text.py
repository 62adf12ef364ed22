"""How `dicecad build` prints what it made."""

from dicecad.api.printers import colour_name
from dicecad.api.results import Build, BuiltMould, BuiltPlate
from dicecad.cli.console import print_table


def print_build(build: Build) -> None:
    rows = [
        (
            die.name,
            die.shape,
            f"{die.mass.mass_g:.2f}",
            f"{1000 * sum(die.mass.centre_mm**2) ** 0.5:.1f}",
            " ".join(map(str, die.files)),
        )
        for die in build.dice
    ]
    print_table(["die", "shape", ">mass g", ">offset µm", "files"], rows)
    for note in build.notes:
        print(note)
    for name, colours in build.extruders.items():
        print(f"extruders of {name}: {_legend(colours)}")
    for box in build.kit.boxes:
        size = " x ".join(f"{side:.0f}" for side in box.size_mm)
        print(f"box: {' '.join(map(str, box.files))}")
        dice = f"{len(box.seats)} dice" if len(box.seats) > 1 else "one die"
        print(f"  {size} mm closed, for {dice}, with {box.clearance_mm:g} mm of clearance.")
    for mould in build.kit.moulds:
        _print_mould(mould)
    for plate in build.plate_details:
        _print_plate(plate, build.extruders.get(plate.set))


def _legend(colours: dict[int, str]) -> str:
    return ", ".join(f"{number} is {colour_name(colour)}" for number, colour in colours.items())


def _print_mould(mould: BuiltMould) -> None:
    print(f"mould: {' '.join(map(str, mould.files))}")
    print(
        f"  Silicone, {mould.silicone_ml:.0f} ml: {mould.body_ml:.0f} for the body"
        f" ({mould.depth_mm:.1f} mm deep), then {mould.cap_ml:.0f} for the cap ({mould.cap_mm:g} mm).\n"
        f"  Resin, {mould.resin_ml:.1f} ml a casting; the gutter holds {mould.overflow_ml:.1f} more."
    )


def _print_plate(plate: BuiltPlate, usual: dict[int, str] | None) -> None:
    for path in plate.files:
        print(f"plate: {path}")
    if usual and plate.extruders != usual and set(plate.extruders.values()) <= set(usual.values()):
        print(f"  Extruders: {_legend(plate.extruders)}.")
    if plate.tower:
        print(
            "  Put the prime tower at the back right, from x {:g}, y {:g} to x {:g}, y {:g}.".format(
                *plate.tower
            )
        )
