"""A tree of typed text to a validated section, with each complaint put in the user's terms."""

import re
from pathlib import Path
from typing import Any, TypeVar

from pydantic import ValidationError
from pydantic_core import ErrorDetails

from dicecad.errors import Problem, suggest
from dicecad.layout.design import SetKeys
from dicecad.layout.face import SIDES, Face
from dicecad.layout.merge import UNSET, keys_of
from dicecad.layout.origin import KeyPath, Origin
from dicecad.layout.section import Section
from dicecad.layout.tree import LABEL_MAPS, Keys
from dicecad.layout.values import is_path, path_from

S = TypeVar("S", bound=Section)

_BOUNDS = {
    "greater_than": ("small", "more than", "gt"),
    "greater_than_equal": ("small", "at least", "ge"),
    "less_than": ("large", "less than", "lt"),
    "less_than_equal": ("large", "at most", "le"),
}
_EXPECTED = {
    "int": "a whole number",
    "bool": "true or false",
    "string": "one line of text",
    "path": "a file name",
    "tuple": "a list such as [1, 2, 3]",
    "model": "a mapping of `key: value` lines",
    "dict": "a mapping of `key: value` lines",
}


class Validator:
    """Validates one section of a file, such as a die, and gathers all that is wrong with it."""

    def __init__(self, file: str, folder: Path, subject: str = "") -> None:
        self.file, self.folder, self.subject = file, folder, subject
        self.lines: dict[KeyPath, int] = {}
        self.problems: list[Problem] = []

    def validate(self, model: type[S], tree: Keys) -> S | None:
        self.lines[()] = getattr(tree, "line", 0)
        plain = self._plain(tree, model, ())
        origin = {"origin": Origin(self.file, self.lines)} if "origin" in model.model_fields else {}
        try:
            return model.model_validate(plain | origin if origin else plain)
        except ValidationError as error:
            for details in error.errors(include_url=False):
                self._complain(details["loc"], *_explain(details))
            return None

    def _complain(self, path: KeyPath, what: str, remedy: str) -> None:
        where = Origin(self.file, self.lines).where(*path)
        if self.lines.get(path) == 0 and path and self.lines[()]:
            where += " (with --set)"
        self.problems.append(Problem(what, remedy, f"{where}: {self.subject}" if self.subject else where))

    def _plain(self, tree: Any, model: type[Section] | None, path: KeyPath) -> Any:
        """The tree less its unknown and empty keys, with its files found and its lines noted."""
        if isinstance(tree, list):
            for index, item in enumerate(tree):
                if getattr(item, "line", 0) not in (0, self.lines.get(path)):
                    self.lines[(*path, index)] = item.line
            return [self._plain(item, model, (*path, index)) for index, item in enumerate(tree)]
        for key, first, again in getattr(tree, "repeats", ()):
            self.lines[(*path, key, "again")] = again
            what = f'the key "{key}" is repeated; it is also on line {first}.'
            self._complain((*path, key, "again"), what, 'Keep one, or start a new die with "- ".')
        if not isinstance(tree, Keys) or model is None:
            return tree
        if path and path[-1] in LABEL_MAPS:
            self.lines |= {(*path, label): line for label, line in tree.lines.items()}
            return {label: self._plain(value, model, (*path, label)) for label, value in tree.items()}
        if model is Face and path[-1] == "faces":  # a cube's faces by name
            self.lines |= {(*path, index): tree.lines[side] for index, side in enumerate(tree)}
            return {side: self._plain(tree[side], model, (*path, i)) for i, side in enumerate(tree)}
        plain, previous = {}, None
        for key, value in tree.items():
            self.lines[(*path, key)] = tree.lines[key]
            if key not in keys_of(model):
                self._complain((*path, key), *_unknown_key(key, value, previous, model))
            elif value is None and key == "colour":
                self._complain((*path, key), "colour is empty.", 'A # starts a comment: write "#008080".')
            elif not _is_null(key, value):
                inner = self._plain(value, keys_of(model)[key], (*path, key))
                plain[key] = path_from(self.folder, value) if is_path(key, value) else inner
            previous = value
        return plain


def _is_null(key: str, value: Any) -> bool:
    unquoted = isinstance(value, str) and not getattr(value, "quoted", False)
    spelt_out = unquoted and key not in ("text", "name") and value in ("null", "~")
    return value is None or value is UNSET or spelt_out


def _unknown_key(key: str, value: Any, previous: Any, model: type[Section]) -> tuple[str, str]:
    if value is None and key[:1].isdigit() and isinstance(previous, str):
        return (
            f'"{previous},{key}" has a decimal comma, or is a list without brackets.',
            f"Write {previous}.{key} with a point, or put the list in [ ].",
        )
    if value is None and ":" in key:
        return f'"{key}" has no space after its colon.', f"Write {key.replace(':', ': ', 1)}."
    if not key:
        return "a ? or : stands alone.", 'Put a symbol in quotes, as in "?".'
    if key in SIDES:
        return f'"{key}" is not a key here.', "Indent it under `faces:`."
    homes = [home for home, section in keys_of(model).items() if section and key in keys_of(section)]
    if homes:
        return f'"{key}" is not a key here.', f"Put it under {' or '.join(f'`{home}`' for home in homes)}."
    known = [*keys_of(model), *(["dice", "defaults"] if model is SetKeys else [])]
    return f'"{key}" is not a known key.', suggest(key, known)


def _explain(details: ErrorDetails) -> tuple[str, str]:
    kind, context, path = details["type"], details.get("ctx", {}), details["loc"]
    key = ".".join(f"#{part + 1}" if isinstance(part, int) else part for part in path).replace(".#", " #")
    typed = details["input"]
    typed = f"{typed:g}" if isinstance(typed, float) else str(typed)[:40]
    if kind == "dicecad":
        return (f"{key}: " if key else "") + context["what"], context["remedy"]
    if kind in _BOUNDS:
        size, relation, bound = _BOUNDS[kind]
        return f"{key} is {typed}, which is too {size}.", f"Make it {relation} {context[bound]}."
    if kind == "literal_error":
        return f'{key} cannot be "{typed}".', suggest(typed, re.findall(r"'([^']*)'", context["expected"]))
    if kind == "missing":
        return f"{key} is missing.", "Add it."
    if kind in ("too_long", "string_too_long"):
        remedy = f"The limit is {context['max_length']}."
        return f"{key} is too long.", remedy + " Write decimals with a point." * (kind == "too_long")
    if expected := _EXPECTED.get(kind.split("_")[0]):
        return f"{key} is not {expected}.", f"Write {expected}; `dicecad new` shows an example."
    return f"{key}: {details['msg']}.", "`dicecad new` shows an example."
