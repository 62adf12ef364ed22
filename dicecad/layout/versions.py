"""The defaults that changed between versions of the layout format."""

from dicecad.layout.design import Die


def with_defaults(die: Die) -> Die:
    """The die with the defaults of its version written out."""
    if (die.version or 1) < 2 or die.material.profile is not None:
        return die
    return die.model_copy(update={"material": die.material.model_copy(update={"profile": "prusa"})})
