"""The numbers that summarise one variable."""

import math
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Literal

import numpy as np

from ogive.core.batches import Batch, bisect_each
from ogive.core.results import Floats, Note, Points, Result, ResultColumns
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


def describe(batch: Batch, probs: Floats, weighted_variance: WeightedVariance) -> ResultColumns:
    x, first = batch.x, batch.samples[0]
    moments, modes = both(batch.moments, lambda: _modes(batch), len(x))
    total, mean, std, _, skewness, kurtosis = moments
    quantiles = batch.quantiles(np.concatenate([QUARTERS, probs]))
    q1, median, q3 = quantiles[:, :3].T
    low, high, variance = x[batch.starts], x[batch.stops - 1], std * std
    variance[(variance == 0) & (std > 0)] = np.nan  # Underflow is not 0.
    n = np.array([first.n]) if batch.weighted else batch.stops - batch.starts
    sem = std / np.sqrt(n)
    if first.sampled:
        total[0], sem[0] = np.nan, standard_error_of_mean(first, weighted_variance)
        skewness[0], kurtosis[0] = _shape(first)
    fields = {
        "sum": total,
        "mean": mean,
        "std": std,
        "variance": variance,
        "sem": sem,
        "min": low,
        "q1": q1,
        "median": median,
        "q3": q3,
        "max": high,
        "range": high - low,
        "iqr": q3 - q1,
        "mad": _median_absolute_deviations(batch, median),
        "mode": modes[0],
        "skewness": skewness,
        "kurtosis": kurtosis,
        "distinct": modes[1],
        "outliers": batch.mass_outside(*outlier_limits(q1, q3, TUKEY_COEF)),
        "sem_method": [weighted_variance if first.sampled else "classical"] * len(n),
        "points": list(map(Quantiles, repeat(probs), quantiles[:, 3:])),
    }
    unusual = ((n <= 3) | (low == high) | first.sampled).nonzero()[0].tolist()
    return ResultColumns(
        Description, fields, {i: _explain_nulls(batch.samples[i]) for i in unusual}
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
    modes: list[float | None] = [None] * len(batch.samples)
    distinct = batch.stops - batch.starts
    if len(some := (cuts[1:] > cuts[:-1]).nonzero()[0]):
        distinct[some] -= np.add.reduceat(repeats, cuts[some])
        # The longest run has the greatest key and, of equally long ones, the first.
        best = -np.maximum.reduceat(repeats * len(x) - starts, cuts[some]) % len(x)
        for i, mode in zip(some.tolist(), x[best].tolist(), strict=True):
            modes[i] = mode
    return modes, distinct.tolist()


def _median_absolute_deviations(batch: Batch, median: Floats) -> Floats:
    if batch.weighted:
        return np.array(batch.weighted.distances_from(median.item()).quartiles[1:2])
    given: Any = batch.starts, batch.stops - batch.starts, median
    # For one sample, plain numbers are quicker than arrays.
    start, n, centre = [each.item() for each in given] if len(median) == 1 else given
    x: Any = batch.x.data if len(median) == 1 else batch.x

    def distance_of_rank(rank: Any) -> Any:
        """The values nearest to the median are neighbours, so bisection finds where they start."""
        first = bisect_each(lambda at: centre - x[at] > x[at + rank + 1] - centre, start, n - rank)
        return np.maximum(centre - x[first], x[first + rank] - centre)

    return np.array(distance_of_rank((n - 1) // 2) / 2 + distance_of_rank(n // 2) / 2, ndmin=1)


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
