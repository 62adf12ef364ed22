"""What the readers of G-code, meshes and tallies share."""

from json import detect_encoding
from pathlib import Path

from dicecad.errors import InputError


def as_text(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as the byte-order mark says. Any other byte reads as U+FFFD."""
    return data.decode(detect_encoding(data), "replace")


def placed(error: InputError, path: str | Path) -> InputError:
    """A parser's error, with `line 7` turned into `path:7`."""
    what, remedy, where = error.problems[0]
    return InputError(what, remedy, f"{path}:{where.removeprefix('line ')}" if where else str(path))
