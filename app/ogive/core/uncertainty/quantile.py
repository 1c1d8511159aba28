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
    """The closest values that miss on each side at most (1 − level) / 2 of the time."""
    sizes = np.full((2, len(probs)), float(sample.n))
    if sample.sampled:
        # The quantile's upper limit is where the share's lower limit reaches p, and conversely.
        _, sizes[1], sizes[0] = shares_and_sizes(sample, sample.quantiles(probs))
        # The extremes of so many rows enclose the median, though one added row might deny it.
        sizes = sizes.clip(min(sample.effective_n, size_for_both_limits(0.5, level)))
    found = [
        [_rank(n, p, (1 - level) / 2) for n, p in zip(size.tolist(), side.tolist(), strict=True)]
        for size, side in zip(sizes, (probs, 1 - probs), strict=True)
    ]
    ranks, misses = np.array(found).transpose(2, 0, 1)
    from_end = (ranks - 1).clip(0)
    if sample.sampled:
        from_end = (from_end + 0.5) * (sample.n / sizes)
    from_end[1] = sample.n - (not sample.sampled) - from_end[1]
    lower, upper = np.where(ranks > 0, sample.x[sample.position_of(from_end)], np.nan)
    coverage = np.full(len(probs), np.nan) if sample.sampled else 1 - misses[0] - misses[1]
    return QuantileLimits(lower, upper, coverage)


def median_limits(sample: Sample, level: float) -> tuple[float, float]:
    """The same for the median. On plain values it needs no arrays, which suits many groups."""
    if sample.w is not None:
        lower, upper, _ = quantile_limits(sample, np.array([0.5]), level)
        return lower.item(), upper.item()
    rank, _ = _rank(float(sample.n), 0.5, (1 - level) / 2)
    return (sample.x.item(rank - 1), sample.x.item(-rank)) if rank else (math.nan, math.nan)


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
