"""How near the throws of a weighted die came to its targets."""

from collections.abc import Sequence

from dicecad.simulation.bias import Outcome, range_text


def target_lines(outcomes: Sequence[Outcome]) -> list[str]:
    """Target against achieved, as the lines of a table in plain text."""
    width = max(len("label"), *(len(outcome.label) for outcome in outcomes))
    lines = [f"{'label':<{width}}  target  achieved  95 % interval     across surfaces"]
    for row in outcomes:
        ranges = (range_text(pair) for pair in (row.interval, row.spread) if pair)
        lines.append(f"{row.label:<{width}}  {row.intended:.4f}  {row.thrown:8.4f}  {'  '.join(ranges)}")
    return lines
