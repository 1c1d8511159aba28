"""Confidence intervals for the mean and the median.

The mean's is Student's: mean ± t · s / √n. The median's assumes no distribution (Thompson 1936):
the count of values below the median is Binomial(n, ½), so the k-th smallest and k-th largest
values enclose it with a known probability.
"""

import math
from bisect import bisect_left
from dataclasses import dataclass

import numpy as np
from scipy.special import betainc, ndtri, stdtrit

from ogive.core.results import Floats, Note, Points, Result
from ogive.core.sample import Sample


@dataclass
class IntervalRows(Points):
    parameter: list[str]
    estimate: Floats
    lower: Floats
    upper: Floats


@dataclass
class ConfidenceIntervals(Result):
    level: float
    mean: float
    mean_lower: float
    mean_upper: float
    median: float
    median_lower: float
    median_upper: float
    median_coverage: float
    """The true level of the median's interval: ranks are whole, so it exceeds `level`."""
    points: IntervalRows


def confidence_intervals(sample: Sample, level: float) -> ConfidenceIntervals:
    tail, n = (1 - level) / 2, sample.effective_n
    mean, median = sample.moments.mean, sample.quartiles[1]
    margin = -float(stdtrit(n - 1, tail)) * (sample.moments.std / math.sqrt(n))
    notes = []
    if sample.min == sample.max or n < 2:
        margin = math.nan
        message = "The mean's interval needs n of 2 or more, and values that differ."
        notes += [Note("too_few", message, field) for field in ("mean_lower", "mean_upper")]
    low, high, coverage = _median_limits(sample, tail)
    if math.isnan(low):
        message = f"The median's interval needs n of {math.ceil(-math.log2(tail))} at this level."
        fields = "median_lower", "median_upper", "median_coverage"
        notes += [Note("too_few", message, field) for field in fields]
    elif sample.sampled:
        coverage = math.nan
        notes.append(Note("weighted", "Under weights the level is approximate.", "median_coverage"))
    rows = np.array([[mean, median], [mean - margin, low], [mean + margin, high]])
    if not np.isfinite(rows).all():
        notes.append(
            Note(
                "no_limit", "Some limits are null; the warnings on their fields say why.", "points"
            )
        )
    return ConfidenceIntervals(
        level=level,
        mean=mean,
        mean_lower=mean - margin,
        mean_upper=mean + margin,
        median=median,
        median_lower=low,
        median_upper=high,
        median_coverage=coverage,
        points=IntervalRows(["mean", "median"], *rows),
        notes=notes,
    )


def _median_limits(sample: Sample, tail: float) -> tuple[float, float, float]:
    """The closest order statistics that miss on each side at most `tail` of the time."""
    n = int(sample.effective_n + 1e-9)

    def miss(k: int) -> float:
        """The chance that the median lies below the k-th smallest value."""
        return float(betainc(n - k + 1, k, 0.5))

    z = float(ndtri(tail))
    guess, slack = int((n + z * math.sqrt(n)) / 2), int(z * z) + 3
    ranks = range(max(guess - slack, 1), min(guess + slack, (n + 1) // 2) + 1)
    k = ranks.start - 1 + bisect_left(ranks, True, key=lambda k: miss(k) > tail * (1 + 1e-12))
    if not k:
        return math.nan, math.nan, math.nan
    places = np.array([k - 1.0, n - k])
    if sample.sampled:
        low, high = sample.quantiles(places / max(n - 1, 1)).tolist()
    else:
        low, high = sample.x[sample.position_of(places)].tolist()
    return low, high, 1 - 2 * miss(k)
