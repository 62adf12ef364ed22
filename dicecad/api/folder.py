"""A set's folder, in which no two pieces share a file."""

from collections.abc import Mapping
from contextlib import suppress
from pathlib import Path

from dicecad.display import short_list
from dicecad.errors import InputError, Problem
from dicecad.files import file_stem, folded, write_all
from dicecad.layout.design import Design
from dicecad.printing.options import FORMATS

_SUFFIXES = {f".{form}" for form in FORMATS}


class SetFolder:
    """A die's own name is kept for it. Any other goes to the first that asks."""

    def __init__(self, parent: Path, design: Design) -> None:
        self.path = parent / file_stem(design.name)
        self._owners = {folded(file_stem(die.name)): f'the die "{die.name}"' for die in design.dice}
        self._written: set[str] = set()

    def write(self, owner: str, stem: str, files: Mapping[str, bytes]) -> tuple[Path, ...]:
        """Files by what follows `stem`, all or none. `owner` is such as `the die "d6"` or `the box`."""
        names = [(stem + ending).rpartition(".")[0] for ending in files]
        for name in names:
            if (other := self._owners.get(folded(name), owner)) != owner:
                raise InputError(
                    f'the file "{name}" of {owner} would collide with {other}.', "Rename that die."
                )
        paths = write_all({self.path / (stem + ending): data for ending, data in files.items()})
        self._owners |= dict.fromkeys(map(folded, names), owner)
        self._written |= {folded(path.name) for path in paths}
        return paths

    def stale(self) -> list[Problem]:
        """A warning of the meshes that an earlier build left, but for other formats of today's pieces."""
        suffixes = {Path(name).suffix for name in self._written}
        stems = {Path(name).stem for name in self._written}
        names = []
        with suppress(OSError):
            for path in sorted(self.path.iterdir()) if self._written else ():
                name = Path(folded(path.name))
                current = name.suffix not in suffixes and name.stem.partition(".inlay")[0] in stems
                if name.suffix in _SUFFIXES and name.name not in self._written and not current:
                    names.append(path.name)
        if not names:
            return []
        what = f"these files are from an earlier build, and may be out of date: {short_list(names, 12)}."
        return [Problem(what, "Delete them, so that they are not printed by mistake.", str(self.path))]
