"""Many different dice in one command."""

import tempfile
from functools import partial

from building import BARE, tutorial_layout
from harness import DICECAD, Ratio, in_turns, run_once


def measure() -> list[Ratio]:
    with tempfile.TemporaryDirectory() as folder:
        run_once([*DICECAD, "build", tutorial_layout(folder, 2), "--jobs", 2])  # to warm the caches
        some, many = ([*DICECAD, "build", tutorial_layout(folder, count)] for count in (200, 2000))
        turns = [([*BARE, 200], 1), (some, 1), (some, 2)]
        bare, alone, shared = in_turns([partial(run_once, what, cores=cores) for what, cores in turns], 3)
        large = run_once(many, cores=2)
    return [
        Ratio("CPU for 200 dice, on two cores / the bare script's", shared.cpu_s, bare.cpu_s, at_most=1.5),
        Ratio("200 dice on one core / on two", alone.wall_s, shared.wall_s, at_least=1.7),
        Ratio("2,000 dice / 200", large.wall_s, shared.wall_s, at_most=11),
        Ratio("the largest process, for 2,000 / 300 MB", large.peak_mb, 300, at_most=1, unit="MB"),
    ]
