"""Confidence limits for a quantile that assume no distribution (Thompson 1936).

The count of values below the p-quantile is Binomial(n, p), so each order statistic lies above it
with a known probability. Ties only raise the coverage. Under sampling weights, n is the effective
size of the share below the estimate, and the ranks are read as shares of it (Woodruff 1952).
"""

import math
from bisect import bisect_left
from functools import lru_cache
from typing import NamedTuple

import numpy as np
from scipy.special import betainc, ndtri

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats
from ogive.core.sample import Sample
from ogive.core.uncertainty.proportion import shares_and_sizes


class QuantileLimits(NamedTuple):
    lower: Floats
    """NaN, here and in `upper`, is an open end: the sample is too small to bound that side."""
    upper: Floats
    coverage: Floats
    """The true level for untied values, which whole ranks raise; NaN under sampling weights."""


def quantile_limits(sample: Sample, probs: Floats, level: float) -> QuantileLimits:
    found = [limits_of_quantile(sample, p, level) for p in probs.tolist()]
    return QuantileLimits(*np.array(found).reshape(-1, 3).T.copy())


def limits_of_quantile(sample: Sample, p: float, level: float) -> tuple[float, float, float]:
    """The closest values that miss on each side at most (1 − level) / 2 of the time.

    With them, their coverage, as in `QuantileLimits`.
    """
    check_deadline()
    n, tail = sample.n, (1 - level) / 2
    if sample.sampled:
        # The quantile's upper limit is where the share's lower limit reaches p, and conversely.
        _, for_upper, for_lower = shares_and_sizes(sample, sample.quantiles(np.array([p])))
        # The extremes of so many rows enclose the median, though one added row might deny it.
        least = min(sample.effective_n, size_for_both_limits(0.5, level))
        low_size, high_size = max(for_lower.item(), least), max(for_upper.item(), least)
    else:
        low_size = high_size = n
    (low, low_miss), (high, high_miss) = _rank(low_size, p, tail), _rank(high_size, 1 - p, tail)
    if sample.sampled:
        places = (low - 0.5) * n / low_size, n - (high - 0.5) * n / high_size
    else:
        places = low - 1, n - high
    return (
        sample.value_at(places[0]) if low else math.nan,
        sample.value_at(places[1]) if high else math.nan,
        math.nan if sample.sampled else 1 - low_miss - high_miss,
    )


def size_for_both_limits(p: float, level: float) -> float:
    """The least n at which neither end is open: 6 for a median at 95%, and 368 for p = 0.99."""
    nearer = min(p, 1 - p)
    return float(np.ceil(math.log((1 - level) / 2) / math.log1p(-nearer))) if nearer else math.inf


@lru_cache(maxsize=4096)
def _rank(n: float, p: float, tail: float) -> tuple[int, float]:
    """The highest rank, from 1, whose value exceeds the p-quantile at most `tail` of the time.

    With it, that chance. Both are 0 if there is no such rank.
    """

    def miss(k: int) -> float:
        return float(betainc(n - k + 1, k, 1 - p))

    z = float(ndtri(tail))
    guess, slack = int(n * p + z * math.sqrt(n * p * (1 - p))), int(z * z) + 3
    ranks = range(max(guess - slack, 1), min(guess + slack, int(n + 1e-9)) + 1)
    k = ranks.start - 1 + bisect_left(ranks, True, key=lambda k: miss(k) > tail * (1 + 1e-12))
    return (k, miss(k)) if k else (0, 0.0)
