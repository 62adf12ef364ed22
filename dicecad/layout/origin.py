"""Where the values of a layout were typed. Only messages depend on it."""

from collections.abc import Mapping
from dataclasses import dataclass, field
from typing import Annotated

from pydantic import Field, InstanceOf
from pydantic.json_schema import SkipJsonSchema

KeyPath = tuple[str | int, ...]  # the keys and list indices that lead to a value


@dataclass(frozen=True)
class Origin:
    """Where a value was typed. It never makes two values differ."""

    file: str = field(default="", compare=False)
    lines: Mapping[KeyPath, int] = field(default_factory=dict, compare=False)

    def where(self, *keys: str | int) -> str:
        """`file:line` of the value under these keys, or of the nearest thing round it."""
        while keys and keys not in self.lines:
            keys = keys[:-1]
        return f"{self.file}:{self.lines[keys]}" if self.lines.get(keys) else self.file


OriginField = Annotated[SkipJsonSchema[InstanceOf[Origin]], Field(exclude=True, repr=False)]
