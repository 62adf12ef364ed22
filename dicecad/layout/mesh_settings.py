"""`--set` for a die that comes from a mesh or G-code, where only the material can be set."""

from collections.abc import Sequence
from pathlib import Path

from dicecad.errors import InputError
from dicecad.layout.material import Material
from dicecad.layout.merge import merged, parse_setting, setting_keys
from dicecad.layout.tree import Keys, key_name
from dicecad.layout.validate import Validator


def material_from(overrides: Sequence[str], source: str) -> Material | None:
    """The material that settings such as material.infill=15% describe, or None if there are none."""
    keys = Keys()
    for setting in overrides:
        path, value = parse_setting(setting)
        if key_name(path[0]) != "material":
            raise InputError(
                "only the material can be set for a mesh or G-code.",
                "Write, for example, --set material=resin or --set material.infill=15%.",
                f"--set {setting}",
            )
        keys = merged(keys, setting_keys(path, value))
    if not keys.get("material"):
        return None
    validator = Validator(source, Path(), "material")
    material = validator.validate(Material, keys["material"])
    if validator.problems:
        raise InputError.of(validator.problems)
    return material
