"""What is asked of a pool, from its text: "3 hits and a surge", or "hit vs block"."""

import re
from collections.abc import Collection
from fractions import Fraction

from dicecad.odds.pools.pool import VALUE, Condition, Need
from dicecad.odds.pools.scanner import NUMBER, Scanner

_WORDS = {
    "at least": ">=",
    "at most": "<=",
    "exactly": "=",
    "more than": ">",
    "fewer than": "<",
    "less than": "<",
}
_SIGNS = {"≥": ">=", "≤": "<=", "==": "="}
_SIGN = "[<>=]=|[<>=≥≤]"
_AFTER = rf"$| ?(?:[,&+]|{_SIGN})| (?:and|or|{'|'.join(_WORDS)}) "
_VERSUS = r" (?:vs\.?|versus|against) "


def read_need(text: str, symbols: Collection[str]) -> Need:
    """Conditions joined by "and", and rows of those by "or"."""
    scanner = Scanner(text, "--need")
    rows = [[_condition(scanner, symbols)]]
    commas = False
    while joint := scanner.take(r",? ?(or\b)|,? ?and\b|[,&+]"):
        commas |= joint[0] == ","
        if joint[1]:
            rows.append([])
        rows[-1].append(_condition(scanner, symbols))
    scanner.finish('Write conditions such as "3 hit and no skull" or "value >= 15".')
    if commas and len(rows) > 1:
        raise scanner.error('beside "or", a comma could mean either "and" or "or".', "Write the word.")
    return tuple(map(tuple, rows))


def read_comparison(text: str, symbols: Collection[str]) -> tuple[str, str]:
    """The symbol to count in each of two pools. One name stands for both."""
    scanner = Scanner(text, "--compare")
    first = _symbol(scanner, symbols, f"$|{_VERSUS}")
    return first, _symbol(scanner, symbols, "$") if scanner.take(_VERSUS[1:]) else first


def _condition(scanner: Scanner, symbols: Collection[str]) -> Condition:
    if (symbol := scanner.name(symbols, _AFTER)) is not None:
        test = scanner.take(rf"({_SIGN}|{'|'.join(_WORDS)}) ?(-?{NUMBER})")
        if not test:
            return Condition(symbol, ">=", 1)
        return Condition(symbol, (_SIGNS | _WORDS).get(test[1].lower(), test[1]), Fraction(test[2]))
    if scanner.take(r"no "):
        return Condition(_symbol(scanner, symbols, _AFTER), "=", 0)
    word = scanner.take("|".join(_WORDS))
    amount = scanner.take(rf"(-?{NUMBER})(\+| or more\b)?|(?:an?|one) ")
    comparison = _WORDS[word[0].lower()] if word else ">="
    bare = amount and VALUE in symbols and re.match(r"(?i)$|[,&]|(?:and|or) ", scanner.rest)  # "at least 8"
    if amount and bare and not (word or amount[2]):
        raise scanner.error(
            f"{amount[0]} alone could mean exactly that or at least that.",
            f'Write "exactly {amount[0]}" or "at least {amount[0]}".',
        )
    symbol = VALUE if bare else _symbol(scanner, symbols, _AFTER)
    if amount and amount[1] == "0" and symbol != VALUE and not (word or amount[2]):
        raise scanner.error(
            f'"0 {symbol}" would mean 0 or more, which is any throw.', f'Write "no {symbol}".'
        )
    return Condition(symbol, comparison, Fraction(amount[1] or 1) if amount else 1)


def _symbol(scanner: Scanner, symbols: Collection[str], before: str) -> str:
    symbol = scanner.name(symbols, before)
    if symbol is None:
        raise scanner.unknown("symbol", symbols, before)
    return symbol
