"""Working out the odds of a pool of a design's dice."""

from collections.abc import Iterator, Sequence
from functools import partial

from dicecad.errors import InputError
from dicecad.layout.design import Die
from dicecad.layout.face import Face
from dicecad.odds.pools.conditions import read_comparison, read_need
from dicecad.odds.pools.count import Count, check_work
from dicecad.odds.pools.pool import VALUE, Outcome, Pool
from dicecad.odds.pools.read import read_pool
from dicecad.odds.roll import Roll, Value, roll, sum_of, whole_numbers
from dicecad.proofs.pool_results import Contest, Distribution, PoolOdds


def answer(
    dice: Sequence[Die], pool: str, need: str | None, against: str | None, compare: str | None
) -> PoolOdds:
    """Everything is read, and its work estimated, before anything is counted."""
    if compare is not None and against is None:
        raise InputError(
            "there is no other pool to compare with.", "Give a pool to roll against.", "--against"
        )
    kinds = {die.name: partial(_outcomes, die) for die in dice}
    ours = read_pool(pool, kinds, "--pool")
    theirs = None if against is None else read_pool(against, kinds, "--against")
    pools = [ours, theirs] if theirs else [ours]
    # A symbol that is only on the layout's other dice is no mistake: this pool never rolls it.
    elsewhere = (name for die in dice for face in die.faces for name in _symbols(face))
    known = dict.fromkeys([*(name for one in pools for name in one.symbols), *elsewhere])
    pairs = _pairs(ours, theirs, compare, list(known)) if theirs else []
    own = {symbol: Count(ours, [symbol]) for symbol in [*ours.symbols, *(first for first, _ in pairs)]}
    others = {second: Count(theirs, [second]) for _, second in pairs if theirs}
    rows = () if need is None else read_need(need, known)
    needed = list(dict.fromkeys(condition.symbol for row in rows for condition in row))
    joint = [Count(ours, needed, rows)] if rows else []
    check_work([*own.values(), *others.values(), *joint])

    totals = {symbol: count.roll() for symbol, count in own.items()}
    return PoolOdds(
        {symbol: Distribution(totals[symbol]) for symbol in ours.symbols},
        " or ".join(" and ".join(map(str, row)) for row in rows) or None,
        joint[0].chance(rows) if joint else None,
        {
            first if first == second else f"{first} vs {second}": _contest(
                totals[first], others[second].roll()
            )
            for first, second in pairs
        },
        tuple(dict.fromkeys(note for one in pools for note in _notes(one, dice))),
    )


def _symbols(face: Face) -> dict[str, int]:
    """A word or drawing that says nothing else about itself counts as one of itself."""
    label = face.label.strip()
    return face.counts or ({label: 1} if label and face.number is None else {})


def _outcomes(die: Die) -> tuple[Outcome, ...]:
    outcomes = []
    for face, ways in zip(die.faces, whole_numbers(die.weights or [1] * len(die.faces)), strict=True):
        counts: dict[str, Value] = dict(_symbols(face))
        if VALUE in counts:
            raise InputError(
                f'a symbol is called "{VALUE}", which in a pool is the sum of the numbers.',
                "Give the symbol another name.",
                die.where("faces"),
            )
        if face.number is not None:
            counts[VALUE] = face.number if face.number.denominator > 1 else face.number.numerator
        outcomes.append(Outcome(face.label.strip(), counts, ways))
    return tuple(outcomes)


def _pairs(ours: Pool, theirs: Pool, compare: str | None, known: Sequence[str]) -> list[tuple[str, str]]:
    if compare is not None:
        return [read_comparison(compare, known)]
    if shared := [(symbol, symbol) for symbol in ours.symbols if symbol in theirs.symbols]:
        return shared
    raise InputError(
        "the two pools have no symbol in common.",
        f'Say what to compare, such as "{ours.symbols[0]} vs {theirs.symbols[0]}".',
        "--compare",
    )


def _contest(ours: Roll, theirs: Roll) -> Contest:
    lead = sum_of([ours, roll((-count for count in theirs.values), theirs.ways)])
    return Contest(Distribution(roll(lead.values, lead.ways)))


def _notes(pool: Pool, dice: Sequence[Die]) -> Iterator[str]:
    yield from pool.notes
    copies = {die.name: die.copies for die in dice}
    for name, _, outcomes, _ in pool.terms:
        thrown = sum(term.number for term in pool.terms if term.name == name)
        if copies.get(name, 1) not in (1, thrown):
            yield f'`copies` is ignored: the pool has {thrown} of "{name}", not {copies[name]}.'
        words = [one.label for one in outcomes if VALUE not in one.counts and one.label]
        if words and any(VALUE in one.counts for one in outcomes):
            yield f'Face "{words[0]}" of die "{name}" has no number, so it adds 0 to the value.'
