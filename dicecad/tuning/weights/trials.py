"""Solving a guess on the simulator, choosing among its rivals, and checking it with fresh throws."""

from contextlib import suppress
from dataclasses import dataclass, replace

import numpy as np

from dicecad.errors import InputError
from dicecad.model.die import ResolvedDie
from dicecad.simulation.bias import Bias
from dicecad.simulation.body import Body, body_of
from dicecad.simulation.experiment import Chances, Experiment
from dicecad.simulation.outcomes import outcomes_of, read_solid
from dicecad.simulation.predict import predict_bias
from dicecad.simulation.surfaces import SURFACES, Surface
from dicecad.solid.csg import make_solid
from dicecad.solid.solid import Solid
from dicecad.tuning.balance.solve import balance
from dicecad.tuning.weights.labels import TOLERANCE
from dicecad.tuning.weights.plans import Plan, reloaded, rough
from dicecad.tuning.weights.search import Guess, corrected, first_guess, refined
from dicecad.tuning.weights.steadiness import rivals, size_effect

# Standard errors of a chance.
_GOAL, _FINEST_GOAL = 0.001, 0.0002  # when the search ends
_CHECK = 1.5  # times the goal, in the fresh throws
_COMPARING = 0.004  # when designs are compared
_ELSEWHERE = 0.005  # on the other tables, in the check

_PILOT_THROWS, _LEAST_THROWS, _MOST_THROWS = 300, 1500, 200_000
_SEARCH_STEP = 2.0  # times the usual time step, which the check keeps; docs/weights.md has its error
_MOST_CHECKS = 3


def goal_for(plan: Plan) -> float:
    """A fair shape that is asked to lean only slightly must be solved more closely, to lean the right way."""
    lean = float(np.ptp(plan.targets)) / 2
    return float(np.clip(lean / 6, _FINEST_GOAL, _GOAL)) if lean > 1e-9 and plan.start.form.fair else _GOAL


def _solid(die: ResolvedDie) -> Solid:
    """Balanced, if the layout asks for that, so that what is thrown is what will be built."""
    way = die.request.balance
    loaded = die.request.weighting in ("cavity", "ball")
    return make_solid(die if way == "none" or loaded else balance(die, way).die)


def _as_saved(die: ResolvedDie) -> ResolvedDie:
    """A hull must rest on the same faces when it is loaded again."""
    if not die.form.traits.free:
        return die
    form = reloaded(die.form)
    if form.faces != die.form.faces or not np.allclose(form.planes or (), die.form.planes or ()):
        raise InputError("it would rest on other faces than those that have labels.")
    return replace(die, form=form)


def _throws_for(noise: float, error: float) -> int:
    return int(np.clip(round((noise / error) ** 2, -2), _LEAST_THROWS, _MOST_THROWS))


@dataclass(frozen=True)
class Solver:
    """Solves guesses by throws from one seed, on one surface."""

    seed: int
    surface: Surface

    def _chances(self, solid: Solid, body: Body, throws: int, number: int) -> Chances:
        # Far from the seeds that people choose, so that the fresh throws are not these again.
        seed = (self.seed + 1) * 2**32 + number
        thrown = Experiment(body, step=_SEARCH_STEP).run(throws, seed=seed, surface=self.surface)
        return thrown.chances.grouped(read_solid(body, solid).members)

    def _noise(self, solid: Solid, body: Body) -> float:
        """The standard error that one throw leaves in a chance. Symmetry can make it very small."""
        targets = outcomes_of(solid.resolved)[2]
        errors = self._chances(solid, body, _PILOT_THROWS, -1).errors
        return float(min(errors.max() * np.sqrt(_PILOT_THROWS), np.sqrt(targets * (1 - targets)).max()))

    def throw(self, die: ResolvedDie, error: float, number: int) -> tuple[Chances, int]:
        solid = _solid(rough(die))
        body = body_of(solid)
        throws = _throws_for(self._noise(solid, body), error)
        return self._chances(solid, body, throws, number), throws

    def _unsteadiness(self, guess: Guess) -> float:
        others = (replace(self, surface=other) for other in SURFACES.values() if other != self.surface)
        thrown = np.array([other.throw(guess.die, _COMPARING, 0)[0].values for other in others])
        return float(np.abs(thrown - guess.belief.chances).max()) + size_effect(guess)

    def steadiest(self, first: Guess) -> tuple[Guess, int]:
        """Among this guess and its rivals that serve, each solved roughly; and how many did serve."""
        plans: list[Plan] = []
        with suppress(InputError):  # a rival that cannot be made is none
            plans += rivals(first.plan)
        if not plans:
            return first, 1
        serving: list[tuple[float, Guess]] = []
        for start in (first, *map(first_guess, plans)):
            with suppress(InputError):  # if none can be made, `finished` says why
                guess = refined(start, self.throw, _COMPARING)
                if guess.hopeful and guess.belief.error < 2 * _COMPARING:
                    _as_saved(guess.die)
                    # The first is the nearest to what was asked, so a rival must be better beyond the noise.
                    serving.append((self._unsteadiness(guess) + _COMPARING * bool(serving), guess))
        return min(serving, key=lambda pair: pair[0], default=(0, first))[1], max(len(serving), 1)

    def finished(self, guess: Guess) -> tuple[Guess, ResolvedDie, Bias]:
        """Refined, and checked by fresh throws. If it fails them, they correct it for a longer check."""
        goal = goal_for(guess.plan)
        for number in range(_MOST_CHECKS):
            guess = refined(guess, self.throw, goal)
            solid = _solid(_as_saved(guess.die))
            noise = self._noise(solid, body_of(solid))
            throws = _throws_for(noise, _CHECK * goal / (1 + number / 4) if guess.hopeful else _COMPARING)
            others = _throws_for(noise, _ELSEWHERE)
            thrown = predict_bias(
                solid, throws=throws, others=others, seed=self.seed + number, surface=self.surface
            )
            if thrown.departure.estimate <= TOLERANCE or not guess.hopeful or number == _MOST_CHECKS - 1:
                break
            guess = corrected(guess, thrown.chances, throws)
        return guess, solid.resolved, thrown
