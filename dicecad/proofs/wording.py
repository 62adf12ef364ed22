"""Chances, cycles and counter-examples in words."""

from collections.abc import Sequence
from fractions import Fraction

from dicecad.odds.duels import Cycle
from dicecad.odds.fairness import Flaw, Tie, WrongPlace

LONGEST_FRACTION = 24  # characters; a longer one says less than its decimal


def chance_text(chance: Fraction, unlike: Fraction | None = None) -> str:
    """The fraction if it is short, or else a decimal with enough digits to tell it from `unlike`."""
    if chance.denominator < 10**LONGEST_FRACTION and len(str(chance)) <= LONGEST_FRACTION:
        return str(chance)
    for digits in (6, 10, 15):
        text = f"{float(chance):.{digits}g}"
        if float(chance) and (unlike is None or text != f"{float(unlike):.{digits}g}"):
            return text
    return str(chance)


def percent(chance: Fraction) -> str:
    return f"{float(chance):.2%}" if chance == 0 or chance * 20_000 >= 1 else "<0.01%"


def error_text(error: Fraction) -> str:
    """A relative error, which may be far below one per cent."""
    return f"{float(error):,.0%}" if error >= 1 else f"{float(error) * 100:.3g}%"


def cycle_text(cycle: Cycle, names: Sequence[str]) -> str:
    return " > ".join(names[die] for die in (*cycle, cycle[0]))


def flaw_text(flaw: Flaw, names: Sequence[str]) -> str:
    """The worst case as a clause, such as: "a" goes first with chance 5/9, not 1/2."""
    if isinstance(flaw, Tie):
        return f'"{names[flaw.dice[0]]}" and "{names[flaw.dice[1]]}" can tie on {flaw.value}'
    chances = f"chance {chance_text(flaw.chance, flaw.fair)}, not {flaw.fair}"
    if isinstance(flaw, WrongPlace):
        event = f"takes place {flaw.place + 1}" if flaw.place else "goes first"
        return f'"{names[flaw.die]}" {event} with {chances}'
    return f"the order {' > '.join(names[die] for die in flaw.order)} has {chances}"
