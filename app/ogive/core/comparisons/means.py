"""The difference and the ratio of two means: Welch's (1947) test, widened for skewed data.

The ratio's interval is Fieller's (1954): the ratios r for which the test accepts x̄ − r ȳ = 0.

Skewed data misleads Welch's test in three ways, and each limit allows for the worst of them.

- The difference may be skewed. The limit on that side then uses Hall's (1992) transformation, as
  for one mean. A skewness under 0.1 does little harm, and is ignored.
- A small level may hide its skewness. So the levels are also taken to have one shape, with their
  average skewness g. Only the part of g² beyond two standard errors counts.
- A small level may have missed the long tail altogether, like 30 visitors who bought nothing. Its
  variance is then far too small. So both variances are also tried nearer to their pooled value,
  by a share that grows with g² / n.
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtr

from ogive.core.comparisons.arms import Arm, Error, TwoArms
from ogive.core.comparisons.contrast import Contrast, contrast, untested
from ogive.core.comparisons.estimators import Mean, Means
from ogive.core.results import HypothesisTest
from ogive.core.roots import positive_root
from ogive.core.uncertainty.critical import t_critical
from ogive.core.uncertainty.mean import hall_quantile, has_too_heavy_a_tail

_HARMLESS_SKEWNESS = 0.1
_LEAST_T = 1e-9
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
        t = t_critical(self.df, level)
        return hall_quantile(t, self.skewness * side / 3) if self.skewness * side > 0 else t

    def p_value(self, difference: float) -> float:
        """The inverse of `reach`, on the side that faces 0."""
        t = observed = abs(difference) / self.standard_error
        if self.skewness * difference < 0:
            a = abs(self.skewness) / 3
            if hall_quantile(_LEAST_T, a) >= observed:
                return 1.0
            t = positive_root(lambda t: hall_quantile(t, a) - observed, observed)
        return 2 * float(stdtr(self.df, -t))


def has_unreliable_mean(arm: Arm) -> bool:
    """Whether one or two values outweigh the rest, or the tail is too heavy for its size."""
    squared, n = arm.sample.moments.skewness**2, arm.effective_n
    return squared > max(n / 2, 4) or (squared > n / 100 and has_too_heavy_a_tail(arm.sample))


def compare_means(both: TwoArms, means: Means, level: float, is_textbook: bool) -> Contrast:
    first, second, unit = means.of(both.level), means.of(both.reference), means.unit
    values = first.value * unit, second.value * unit
    method = "paired_t" if "paired" in both.level else "welch"
    method = "cr2" if "cluster" in both.level else method
    if not 0 < first.error.variance + second.error.variance < math.inf:
        return untested(values, method)
    accounts = _approximations(both, first, second)[: 1 if is_textbook else None]
    own, difference = accounts[0], first.value - second.value
    if own.standard_error**2 <= 1e-14 * (own.first + own.second):  # Each pair differs alike.
        return untested(values, method)
    if len(accounts) > 1:
        method += "_skew_corrected"
    p_value = max(each.p_value(difference) for each in accounts)
    test = HypothesisTest(method, difference / own.standard_error, p_value)
    below, above = (
        max(each.reach(side, level) * each.standard_error for each in accounts) for side in (-1, 1)
    )
    limits = (difference - below) * unit, (difference + above) * unit
    lowest = min(_fieller(first.value, second.value, each, -1, level) for each in accounts)
    highest = max(_fieller(first.value, second.value, each, 1, level) for each in accounts)
    # Of an unbounded set only the part with the estimate is given, and 1 may lie in the other.
    if limits[0] <= 0 <= limits[1]:
        lowest, highest = min(lowest, 1.0), max(highest, 1.0)
    if first.value >= 0 and all(arm.sample.min >= 0 for arm in both.arms):
        lowest = max(lowest, 0.0)
    return contrast(values, test, limits, (lowest, highest))


def _approximations(both: TwoArms, first: Mean, second: Mean) -> list[_Approximation]:
    """The textbook's comes first."""

    def account(a: Error, b: Error) -> _Approximation:
        covariance = both.covariance(a, b) + first.drift * second.drift
        variances = a.variance + first.drift**2, b.variance + second.drift**2
        return _Approximation(*variances, covariance, both.df(a, b))

    a, b = first.error, second.error
    accounts = [textbook := account(a, b)]
    u, v = both.shared_terms(a, b)
    cubes = [a.cubes - b.cubes - 3 * float((u * v) @ (u - v))]
    if both.shared is None and (shape := shared_skewness([first, second])):
        here, there = (each.variance**1.5 / math.sqrt(each.df + 1) for each in (a, b))
        cubes.append(shape * (here - there))
        pooled = nearer_to_pooled([a, b], shape)
        accounts.append(account(pooled[0], pooled[1]))
    # A sample that lacks the rare large values understates the skewness, and the other level's
    # variance then dilutes it. These factors are the least that kept the level in simulation.
    understatement = 1.2 + (5 if both.shared else 16) / (min(a.df, b.df) + 1)
    cubed_error = textbook.standard_error**3
    return accounts + [
        textbook._replace(skewness=understatement * each / cubed_error)
        for each in cubes
        if abs(each) > _HARMLESS_SKEWNESS * cubed_error > 0
    ]


def shared_skewness(means: Sequence[Mean]) -> float:
    """Of one row or cluster: the average over the levels that vary, less its noise."""
    varied = [(each.error, each.error.df + 1) for each in means if each.error.variance**1.5 > 0]
    if not varied:
        return 0.0
    summed = sum(each.cubes / each.variance**1.5 * n**1.5 for each, n in varied)
    skewness = summed / sum(n for _, n in varied)
    noise = 6 / sum(n + 13 for _, n in varied)  # Its variance on normal data, nearly.
    return math.copysign(math.sqrt(max(skewness**2 - 4 * noise, 0.0)), skewness)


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
