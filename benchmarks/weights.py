"""Solving a weighted d6, against throwing it two million times."""

import time

from harness import Ratio

from dicecad.layout.design import Die
from dicecad.physics.body import body_of
from dicecad.physics.throws import throw
from dicecad.solid.csg import make_solid
from dicecad.tuning.weights import aim

DICE = {
    "its shape": Die(faces="1..6", weights=[0.2439, 0.1375, 0.1186, 0.1186, 0.1375, 0.2439]),
    "a steel ball": Die(faces="1..6", weights=[0.148, 0.166, 0.166, 0.166, 0.166, 0.188], weighting="ball"),
}


def measure() -> list[Ratio]:
    """In CPU time, with the fresh throws that check the result."""
    plain = body_of(make_solid(Die(faces="1..6")))
    throw(plain, 1)
    start = time.process_time()
    throw(plain, 2_000_000)
    baseline = time.process_time() - start
    ratios = []
    for means, die in DICE.items():
        start = time.process_time()
        aim(die)
        spent = time.process_time() - start
        ratios.append(
            Ratio(f"weighting a d6 by {means}, against 2 million throws", spent, baseline, at_most=1)
        )
    return ratios
