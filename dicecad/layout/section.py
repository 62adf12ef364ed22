"""What every mapping in a layout has in common."""

from typing import Any, ClassVar, Self

from pydantic import BaseModel, ConfigDict, model_validator

from dicecad.arguments import plain


class Section(BaseModel):
    """A frozen mapping that takes only its own keys.

    Where `shorthand` names a key, a lone value stands for it: `edges: round` is `edges: {style: round}`.
    """

    model_config = ConfigDict(
        frozen=True,
        extra="forbid",
        allow_inf_nan=False,
        coerce_numbers_to_str=True,
        defer_build=True,
        serialize_by_alias=True,
    )
    shorthand: ClassVar[str | None] = None

    @classmethod
    def usual(cls) -> Self:
        """With every key at its default. Unlike `cls()`, it builds no validator, which is slow to do."""
        return cls.model_construct()

    def __repr__(self) -> str:
        keys = ", ".join(f"{key}={value!r}" for key, value in self.model_dump(exclude_defaults=True).items())
        return f"{type(self).__name__}({keys})"

    def __str__(self) -> str:
        return repr(self)

    def __hash__(self) -> int:
        values = (frozenset(value.items()) if isinstance(value, dict) else value for _, value in self)
        return hash(tuple(values))

    @model_validator(mode="before")
    @classmethod
    def _spell_out(cls, value: Any) -> Any:
        value = {key: plain(item) for key, item in value.items()} if isinstance(value, dict) else plain(value)
        return {cls.shorthand: value} if cls.shorthand and isinstance(value, str | int | float) else value
