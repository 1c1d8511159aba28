"""Confidence limits for a mean that hold on skewed data.

A sample that lacks the rare large values has both a low mean and a low standard error, so Student's
interval falls short on the side of the long tail. That limit uses Hall's (1992) transformation:
T + a T² + a² T³ / 3 + a / 2 is nearly symmetric, where T is the t statistic and a is a third of the
skewness of the mean. Such a sample also understates the skewness, which is therefore multiplied by
1.2 + 3 / n: the least that kept the level on lognormal and zero-heavy data in simulation.
The other limit stays Student's, since narrowing it fails on symmetric heavy tails.

A tail with no variance is understated more, but the logarithms of the largest values show it even
in a sample that missed its far end. With h their tail index, the far limit lies at least
1 + (4 + 50 / n) (h − 0.4) times as far as Student's. Of the rules tried in simulation, that widened
ordinary data least and kept the level on lognormals up to σ = 2 and on a Pareto of shape 1.5.

Under sampling weights each residual is first scaled for its leverage, and the degrees of freedom
are Satterthwaite's (Bell and McCaffrey 2002).
"""

import math
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ogive.core.sample import Sample
from ogive.core.uncertainty.standard_error import (
    WeightedVariance,
    degrees_of_freedom,
    standard_error_of_mean,
    weighted_mean_error,
)

_MOST_TAIL_RANKS = 256


def student_limits(
    sample: Sample, level: float, variance: WeightedVariance = "design"
) -> tuple[float, float]:
    """mean ± t · standard error."""
    size = sample.effective_n if variance == "kish" else sample.n
    margin = -float(stdtrit(size - 1, (1 - level) / 2)) * standard_error_of_mean(sample, variance)
    return sample.moments.mean - margin, sample.moments.mean + margin


def mean_limits(
    sample: Sample, level: float, variance: WeightedVariance = "design"
) -> tuple[float, float]:
    """For a sample of at least two different values."""
    tail, size = (1 - level) / 2, sample.effective_n
    if sample.sampled and variance == "design":
        _, error, skewness = sample.remember(weighted_mean_error)
        df = sample.remember(degrees_of_freedom)
    else:
        error, skewness, df = sample.moments.std / math.sqrt(size), _skewness(sample), size - 1
    t = -float(stdtrit(df, tail))
    far = hall_quantile(t, abs(skewness) / 3 * (1.2 + 3 / size))
    index = sample.remember(_tail_index)
    # A short scale, such as ratings, has large ratios between its values but no long tail.
    excess = min(index.estimate * index.share_distinct - 0.4, 1)
    far = max(far, t * (1 + (4 + 50 / max(size, 10)) * excess))
    below, above = (t, far) if skewness > 0 else (far, t)
    lower, upper = sample.moments.mean - below * error, sample.moments.mean + above * error
    if 0.5**size > tail:  # So few values may all lie on one side of the mean, or of 0.
        return lower, upper
    least = sample.min if skewness > 0 else 0.0 if sample.min >= 0 else -math.inf
    most = sample.max if skewness < 0 else 0.0 if sample.max <= 0 else math.inf
    return max(lower, least), min(upper, most)


def has_too_heavy_a_tail(sample: Sample) -> bool:
    """Whether the long tail looks like one with no variance, for which no interval is reliable.

    That is a tail index above ½ by two standard errors.
    """
    index = sample.remember(_tail_index)
    return index.estimate > 0.5 + 2 * index.error


class _TailIndex(NamedTuple):
    estimate: float = 0.0
    error: float = 0.0
    """The standard error where the index is 1."""
    share_distinct: float = 0.0
    """Of the values that gave the estimate."""


def _tail_index(sample: Sample) -> _TailIndex:
    """Hill's (1975), from the 2√m farthest of the m values that differ from the sample's other end.

    It is 1 / shape for a Pareto tail, and is taken as 0 where there is no long side.
    """
    skewness = _skewness(sample)
    if abs(skewness) < 0.02:
        return _TailIndex()
    origin = sample.min if skewness > 0 else sample.max
    first, stop = sample.span_of(origin, origin)
    others = sample.n - (stop - first) if sample.w is None else sample.mass_outside(first, stop)
    count = int(min(others / 2, 2 * math.sqrt(others)))
    if not count:
        return _TailIndex()
    step = math.ceil(count / _MOST_TAIL_RANKS)
    if sample.w is None:
        values = (sample.x[::-1] if skewness > 0 else sample.x)[: count + 1 : step]
    else:
        from_end = np.arange(0.5, count + 1, step)
        values = sample.x[sample.position_of(sample.n - from_end if skewness > 0 else from_end)]
    logs = np.log((values - origin) / (values.item(-1) - origin))
    index = float(logs.sum()) / (len(logs) - 1)
    if math.isnan(index):
        return _TailIndex()
    steps = np.count_nonzero(logs[1:] != logs[:-1])
    return _TailIndex(index, 1 / math.sqrt(count), steps / (len(logs) - 1))


def _skewness(sample: Sample) -> float:
    """Of the mean: g₁ / √n, where g₁ is the values' skewness with no adjustment for bias."""
    n, adjusted = sample.effective_n, sample.moments.skewness
    return 0.0 if math.isnan(adjusted) else adjusted * (n - 2) / (n * math.sqrt(n - 1))


def hall_quantile(t: float, a: float) -> float:
    """The distance to the far limit in standard errors: from t, for no skew, to about 4t.

    The inverse of the transformation falls again as a grows, so a stops at the peak.
    """
    a = min(a, 0.75 / (t + math.sqrt(t * t + 0.75)))
    shifted = t + a / 2
    root = math.cbrt(1 - 3 * a * shifted)
    return 3 * shifted / (1 + root + root * root)
