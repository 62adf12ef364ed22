"""A layout file to a design."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from dicecad.errors import InputError, Problem
from dicecad.files import file_stem, folded, read_bytes
from dicecad.layout.design import FORMAT_VERSION, MAX_DICE, Design, Die, SetKeys
from dicecad.layout.merge import keys_of, merged, overridden
from dicecad.layout.shipped import find
from dicecad.layout.tree import Keys, parse, tree_of
from dicecad.layout.validate import Validator
from dicecad.layout.values import MAX_FACES, number_in, range_length

MAX_BYTES = 2_000_000
MAX_FACES_IN_ALL = 500_000  # a range makes many faces of a few bytes

_NOT_LAYOUTS = (".stl", ".3mf", ".obj", ".glb", ".gcode", ".bgcode")
_EXAMPLE = "The least that works is `dice: [{faces: [1, 2, 3, 4, 5, 6]}]`."


@dataclass(frozen=True)
class CheckedLayout:
    """All that is wrong with a layout, and what is left that is sound."""

    problems: tuple[Problem, ...]
    dice: tuple[Die, ...] = ()  # those with nothing wrong of their own
    design: Design | None = None  # of those dice; None if something is wrong with the set as a whole

    def whole(self) -> Design:
        """The design, or else an `InputError` that lists every problem."""
        if self.problems or self.design is None:
            raise InputError.of(self.problems)
        return self.design


def load(source: str | Path, overrides: Sequence[str] = ()) -> Design:
    """The design in a layout file or a shipped layout. An `InputError` lists every problem found."""
    return read(source, overrides).whole()


def read(source: str | Path | Mapping[str, Any], overrides: Sequence[str] = ()) -> CheckedLayout:
    """A layout file, a shipped layout, or the keys of a layout or of one die, after `--set` settings.

    It never raises, so that one bad die need not cost the others.
    """
    try:
        if isinstance(source, Mapping):
            keys = source if {"dice", "defaults"} & set(source) else {"dice": [source]}
            return _checked(tree_of(keys), Path("dice"), overrides)
        path = find(source)
        return read_text(read_bytes(path, MAX_BYTES, "layout"), path, overrides)
    except InputError as error:
        return CheckedLayout(error.problems)


def read_text(text: bytes, path: Path, overrides: Sequence[str] = ()) -> CheckedLayout:
    """As `read`, for a layout that is taken to lie at `path`."""
    try:
        _refuse_long_lists(text, path)
        return _checked(parse(text, str(path)), path, overrides)
    except InputError as error:
        if path.suffix.lower() in _NOT_LAYOUTS:
            remedy = "`dicecad bias` measures such a file. The other commands take a YAML layout."
            return CheckedLayout((Problem("this is a mesh or G-code, not a layout.", remedy, str(path)),))
        return CheckedLayout(error.problems)


def _checked(tree: Any, path: Path, overrides: Sequence[str]) -> CheckedLayout:
    top, dice = overridden(*_split(tree, path), overrides, str(path))
    faces = 0
    for die in dice:
        if (faces := faces + min(_face_count(die.get("faces")), MAX_FACES)) > MAX_FACES_IN_ALL:
            raise _too_many_faces(f"{path}:{die.line}")
    return _validate(top, dice, path)


def _refuse_long_lists(text: bytes, path: Path) -> None:
    """Before parsing, which takes a minute for a million values."""
    if text.count(b",") > MAX_FACES:
        runs = [run.count(b",") + 1 for run in text.split(b":")]
        if max(runs) > MAX_FACES + 1 or sum(runs) - len(runs) > 2 * MAX_FACES_IN_ALL:
            raise _too_many_faces(str(path))


def _face_count(faces: Any) -> int:
    listed = faces.split(",") if isinstance(faces, str) else faces if isinstance(faces, list) else ()
    return sum(range_length(face) if isinstance(face, str) else 1 for face in listed)


def _too_many_faces(where: str) -> InputError:
    what = f"there are more than the limit of {MAX_FACES:,} faces on a die, or {MAX_FACES_IN_ALL:,} in all."
    return InputError(what, "List fewer, or split the dice among several layouts.", where)


def same_file_key(name: str) -> str:
    """Equal for two names of dice or sets that would share a file."""
    return folded(file_stem(name))


def _split(tree: Any, path: Path) -> tuple[Keys, list[Keys]]:
    """The layout's own keys, and each die's keys laid over the defaults."""
    if not isinstance(tree, Keys):
        what = "the file is empty." if tree is None else "this is not a layout: it has no `dice:` key."
        raise InputError(what, _EXAMPLE, f"{path}:{getattr(tree, 'line', 1)}")

    def refuse(key: str, what: str, remedy: str) -> InputError:
        return InputError(what, remedy, f"{path}:{tree.lines.get(key, tree.line)}")

    version = number_in(str(tree.get("version") or 1))
    if version is not None and version > FORMAT_VERSION:
        what = f"the layout is in format version {float(version):g}, newer than this dicecad reads."
        raise refuse("version", what, f"Upgrade dicecad; this one reads up to version {FORMAT_VERSION}.")
    if version not in range(1, FORMAT_VERSION + 1):
        raise refuse("version", "that is not a format version.", f"Write `version: {FORMAT_VERSION}`.")
    tree.put("version", int(version or 1), tree.lines.get("version", tree.line))
    defaults, listed = tree.pop("defaults", None) or Keys(), tree.pop("dice", None) or []
    if not isinstance(defaults, Keys):
        raise refuse("defaults", "defaults is not a mapping.", "Write, for example, `defaults: {size: 16}`.")
    if not isinstance(listed, list):
        raise refuse("dice", "dice is not a list.", f'Start each die with "- ". {_EXAMPLE}')
    if len(listed) > MAX_DICE:
        what = f"there are {len(listed):,} dice, more than the limit of {MAX_DICE:,}."
        raise refuse("dice", what, "Split them among several layouts.")

    dice = []
    for number, keys in enumerate((keys for keys in listed if keys is not None), 1):
        if not isinstance(keys, Keys):
            raise InputError(
                f"die {number} is not a mapping of keys.", _EXAMPLE, f"{path}:{getattr(keys, 'line', 1)}"
            )
        dice.append(merged(defaults, keys))
        if dice[-1].get("name") is None:
            dice[-1].put("name", f"die-{number}", keys.line)
    for key in [key for key, value in tree.items() if getattr(value, "anchored", False)]:
        if key not in keys_of(SetKeys):
            del tree[key]  # it is only there to be merged into dice
    if tree.get("name") is None:
        tree.put("name", path.stem[:100].strip() or "dice", tree.line)
    return tree, dice


def _validate(top: Keys, trees: list[Keys], path: Path) -> CheckedLayout:
    folder = path.parent.absolute()
    dice, of_dice, faces = [], [], 0
    for tree in trees:
        validator = Validator(str(path), folder, f'die "{str(tree["name"])[:100]}"')
        die = validator.validate(Die, tree)
        of_dice += validator.problems
        faces += len(die.faces) if die else 0
        if faces > MAX_FACES_IN_ALL:
            raise _too_many_faces(f"{path}:{tree.line}")
        if die and not validator.problems:
            dice.append(die)

    validator = Validator(str(path), folder)
    keys = validator.validate(SetKeys, top)
    of_set = validator.problems + _collisions(trees, path)
    if not trees:
        of_set.append(Problem("the layout has no dice.", _EXAMPLE, f"{path}:{top.line}"))
    unprovable = bool(of_dice and top.get("claims"))
    design = Design(**dict(keys), dice=tuple(dice)) if keys and dice and not (of_set or unprovable) else None
    return CheckedLayout(tuple(of_set + _once_each(of_dice)), tuple(dice), design)


def _once_each(problems: list[Problem]) -> list[Problem]:
    """A mistake in `defaults` is found in every die, and told for the first."""
    first: dict[tuple[str, str], Problem] = {}
    for problem in problems:
        first.setdefault((problem.where.partition(': die "')[0], problem.what), problem)
    return list(first.values())


def _collisions(dice: list[Keys], path: Path) -> list[Problem]:
    seen: dict[str, Keys] = {}
    problems = []
    for die in dice if len(dice) > 1 else ():
        other = seen.setdefault(same_file_key(str(die["name"])), die)
        if other is not die:
            problems.append(
                Problem(
                    f'its file name would collide with that of die "{other["name"]}" on line {other.line}.',
                    "Give each die a name that differs by more than letter case or punctuation.",
                    f'{path}:{die.lines["name"] or die.line}: die "{die["name"]}"',
                )
            )
    return problems
