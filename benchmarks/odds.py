"""Exact odds and searches, as whole processes, against building the `rpg` set."""

import tempfile
from pathlib import Path

from harness import DICECAD, Ratio, dicecad, run_once


def measure() -> list[Ratio]:
    build_s = dicecad("build", "rpg").wall_s
    with tempfile.TemporaryDirectory() as folder:
        equalised, seven = Path(folder, "equalised.yaml"), Path(folder, "seven.yaml")
        run_once([*DICECAD, "find", "go-first", "--layout", "vanetti", "--equalise", "-o", equalised])
        jobs = (
            ("odds of five 1440-sided dice", 1, ("odds", equalised)),
            ("odds of five 1440-sided dice, as JSON", 1, ("odds", equalised, "--json")),
            ("the 125 Sicherman pairs of d60s", 1, ("find", "sicherman", "--sides", 60)),
            ("seven players, constructed and proved", 5, ("find", "go-first", "--players", 7, "-o", seven)),
            ("odds of those seven dice", 5, ("odds", seven)),
        )
        return [
            Ratio(f"{what} / building rpg", dicecad(*arguments).wall_s, build_s, at_most=bound)
            for what, bound, arguments in jobs
        ]
