"""The simulator against MuJoCo, and `bias` against building the same die."""

import sys
import time
from collections.abc import Callable
from pathlib import Path

from harness import Ratio, dicecad

from dicecad.layout.design import Die
from dicecad.physics.body import body_of
from dicecad.physics.throws import throw
from dicecad.solid.csg import make_solid

sys.path.append(str(Path(__file__).parents[1]))
from tests.physics.other_throws import mujoco_counts

OURS, THEIRS = 100_000, 1000


def per_second(throws: int, run: Callable[[int], object]) -> float:
    run(1)
    start = time.process_time()
    run(throws)
    return throws / (time.process_time() - start)


def against_mujoco(edges: str) -> Ratio:
    """On one core. MuJoCo takes 1 ms steps with no rolling resistance, and stops once the die lies still."""
    solid = make_solid(Die(shape="d6", edges=edges))
    body = body_of(solid)
    ours = per_second(OURS, lambda count: throw(body, count, jobs=1))
    theirs = per_second(THEIRS, lambda count: mujoco_counts(solid.blank.mesh.vertices, body, count))
    return Ratio(f"throws of a {edges} d6, against MuJoCo", ours, theirs, at_least=50, unit="/s")


def measure() -> list[Ratio]:
    biased, built = dicecad("bias", "standard", repeats=3), dicecad("build", "standard")
    return [
        against_mujoco("sharp"),
        against_mujoco("round"),
        Ratio("bias standard, against building it", biased.wall_s, built.wall_s, at_most=10),
    ]
