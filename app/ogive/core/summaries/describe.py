"""The numbers that summarise one variable."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.results import Floats, Note, Points, Result
from ogive.core.sample import QUARTERS, Sample, quantiles_of
from ogive.core.summaries.fences import TUKEY_COEF, fences
from ogive.core.threads import both
from ogive.core.uncertainty.standard_error import WeightedVariance, standard_error_of_mean

_SHAPE_IS_STEADY_FROM = 10
"""The effective size from which the bias adjustment of skewness and kurtosis is safe."""


@dataclass
class Quantiles(Points):
    p: Floats
    value: Floats


@dataclass
class Description(Result):
    sum: float
    mean: float
    std: float
    """The standard deviation, dividing by n − 1."""
    variance: float
    sem: float
    """The standard error of the mean."""
    min: float
    q1: float
    median: float
    q3: float
    max: float
    range: float
    iqr: float
    mad: float
    """The median absolute deviation from the median, unscaled."""
    mode: float | None
    """The smallest most frequent value; null if none repeats."""
    skewness: float
    """Bias-adjusted (G1)."""
    kurtosis: float
    """Excess kurtosis, bias-adjusted (G2)."""
    distinct: int
    outliers: float
    """How many values lie strictly beyond the quartiles ± 1.5 IQR."""
    sem_method: Literal["classical", "design", "kish"]
    """`classical` is std / √n. The others are for sampling weights."""
    points: Quantiles


def quantiles_of_groups(samples: Sequence[Sample], probs: Floats) -> dict[Sample, Quantiles]:
    """The quantiles of all samples in one pass, which finds their quartiles too."""
    table = quantiles_of(samples, np.concatenate([QUARTERS, probs]))
    for sample, (q1, median, q3) in zip(samples, table[:, :3].tolist(), strict=True):
        sample.quartiles = q1, median, q3
    return {
        sample: Quantiles(probs, row) for sample, row in zip(samples, table[:, 3:], strict=True)
    }


def describe(sample: Sample, points: Quantiles, weighted_variance: WeightedVariance) -> Description:
    q1, median, q3 = sample.quartiles  # Sorts, before the two threads need the order.
    moments, runs = both(lambda: sample.moments, lambda: _mode(sample), sample.length)
    mode, distinct = runs
    variance = moments.std * moments.std
    _, _, first, stop = fences(sample, TUKEY_COEF)
    skewness, kurtosis = _shape(sample)
    return Description(
        sum=math.nan if sample.sampled else moments.sum,
        mean=moments.mean,
        std=moments.std,
        variance=math.nan if moments.std and not variance else variance,  # Underflow is not 0.
        sem=standard_error_of_mean(sample, weighted_variance),
        min=sample.min,
        q1=q1,
        median=median,
        q3=q3,
        max=sample.max,
        range=sample.max - sample.min,
        iqr=q3 - q1,
        mad=_median_absolute_deviation(sample, median),
        mode=mode,
        skewness=skewness,
        kurtosis=kurtosis,
        distinct=distinct,
        outliers=sample.mass_outside(first, stop),
        sem_method=weighted_variance if sample.sampled else "classical",
        points=points,
        notes=_explain_nulls(sample),
    )


def _shape(sample: Sample) -> tuple[float, float]:
    """Skewness and kurtosis, unless a small effective size makes their bias adjustment explode.

    It divides by n − 2 and n − 3, which weights can bring near 0. No n rows of equal weight give
    more than √n and n.
    """
    skewness, kurtosis, size = sample.moments.skewness, sample.moments.kurtosis, sample.effective_n
    if sample.sampled and size < _SHAPE_IS_STEADY_FROM:
        skewness = skewness if size >= 3 and skewness**2 <= sample.n else math.nan
        kurtosis = kurtosis if size >= 4 and kurtosis <= sample.n else math.nan
    return skewness, kurtosis


def _mode(sample: Sample) -> tuple[float | None, int]:
    """The smallest most frequent value, and the number of distinct ones."""
    x = sample.x
    if sample.w is None:
        is_repeat = x[1:] == x[:-1]
        repeats = int(np.count_nonzero(is_repeat))
        if repeats < len(x) // 8:  # Only a repeated value can be the mode, and there are few.
            again = x[1:][is_repeat]
            earlier = np.arange(repeats) - again.searchsorted(again)
            return again.item(earlier.argmax()) if repeats else None, len(x) - repeats
    bounds, masses = sample.run_bounds, sample.run_masses()
    # Sums of weights that differ by rounding alone are ties.
    commonest = (masses >= masses.max() * (1 - 1e-12) if sample.sampled else masses).argmax()
    return x.item(bounds[commonest]) if len(bounds) <= sample.n else None, len(masses)


def _median_absolute_deviation(sample: Sample, median: float) -> float:
    if sample.w is not None:
        return sample.distances_from(median).quartiles[1]
    # The k values nearest to the median are neighbours, so bisection finds where they start.
    x, n, k = sample.x.data, sample.n, (sample.n + 1) // 2
    start, stop = 0, n - k
    while start < stop:
        middle = (start + stop) // 2
        if median - x[middle] <= x[middle + k] - median:
            stop = middle
        else:
            start = middle + 1
    farthest = next_nearest = max(median - x[start], x[start + k - 1] - median)
    if n % 2 == 0:
        below = median - x[start - 1] if start else math.inf
        next_nearest = min(below, x[start + k] - median if start + k < n else math.inf)
    return farthest / 2 + next_nearest / 2


def _explain_nulls(sample: Sample) -> list[Note]:
    notes: list[Note] = []
    if sample.n > 3 and sample.min < sample.max and not sample.sampled:
        return notes
    if sample.sampled:
        notes.append(Note("weighted", "A sum has no meaning under sampling weights.", "sum"))
    needs = {"std": 1, "variance": 1, "sem": 1, "skewness": 2, "kurtosis": 3}
    shape = dict(zip(("skewness", "kurtosis"), _shape(sample), strict=True))
    for field, size in needs.items():
        if sample.n <= size:
            notes.append(Note("too_few", f"{field} needs n above {size}.", field))
        elif size > 1 and sample.min == sample.max:
            notes.append(Note("constant", f"Equal values have no {field}.", field))
        elif sample.effective_n <= size or (sample.sampled and math.isnan(shape.get(field, 0))):
            message = f"A few rows carry most of the weight: too few for {field}."
            notes.append(Note("too_few", message, field))
    return notes
