"""Intervals and tests from the profile of Firth's penalised likelihood.

Under separation the likelihood is far from a parabola, and Wald's interval can include 0 for a
predictor that decides every outcome. A limit here is where the best fit with that value has lost
χ²/2 of log-likelihood, and a test measures the loss at 0 (Heinze and Schemper 2002).
"""

import math
from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, chdtri

from ogive.core.models.covariance import Covariance, Intervals
from ogive.core.models.glm_likelihood import Iterate, quasi_newton
from ogive.core.results import Floats, HypothesisTest

MOST_PROFILED_CELLS = 300_000
"""Rows times terms. Each limit takes some fifty passes over the rows."""

_NEARLY_PARABOLIC = 0.3


@dataclass(kw_only=True)
class ProfiledCovariance(Covariance):
    at: Callable[[Floats], Iterate]
    """In the coordinates in which the information at `best` is the identity."""
    best: Iterate

    def _best_with(self, directions: Floats, start: Floats) -> Iterate | None:
        """The best fit that agrees with `start` in these orthonormal directions."""
        free = np.linalg.qr(directions, mode="complete")[0][:, directions.shape[1] :]

        def along(steps: Floats) -> Iterate:
            _, cost, score, information = self.at(start + free @ steps)
            return Iterate(steps, cost, score @ free, free.T @ information @ free)

        found = quasi_newton(along, np.zeros(free.shape[1]))
        return found and self.at(start + free @ found.effects)

    def test(self, effects: Floats, directions: Floats) -> HypothesisTest:
        count = directions.shape[1]
        directions = directions / np.linalg.norm(directions, axis=0)
        # From 0 every row has a fair variance, where from the best fit some may have none.
        null = self._best_with(directions, 0 * effects) if count else None
        if null is None:
            return super().test(effects, directions)
        statistic = max(2 * (null.cost - self.best.cost), 0.0)
        return HypothesisTest(
            "penalised_likelihood_ratio", statistic, float(chdtrc(count, statistic))
        )

    def intervals(self, estimates: Floats, directions: Floats, level: float) -> Intervals:
        wald, loss = (
            super().intervals(estimates, directions, level),
            float(chdtri(1, 1 - level)) / 2,
        )
        for k in np.isfinite(wald.errors).nonzero()[0]:
            unit = directions[:, k] / wald.errors[k]
            ends = (self.best.effects + sign * math.sqrt(2 * loss) * unit for sign in (1, -1))
            misses = (abs((self.at(end).cost - self.best.cost) / loss - 1) for end in ends)
            if max(misses) < _NEARLY_PARABOLIC:
                continue
            reaches = np.array([self._reach(sign * unit, loss) for sign in (-1, 1)])
            if np.isfinite(reaches).all():
                wald.below[k], wald.above[k] = reaches * wald.errors[k]
                wald.p_values[k] = self.test(self.best.effects, unit[:, None]).p_value
        return wald

    def _reach(self, unit: Floats, loss: float) -> float:
        """How many standard errors away the profile has lost so much, by safeguarded Newton."""
        near, far, reach = 0.0, math.inf, 1.0
        origin = self.best.effects
        for _ in range(40):
            point = self._best_with(unit[:, None], origin + (reach - near) * unit)
            if point is None:
                reach = (near + reach) / 2
                continue
            excess = point.cost - self.best.cost - loss
            if abs(excess) < 1e-8:
                return reach
            if excess < 0:
                near, origin = reach, point.effects
            else:
                far = reach
            newton = reach + excess / float(point.score @ unit)
            reach = (
                newton if near < newton < min(far, 3 * reach) else min((near + far) / 2, 3 * reach)
            )
        return math.nan
