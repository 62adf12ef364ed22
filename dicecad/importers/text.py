"""Lines and lists of names, as the readers of G-code and tables share them."""

import io
from collections.abc import Iterator, Sequence

from dicecad.errors import InputError


def numbered_lines(text: str, limit: int) -> Iterator[tuple[int, str]]:
    """Each line with its number and without its ending, of whichever system."""
    if max(text.count("\n"), text.count("\r")) > limit:
        raise InputError(f"it has more than the limit of {limit:,} lines.", "Use a smaller file.")
    # Over bytes, since StringIO would hold four of them for each letter.
    lines = io.TextIOWrapper(io.BytesIO(text.encode(errors="replace")), "utf-8")
    return ((number, line.rstrip("\n")) for number, line in enumerate(lines, 1))


def listed(names: Sequence[str], most: int = 8) -> str:
    """Such as "A, B and 3 more"."""
    shown = [name[:40] for name in names[:most]] + [f"{len(names) - most} more"] * (len(names) > most)
    return " and ".join(filter(None, [", ".join(shown[:-1]), *shown[-1:]]))
