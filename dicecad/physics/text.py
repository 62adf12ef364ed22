"""Bytes as text, for the readers of G-code, OBJ and tallies."""

from json import detect_encoding


def as_text(data: bytes) -> str:
    """UTF-8, UTF-16 or UTF-32, as the byte-order mark says. Any other byte reads as U+FFFD."""
    return data.decode(detect_encoding(data), "replace")
