"""What the throws so far say of a plan's chances, at any knobs: a Kalman filter over a cheap model.

Thrown chances go about as powers of each face's solid angle, footing and height. The filter holds those
powers, and the logarithms of the chances where the die was last thrown. Moving the knobs makes it less
sure, in step with the move, so that no throws are wasted and stale ones fade.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from dicecad.mesh import Floats
from dicecad.simulation.experiment import Chances
from dicecad.tuning.weights.plans import Plan, Stability

_NEVER = 1e-5  # the solid angle given to a face that is cut away, so that its logarithm is finite
_WOBBLY = 0.02  # a footing below which the model lets a face's chance fade, and not vanish at once


class _Prior(NamedTuple):
    """The powers and their standard errors, over the usual power, and the error in a predicted change."""

    powers: tuple[float, float, float]
    errors: tuple[float, float, float]
    model_error: float


_REGULAR = _Prior((1, 0, 0), (0.3, 0.15, 0.15), 0.12)
_IRREGULAR = _Prior((0.25, 0.08, 0.33), (0.05, 0.02, 0.07), 0.45)  # fitted to throws of about 20 random hulls


def _prior(plan: Plan) -> _Prior:
    return _IRREGULAR if plan.start.form.traits.free else _REGULAR


def footings(stability: Stability) -> Floats:
    """For each plane, a smooth and positive stand-in for the least of its margins."""
    margins = _WOBBLY * np.logaddexp(0, np.clip(stability.margins / _WOBBLY, -8, 1e4))
    return np.asarray((margins**-4.0).sum(axis=1) ** -0.25)


def features(plan: Plan, stability: Stability) -> Floats:
    """(places, 3): logarithms whose weighted sum is the model. The square of a footing is an angle too."""
    columns = [stability.angles + _NEVER, footings(stability) ** 2, stability.heights**-4.0]
    logs = np.log(np.column_stack(columns)[plan.floors])
    return np.asarray(logs - logs.mean(axis=0))


def _shares(logs: Floats) -> Floats:
    odds = np.exp(logs - logs.max())
    return np.asarray(odds / odds.sum())


@dataclass(frozen=True, eq=False)
class Belief:
    plan: Plan
    anchor: Floats  # the features of the die that `logs` are for
    logs: Floats  # of each outcome's chance, but for a constant
    powers: Floats
    covariance: Floats  # of the logs and then the powers

    def _model(self, at: Floats) -> tuple[Floats, Floats]:
        """Each outcome's logarithm, and its slopes (outcomes, 3) with the powers."""
        members = np.arange(len(self.plan.targets))[:, None] == self.plan.outcome_of
        parts = members * np.exp(np.clip(at @ self.powers, -200, 200))
        return np.log(parts.sum(axis=1)), parts @ at / parts.sum(axis=1, keepdims=True)

    def chances_at(self, at: Floats) -> Floats:
        return _shares(self.logs + self._model(at)[0] - self._model(self.anchor)[0])

    @property
    def chances(self) -> Floats:
        return _shares(self.logs)

    @property
    def error(self) -> float:
        """The largest standard error of a chance, were the chances on target."""
        count, targets = len(self.logs), self.plan.targets
        slopes = np.diag(targets) - np.outer(targets, targets)
        return float(np.sqrt(np.diag(slopes @ self.covariance[:count, :count] @ slopes).max()))

    def moved(self, to: Floats) -> "Belief":
        """The same knowledge, of the die with these features."""
        (before, slopes_before), (after, slopes) = self._model(self.anchor), self._model(to)
        count, targets = len(self.logs), self.plan.targets
        change = after - before - targets @ (after - before)
        carry = np.eye(len(self.covariance))
        carry[:count, count:] = slopes - slopes_before
        doubt = np.pad(
            _prior(self.plan).model_error ** 2 * (change**2 + targets @ change**2), (0, len(self.powers))
        )
        covariance = carry @ self.covariance @ carry.T + np.diag(doubt)
        return replace(self, anchor=to, logs=self.logs + change, covariance=covariance)

    def after(self, thrown: Chances, throws: int) -> "Belief":
        """With these throws of the die taken in."""
        count, seen = len(self.logs), thrown.values + 0.5 / throws
        # The same term in every cell frees the constant, which chances do not settle.
        noise = thrown.covariance / np.outer(seen, seen) + 1e-9 * np.eye(count) + 1
        surprise = np.log(seen / (self.chances + 1e-300))
        surprise -= seen @ surprise
        covariance = self.covariance.copy()
        # Where the throws are far from what was expected, the model was worse than it claimed.
        expected = np.diag(covariance)[:count] + np.diag(noise) - 1
        covariance[range(count), range(count)] += np.maximum(surprise**2 - 9 * expected, 0)
        gain = np.linalg.solve(covariance[:count, :count] + noise, covariance[:count]).T
        step = gain @ surprise
        powers = np.maximum(self.powers + step[count:], (0.2, 0, 0))
        return Belief(
            self.plan, self.anchor, self.logs + step[:count], powers, covariance - gain @ covariance[:count]
        )


def before_throws(plan: Plan) -> Belief:
    """A die with more faces rolls longer, and feels its shape more: about 2.2 for a d6, 4 for a d20."""
    form, count = plan.start.form, len(plan.targets)
    usual = 0.9 * np.sqrt(form.faces)
    powers = usual * np.array(_prior(plan).powers)
    variances = (
        np.append(np.full(count, 0.01 if form.fair else 0.3), usual * np.array(_prior(plan).errors)) ** 2
    )
    anchor = features(plan, plan.stability(np.zeros(len(plan.limits))))
    belief = Belief(plan, anchor, np.zeros(count), powers, np.diag(variances))
    return replace(belief, logs=belief._model(anchor)[0])
