"""The difference and the ratio of two quantiles, assuming no distribution.

The count of values below a level's p-quantile is Binomial(n, p). So each normal score z marks a
rank, n p + ½ + z √(n p (1 − p)) + (1 − 2p)(z² − 1) / 6, and the value at that rank is a one-sided
limit. Ranks are fractional, and values are interpolated (Hutson 1999). A difference is accepted if
some scores with z₁² + z₂² ≤ z² give it, as in the likelihood ratio test of Li, Tiwari and Wells
(1996). This needs no density, and ties only raise the coverage. Past the data, an end is open.

Under weights or clusters, n is the effective size of the share below the quantile (Woodruff 1952).
Shared clusters or pairs correlate the two scores, and the circle becomes an ellipse.
"""

import math

import numpy as np
from scipy.special import stdtr

from ogive.core.comparisons.arms import Arm, TwoArms
from ogive.core.comparisons.contrast import Contrast, contrast, untested
from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, HypothesisTest
from ogive.core.uncertainty.critical import t_criticals
from ogive.core.uncertainty.proportion import shares_and_sizes
from ogive.core.uncertainty.standard_error import standard_error

_ARC = np.linspace(0, 1, 17)
_GREATEST_SCORE = 40.0
_METHOD = "order_statistics"


class Shifts:
    """At several p. Arrays have a row for each, and a column for each point of the arc."""

    def __init__(self, both: TwoArms, probs: Floats) -> None:
        self.arms, self.probs = both.arms, probs[:, None]
        self.values = [arm.sample.quantiles(probs) for arm in self.arms]
        self.sizes = [_sizes(*each) for each in zip(self.arms, self.values, strict=True)]
        self.df, correlation = np.full(len(probs), 1e18), np.zeros(len(probs))
        self.is_defined = not both.level.clusters or min(a.independent_n for a in self.arms) > 1
        for i in range(len(probs)) if both.level.clusters and self.is_defined else ():
            check_deadline()
            correlation[i] = self._allow_for_clusters(both, i)
        angle = np.arccos(correlation)[:, None]
        along = _ARC * (np.pi - angle)
        self.directions = np.cos(along), np.cos(along + angle)

    def _allow_for_clusters(self, both: TwoArms, i: int) -> float:
        """Sets the sizes and degrees of freedom at one probability, and gives the correlation."""
        errors = []
        for arm, values, sizes in zip(self.arms, self.values, self.sizes, strict=True):
            is_above = np.sign(arm["x"].values - values[i]) / 2
            errors.append(arm.error(is_above))
            if (unclustered := standard_error(is_above, arm) ** 2) > 0:
                sizes[i] /= max(errors[-1].variance / unclustered, 1.0)
        if "cluster" in both.level:
            self.df[i] = both.df(*errors)
        # One more row that disagrees keeps a few rows from giving a correlation of 1.
        a, b = (
            e.variance + 1 / arm.effective_n**2 for e, arm in zip(errors, self.arms, strict=True)
        )
        return both.covariance(*errors) / math.sqrt(a * b)

    def critical(self, level: float) -> Floats:
        return t_criticals(self.df, level)

    def candidates(self, z: Floats) -> tuple[Floats, Floats]:
        """Both quantiles along the arc of radius |z| on which the difference is most extreme."""
        first, second = (
            _value_at_score(arm, self.probs, sizes[:, None], z[..., None] * direction)
            for arm, sizes, direction in zip(self.arms, self.sizes, self.directions, strict=True)
        )
        return first, second

    def limit(self, z: Floats, side: int) -> Floats:
        """The lower (−1) or upper (1) limit of the difference. An open end is infinite."""
        limits = _furthest(np.subtract(*self.candidates(side * z)), side)
        return limits if self.is_defined else limits * np.nan


def compare_quantiles(both: TwoArms, prob: float, level: float) -> Contrast:
    shifts = Shifts(both, np.array([prob]))
    values = float(shifts.values[0][0]), float(shifts.values[1][0])
    if not shifts.is_defined:
        return untested(values, _METHOD)
    z = shifts.critical(level)
    differences, ratios = [], []
    for side in (-1, 1):
        first, second = shifts.candidates(side * z)
        quotients = np.where(second > 0, first / second, side * np.inf)
        differences.append(_furthest(first - second, side).item())
        ratios.append(_furthest(quotients, side).item())
    side = -1 if differences[0] > 0 or (values[0] > values[1] and not differences[1] < 0) else 1
    score = _score_that_reaches_zero(shifts, side, float(z[0]), side * differences[side > 0] < 0)
    test = HypothesisTest(_METHOD, 0.0 - side * score, 2 * float(stdtr(shifts.df[0], -score)))
    return contrast(values, test, (differences[0], differences[1]), (ratios[0], ratios[1]))


def _score_that_reaches_zero(shifts: Shifts, side: int, critical: float, rejects: bool) -> float:
    """Searched on the side of the critical value that the interval dictates, so the two agree."""
    low, high = (critical, critical + _GREATEST_SCORE) if rejects else (0.0, critical)
    for _ in range(4):
        scores = np.linspace(low, high, 33)
        excludes = side * shifts.limit(scores[1:-1, None], side)[:, 0] < 0
        last = int(np.append(excludes, False).argmin())
        low, high = scores[last : last + 2].tolist()
    return high if rejects else low


def _furthest(candidates: Floats, side: int) -> Floats:
    """NaN comes of two open ends, and is an open end too."""
    furthest = (side * candidates).max(axis=-1)
    return side * np.where(np.isnan(furthest), np.inf, furthest)


def _sizes(arm: Arm, quantiles: Floats) -> Floats:
    if not arm.sampled:
        return np.full(len(quantiles), float(arm.n))
    _, for_lower, for_upper = shares_and_sizes(arm.sample, quantiles)
    return np.minimum(for_lower, for_upper)


def _value_at_score(arm: Arm, p: Floats, size: Floats, z: Floats) -> Floats:
    spread, skew = np.sqrt(size * p * (1 - p)), (1 - 2 * p) / 6
    rank = size * p + 0.5 + z * spread + skew * (z * z - 1)
    # The parabola turns back only after it has left the data.
    rank = np.where(2 * skew * z < -spread, np.copysign(np.inf, z), rank)
    n = arm.effective_n
    share = ((rank * (n + 1) / (size + 1) - 1) / max(n - 1, 1e-9)).clip(0, 1)
    values = arm.sample.quantiles(share.ravel()).reshape(share.shape)
    return np.where(rank < 1, -np.inf, np.where(rank > size, np.inf, values))
