"""Laying a die's own keys over `defaults`, and `--set` over both."""

import os
from functools import cache
from typing import Any, get_args

from dicecad.errors import InputError, suggest
from dicecad.layout.design import Design, Die
from dicecad.layout.section import Section
from dicecad.layout.tree import Keys, key_name, parse


@cache
def keys_of(model: type[Section]) -> dict[str, type[Section] | None]:
    """The keys that a layout may give a section, each with the section that it holds, if any."""

    def section_in(annotation: Any) -> type[Section] | None:
        if isinstance(annotation, type) and Section in annotation.__mro__:
            return annotation
        return next(filter(None, map(section_in, get_args(annotation))), None)

    return {
        key: section_in(field.annotation) for key, field in model.model_fields.items() if not field.exclude
    }


def merged(under: Keys, over: Keys, model: type[Section] = Die) -> Keys:
    """`over` laid on `under`. Sections such as `edges` merge; any other value replaces."""
    result = Keys()
    result.line = over.line or under.line
    result.repeats = under.repeats + over.repeats
    for source in (under, over):
        for key, value in source.items():
            section, line = keys_of(model).get(key), source.lines[key]
            if section and key != "faces":
                if section.shorthand and isinstance(value, str):
                    value = _nested([section.shorthand], value, line)
                if isinstance(value, Keys) and isinstance(result.get(key), Keys):
                    value = merged(result[key], value, section)
            result.put(key, value, line)
    return result


def _nested(path: list[str], value: Any, line: int) -> Any:
    for key in reversed(path):
        keys = Keys()
        keys.put(key, value, line)
        value = keys
    return value


def override(top: Keys, dice: list[Keys], setting: str) -> tuple[Keys, list[Keys]]:
    """Apply one KEY=VALUE to the layout's own keys, to every die, or to the die that KEY starts with."""
    where = f"--set {setting}"
    typed, equals, text = setting.partition("=")
    if not equals or not typed.strip():
        raise InputError("this is not of the form KEY=VALUE.", "Write, for example, --set size=20.", where)
    text = text.strip()
    value = (
        _without_lines(parse(os.fsencode(text), where)) if text[:1] in ("[", "{", '"', "'") else text or None
    )
    path = [key_name(part) for part in typed.split(".")]
    if path[0] in keys_of(Design) and path[0] != "dice":
        return merged(top, _nested(path, value, 0), Design), dice

    chosen = range(len(dice))
    if path[0] == "defaults" and len(path) > 1:
        path = path[1:]
    elif path[0] not in keys_of(Die):
        names = [key_name(str(die["name"])) for die in dice]
        path = path[1:] if path[0] == "dice" and len(path) > 1 else path
        # A die's name may itself hold dots.
        named = [length for length in range(1, len(path)) if ".".join(path[:length]) in names]
        if named:
            index, path = names.index(".".join(path[: named[-1]])), path[named[-1] - 1 :]
        elif len(path) > 1 and path[0] in map(str, chosen):
            index = int(path[0])
        else:
            raise InputError(
                f'"{path[0]}" is not a key, nor a die followed by a key.',
                suggest(path[0], [*keys_of(Die), *(f"{name}.size" for name in names[:20])]),
                where,
            )
        chosen, path = range(index, index + 1), path[1:]
    change = _nested(path, value, 0)
    return top, [merged(die, change) if index in chosen else die for index, die in enumerate(dice)]


def _without_lines(value: Any) -> Any:
    """Line 0 marks a value that came from the command line."""
    if isinstance(value, Keys):
        value.lines = dict.fromkeys(value, 0)
    if hasattr(value, "line"):
        value.line = 0
    for child in value.values() if isinstance(value, dict) else value if isinstance(value, list) else ():
        _without_lines(child)
    return value
