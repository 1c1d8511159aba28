"""The numbers that summarise one variable."""

import math
from dataclasses import dataclass, fields
from itertools import pairwise, repeat
from typing import Any, Literal

import numpy as np

from ogive.core.batches import Batch
from ogive.core.results import Floats, Note, Points, Result
from ogive.core.sample import QUARTERS, Sample
from ogive.core.summaries.fences import TUKEY_COEF, outlier_limits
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


_FIELDS = [each.name for each in fields(Description) if not each.kw_only]


def describe(batch: Batch, probs: Floats, weighted_variance: WeightedVariance) -> list[Description]:
    """Each field is worked out as a column, with an item for each sample."""
    samples, x = batch.samples, batch.x
    moments, modes = both(batch.moments, lambda: _modes(batch), len(x))
    total, mean, std, _, skewness, kurtosis = zip(*moments, strict=True)
    quantiles = batch.quantiles(np.concatenate([QUARTERS, probs]))
    q1, median, q3 = quartiles = quantiles[:, :3].T
    low, high = x[batch.starts], x[batch.stops - 1]
    order = np.array([low, *quartiles, high, high - low, q3 - q1]).tolist()
    columns: dict[str, Any] = {
        "sum": total,
        "mean": mean,
        "std": std,
        "variance": [each * each or (each and math.nan) for each in std],  # Underflow is not 0.
        "sem": [each / math.sqrt(sample.n) for each, sample in zip(std, samples, strict=True)],
        **dict(zip(("min", "q1", "median", "q3", "max", "range", "iqr"), order, strict=True)),
        "mad": map(_median_absolute_deviation, samples, median.tolist()),
        "mode": modes[0],
        "skewness": skewness,
        "kurtosis": kurtosis,
        "distinct": modes[1],
        "outliers": batch.mass_outside(*outlier_limits(q1, q3, TUKEY_COEF)),
        "sem_method": repeat("classical"),
        "points": map(Quantiles, repeat(probs), quantiles[:, 3:]),
    }
    found = list(map(Description, *map(columns.__getitem__, _FIELDS)))
    for sample, each in zip(samples, found, strict=True):
        if sample.sampled:
            each.sum, each.sem_method = math.nan, weighted_variance
            each.sem = standard_error_of_mean(sample, weighted_variance)
            each.skewness, each.kurtosis = _shape(sample)
        if sample.sampled or sample.n <= 3 or not each.range:
            each.notes = _explain_nulls(sample)
    return found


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


def _modes(batch: Batch) -> tuple[list[float | None], list[int]]:
    """Each sample's smallest most frequent value, and its number of distinct ones."""
    x, bounds = batch.x, batch.bounds
    if sample := batch.weighted:
        runs, masses = sample.run_bounds, sample.run_masses()
        # Sums of weights that differ by rounding alone are ties.
        commonest = (masses >= masses.max() * (1 - 1e-12) if sample.sampled else masses).argmax()
        return [x.item(runs[commonest]) if len(runs) <= sample.n else None], [len(masses)]
    is_repeat = np.empty(len(x) + 1, np.bool_)
    np.equal(x[1:], x[:-1], out=is_repeat[1:-1])
    is_repeat[bounds] = False
    # Only runs of two or more are listed, so there are few whether most values repeat or few do.
    edges = (is_repeat[1:] != is_repeat[:-1]).nonzero()[0]
    starts, repeats = edges[::2], edges[1::2] - edges[::2]
    cuts = starts.searchsorted(bounds)
    modes = [
        x.item(starts[first + repeats[first:stop].argmax()]) if first < stop else None
        for first, stop in pairwise(cuts.tolist())
    ]
    distinct_before = bounds - np.concatenate([[0], repeats.cumsum()])[cuts]
    return modes, (distinct_before[1:] - distinct_before[:-1]).tolist()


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
