"""`--set` for a die that comes from a mesh or G-code, where only the material can be set."""

from collections.abc import Sequence
from pathlib import Path

from dicecad.errors import InputError
from dicecad.layout.design import Die
from dicecad.layout.material import Material
from dicecad.layout.merge import override
from dicecad.layout.tree import Keys, key_name
from dicecad.layout.validate import Validator


def material_from(overrides: Sequence[str], source: str) -> Material | None:
    """The material that settings such as material.infill=15% describe, or None if there are none."""
    dice = [Keys()]
    for setting in overrides:
        if key_name(setting.partition("=")[0].partition(".")[0]) != "material":
            raise InputError(
                "only the material can be set for a mesh or G-code.",
                "Write, for example, --set material=resin or --set material.infill=15%.",
                f"--set {setting}",
            )
        _, dice = override(Keys(), dice, setting)
    validator = Validator(source, Path())
    die = validator.validate(Die, dice[0], faces=("1",))
    if die is None or validator.problems:
        raise InputError.of(validator.problems)
    return die.material if overrides else None
