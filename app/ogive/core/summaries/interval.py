"""Confidence intervals for the mean, the median and any quantile, and the densest stretch of data.

The methods are in `core/uncertainty`.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.results import Floats, Note, Points, Result
from ogive.core.sample import Sample
from ogive.core.uncertainty.mean import has_too_heavy_a_tail, mean_limits, student_limits
from ogive.core.uncertainty.proportion import cumulative_limits, proportion_limits
from ogive.core.uncertainty.quantile import (
    limits_of_quantile,
    quantile_limits,
    size_for_both_limits,
)
from ogive.core.uncertainty.standard_error import WeightedVariance

MeanMethod = Literal["hall", "wilson", "t"]


@dataclass
class IntervalRows(Points):
    parameter: list[str]
    estimate: Floats
    lower: Floats
    upper: Floats


@dataclass
class QuantileIntervals(Points):
    p: Floats
    estimate: Floats
    lower: Floats
    """Null, here or in `upper`, is an open end: there are too few values beyond the quantile."""
    upper: Floats


@dataclass
class Stretch:
    lower: float
    upper: float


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
    method: MeanMethod
    """Of the mean's interval: Student's corrected for skew, Wilson's for 0 and 1, or Student's."""
    hdi: Stretch
    """The narrowest stretch that holds `level` of the data. It is not a confidence interval."""
    quantiles: QuantileIntervals
    """The answers to `probs`, in its order."""
    points: IntervalRows


def confidence_intervals(
    sample: Sample, level: float, probs: Floats, method: MeanMethod, variance: WeightedVariance
) -> ConfidenceIntervals:
    """`method` may be "wilson" only where all values are 0 or 1."""
    mean, median = sample.moments.mean, sample.quartiles[1]
    mean_lower, mean_upper, notes = _limits_of_mean(sample, level, method, variance)
    median_lower, median_upper, coverage = limits_of_quantile(sample, 0.5, level)
    if math.isnan(median_lower) or math.isnan(median_upper):
        median_lower = median_upper = coverage = math.nan
        message = f"The median's interval needs {_size_needed(sample, 0.5, level)} at this level."
        fields = "median_lower", "median_upper", "median_coverage"
        notes += [Note("too_few", message, field) for field in fields]
    elif sample.sampled:
        message = "Under weights the interval's exact coverage is not known."
        notes.append(Note("weighted", message, "median_coverage"))
    rows = np.array([[mean, median], [mean_lower, median_lower], [mean_upper, median_upper]])
    if not all(map(math.isfinite, (mean_lower, mean_upper, median_lower))):
        message = "Some limits are null; the warnings on their fields say why."
        notes.append(Note("no_limit", message, "points"))
    quantiles = QuantileIntervals(probs, probs, probs, probs)
    if len(probs):
        lower, upper, _ = quantile_limits(sample, probs, level)
        quantiles = QuantileIntervals(probs, sample.quantiles(probs), lower, upper)
        if (is_open := np.isnan(lower) | np.isnan(upper)).any():
            notes.append(_open_end_note(sample, probs[is_open], level))
    return ConfidenceIntervals(
        level=level,
        mean=mean,
        mean_lower=mean_lower,
        mean_upper=mean_upper,
        median=median,
        median_lower=median_lower,
        median_upper=median_upper,
        median_coverage=coverage,
        method=method,
        hdi=_densest_stretch(sample, level),
        quantiles=quantiles,
        points=IntervalRows(["mean", "median"], rows[0], rows[1], rows[2]),
        notes=notes,
    )


def is_zero_or_one(sample: Sample) -> bool:
    if not {sample.min, sample.max} <= {0, 1}:
        return False
    return sample.span_of(0, 0)[1] == sample.span_of(1, 1)[0]


def _limits_of_mean(
    sample: Sample, level: float, method: MeanMethod, variance: WeightedVariance
) -> tuple[float, float, list[Note]]:
    if method == "wilson":
        return *_limits_of_proportion(sample, level, variance), []
    if sample.min == sample.max or sample.effective_n < 2:
        size = "an effective n" if sample.sampled else "n"
        message = f"The mean's interval needs {size} of 2 or more, and values that differ."
        notes = [Note("too_few", message, field) for field in ("mean_lower", "mean_upper")]
        return math.nan, math.nan, notes
    limits = (student_limits if method == "t" else mean_limits)(sample, level, variance)
    if not has_too_heavy_a_tail(sample):
        return *limits, []
    message = (
        "The mean depends on values too rare for a sample of this size to show, so its interval "
        "may cover less often than stated. The intervals of the median and quantiles still hold."
    )
    field = "mean_upper" if sample.moments.skewness > 0 else "mean_lower"
    return *limits, [Note("heavy_tail", message, field)]


def _limits_of_proportion(
    sample: Sample, level: float, variance: WeightedVariance
) -> tuple[float, float]:
    if sample.sampled and variance == "design":
        _, fewest_zeros, most_zeros = cumulative_limits(sample, np.zeros(1), level)
        return 1 - most_zeros.item(), 1 - fewest_zeros.item()
    lower, upper = proportion_limits(np.array([sample.moments.mean]), sample.effective_n, level)
    return lower.item(), upper.item()


def _size_needed(sample: Sample, p: float, level: float) -> str:
    return f"{'an effective n' if sample.sampled else 'n'} of {size_for_both_limits(p, level):,.0f}"


def _open_end_note(sample: Sample, probs: Floats, level: float) -> Note:
    p = float(probs[np.abs(probs - 0.5).argmax()])
    message = "A null limit is an open end. "
    if p in (0, 1):
        message += "No sample can bound the least or the greatest value on its outer side."
    else:
        message += f"Both limits for p = {p:g} need {_size_needed(sample, p, level)} at this level."
    return Note("too_few", message, "quantiles")


def _densest_stretch(sample: Sample, level: float) -> Stretch:
    """The shortest run of sorted values with `level` of the weight; the first, if several tie."""
    x, needed = sample.x, level * sample.n * (1 - 1e-12)
    if sample.w is None:
        count = math.ceil(needed)
        lows, highs = x[: sample.n - count + 1], x[count - 1 :]
    else:
        starts = np.arange(sample.position_of(np.array([sample.n - needed]))[0] + 1)
        lows, highs = x[starts], x[sample.position_of(sample.mass_before(starts) + needed)]
    best = (highs - lows).argmin()
    return Stretch(lows.item(best), highs.item(best))
