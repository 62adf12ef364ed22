"""A design to its solids, in this process."""

from dicecad.layout.design import Design
from dicecad.proofs.claims import require
from dicecad.solid.csg import make_solid
from dicecad.solid.solid import Solid
from dicecad.tuning.tune import tune


def build(design: Design) -> tuple[Solid, ...]:
    """Prove the design's claims, solve each die's `balance` and `weights`, and make its solid."""
    require(design)
    return tuple(make_solid(tune(die).die) for die in design.dice)
