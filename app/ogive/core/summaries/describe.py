"""The numbers that summarise one variable."""

import math
from bisect import bisect_left
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.results import Floats, Note, Points, Result
from ogive.core.sample import Sample
from ogive.core.summaries.fences import TUKEY_COEF, fences
from ogive.core.threads import both
from ogive.core.uncertainty.standard_error import WeightedVariance, standard_error_of_mean

_SHAPE_IS_STEADY_FROM = 10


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


def describe(sample: Sample, probs: Floats, weighted_variance: WeightedVariance) -> Description:
    q1, median, q3 = sample.quartiles  # This sorts, which both threads need done.
    moments, mode = both(lambda: sample.moments, lambda: _mode(sample), sample.length)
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
        distinct=len(sample.run_bounds) - 1,
        outliers=sample.mass_outside(first, stop),
        sem_method=weighted_variance if sample.sampled else "classical",
        points=Quantiles(probs, sample.quantiles(probs)),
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


def _mode(sample: Sample) -> float | None:
    if len(sample.run_bounds) > sample.n:
        return None
    masses = sample.run_masses()
    # Sums of weights that differ by rounding alone are ties.
    commonest = (masses >= masses.max() * (1 - 1e-12) if sample.sampled else masses).argmax()
    return float(sample.x[sample.run_bounds[commonest]])


def _median_absolute_deviation(sample: Sample, median: float) -> float:
    if sample.w is not None:
        return Sample.like(sample, np.abs(sample.x - median), sample.w).quartiles[1]
    value, n = sample.x.item, sample.n

    def smallest(k: int) -> float:
        """The k values nearest to the median are neighbours, so bisection finds their window."""
        start = bisect_left(
            range(n - k), True, key=lambda i: median - value(i) <= value(i + k) - median
        )
        return max(median - value(start), value(start + k - 1) - median)

    return smallest((n + 1) // 2) / 2 + smallest(n // 2 + 1) / 2


def _explain_nulls(sample: Sample) -> list[Note]:
    notes = []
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
