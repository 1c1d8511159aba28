"""The difference and the ratio of two means: Welch's (1947) test, widened for skewed data.

The ratio's interval is Fieller's (1954): the ratios r for which the test accepts x̄ − r ȳ = 0.

Skewness g misleads Welch's test in two ways, and each limit allows for the worse of them. Only
the part of g² beyond two standard errors counts, so most near-normal data gets Welch's figures.

- If the difference has skewness γ, the critical value on that side grows by γ (2t² + 1) / 6
  (Johnson 1978). The levels are taken to have one shape, so that a large one informs a small one.
- A small level may have missed the long tail altogether, like 30 visitors who bought nothing. Its
  variance is then far too small. So both variances are also tried nearer to their pooled value,
  by a share that grows with g² / n.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr, stdtrit

from ogive.core.comparisons.arms import Arm, Error, TwoArms
from ogive.core.comparisons.contrast import Contrast, contrast, untested
from ogive.core.comparisons.estimators import Mean
from ogive.core.results import HypothesisTest
from ogive.core.uncertainty.mean import has_too_heavy_a_tail

_NOISE = 24.0
"""Four times the variance of a normal sample's skewness, times n."""
_SMALL_SAMPLE = 13
"""That variance is nearer to 6 / (n + 13) than to 6 / n."""
_UNDERSTATEMENT = 1.5
"""A sample that lacks the rare large values understates the skewness. Set by simulation."""
_POOLING = 4.0
"""Variances are fully pooled where the smaller n is at most this many times g²."""


class _Approximation(NamedTuple):
    """One account of the sampling distribution of the two estimates."""

    first: float
    second: float
    covariance: float
    df: float
    skewness: float = 0.0

    @property
    def standard_error(self) -> float:
        return math.sqrt(max(self.first + self.second - 2 * self.covariance, 0.0))

    def reach(self, side: int, level: float) -> float:
        """Standard errors from the estimate to its lower (−1) or upper (1) limit."""
        t = -float(stdtrit(self.df, (1 - level) / 2))
        return t + max(side * self.skewness, 0.0) * (2 * t * t + 1) / 6

    def p_value(self, difference: float) -> float:
        """The inverse of `reach`, on the side that faces 0."""
        skew = max(-math.copysign(1, difference) * self.skewness, 0.0)
        excess = max(abs(difference) / self.standard_error - skew / 6, 0.0)
        return 2 * float(stdtr(self.df, -2 * excess / (1 + math.sqrt(1 + 4 * skew * excess / 3))))


def has_unreliable_mean(arm: Arm) -> bool:
    """Whether one or two values outweigh the rest, or the tail is too heavy for its size."""
    squared, n = arm.sample.moments.skewness**2, arm.effective_n
    return squared > max(n / 2, 4) or (squared > n / 100 and has_too_heavy_a_tail(arm.sample))


def compare_means(both: TwoArms, first: Mean, second: Mean, unit: float, level: float) -> Contrast:
    values = first.value * unit, second.value * unit
    method = "paired_t" if "paired" in both.level else "welch"
    method = "cr2" if "cluster" in both.level else method
    if not 0 < first.error.variance + second.error.variance < math.inf:
        return untested(values, method)
    accounts = _approximations(both, first, second)
    own, difference = accounts[0], first.value - second.value
    if own.standard_error**2 <= 1e-14 * (own.first + own.second):  # Each pair differs alike.
        return untested(values, method)
    if own.skewness or len(accounts) > 1:
        method += "_skew_corrected"
    p_value = max(each.p_value(difference) for each in accounts)
    test = HypothesisTest(method, difference / own.standard_error, p_value)
    below, above = (
        max(each.reach(side, level) * each.standard_error for each in accounts) for side in (-1, 1)
    )
    limits = (difference - below) * unit, (difference + above) * unit
    lowest = min(_fieller(first.value, second.value, each, -1, level) for each in accounts)
    highest = max(_fieller(first.value, second.value, each, 1, level) for each in accounts)
    if (
        limits[0] <= 0 <= limits[1]
    ):  # Of an unbounded set, only the part with the estimate is given.
        lowest, highest = min(lowest, 1.0), max(highest, 1.0)
    if first.value >= 0 and all(arm.sample.min >= 0 for arm in both.arms):
        lowest = max(lowest, 0.0)
    return contrast(values, test, limits, (lowest, highest))


def _approximations(both: TwoArms, first: Mean, second: Mean) -> list[_Approximation]:
    def account(a: Error, b: Error, skewness: float = 0.0) -> _Approximation:
        covariance = both.covariance(a, b) + first.drift * second.drift
        variances = a.variance + first.drift**2, b.variance + second.drift**2
        return _Approximation(*variances, covariance, both.df(a, b), skewness)

    a, b = first.error, second.error
    variance = a.variance + b.variance - 2 * both.covariance(a, b)
    if both.shared is not None:
        u, v = both.shared_terms(a, b)
        cubes = a.cubes - b.cubes - 3 * float((u * v) @ (u - v))
        n = both.df(a, b) + 1
        shape = _beyond_noise(cubes / variance**1.5 * math.sqrt(n), n) if variance > 0 else 0.0
        return [account(a, b, shape / math.sqrt(n))]
    shape = shared_skewness([first, second])
    cubes = shape * (a.variance**1.5 / math.sqrt(a.df + 1) - b.variance**1.5 / math.sqrt(b.df + 1))
    own = account(a, b, _UNDERSTATEMENT * cubes / variance**1.5)
    if not shape:
        return [own]
    a, b = nearer_to_pooled([a, b], shape)
    return [own, account(a, b)]


def shared_skewness(means: Sequence[Mean]) -> float:
    """Of one row or cluster: the average over the levels that vary, less its noise."""
    varied = [(each.error, each.error.df + 1) for each in means if each.error.variance**1.5 > 0]
    total = sum(n for _, n in varied)
    summed = sum(each.cubes / each.variance**1.5 * n**1.5 for each, n in varied)
    return _beyond_noise(summed / total, total + _SMALL_SAMPLE * len(varied)) if varied else 0.0


def _beyond_noise(skewness: float, n: float) -> float:
    return math.copysign(math.sqrt(max(skewness**2 - _NOISE / n, 0.0)), skewness)


def nearer_to_pooled(errors: Sequence[Error], skewness: float) -> list[Error]:
    df = np.array([each.df for each in errors])
    variances = np.array([each.variance for each in errors])
    pooled = np.average(variances * (df + 1), weights=df) / (df + 1)
    share = min(_POOLING * skewness**2 / (df.min() + 1), 1.0)
    moved = variances + share * (pooled - variances)
    return [Error(*each) for each in zip(moved.tolist(), df.tolist(), strict=True)]


def _fieller(x: float, y: float, account: _Approximation, side: int, level: float) -> float:
    """A root of a r² − 2 b r + c. Where y may be 0, only one side can have a limit."""
    squared = account.reach(side, level) ** 2
    v, w, covariance = account.first, account.second, account.covariance
    a, b = y * y - squared * w, x * y - squared * covariance
    # This is b² − a c, without the terms that cancel.
    spread = x * x * w + y * y * v - 2 * x * y * covariance - squared * (v * w - covariance**2)
    root = math.sqrt(max(squared * spread, 0.0))
    is_bounded = a > 0 or (a < 0 < spread and side * (x * w - y * covariance) < 0)
    return (b + side * root) / a if is_bounded else side * math.inf
