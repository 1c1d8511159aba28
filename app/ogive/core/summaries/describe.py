"""The numbers that summarise one variable."""

import math
from dataclasses import dataclass
from itertools import repeat
from typing import Any, Literal

import numpy as np

from ogive.core.batches import Batch, bisect_each
from ogive.core.moments import moments_of_each
from ogive.core.results import Floats, Ints, Note, Points, Result, ResultColumns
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


def describe(sample: Sample, probs: Floats, weighted_variance: WeightedVariance) -> Description:
    q1, median, q3 = sample.quartiles  # Sorts, before the two threads need the order.
    moments, runs = both(lambda: sample.moments, lambda: _mode(sample), sample.length)
    mode, distinct = runs
    if sample.w is None:
        mad = _median_absolute_deviation(sample.x.data, 0, sample.n, median)
    else:
        mad = sample.distances_from(median).quartiles[1]
    found = Description(
        **_from_moments_and_ranks(moments, sample.n, sample.min, q1, median, q3, sample.max),
        mad=mad,
        mode=mode,
        distinct=distinct,
        outliers=sample.mass_outside(*sample.span_of(*outlier_limits(q1, q3, TUKEY_COEF))),
        sem_method=weighted_variance if sample.sampled else "classical",
        points=Quantiles(probs, sample.quantiles(probs)),
        notes=_explain_nulls(sample),
    )
    if sample.sampled:
        found.sum, found.sem = math.nan, standard_error_of_mean(sample, weighted_variance)
        found.skewness, found.kurtosis = _shape(sample)
    return found


def describe_each(batch: Batch, probs: Floats) -> ResultColumns:
    """The same formulas, on an array of each figure."""
    x, n = batch.x, batch.lengths
    moments, runs = both(lambda: moments_of_each(x, batch.bounds), lambda: _modes(batch), len(x))
    modes, distinct = runs
    quantiles = batch.quantiles(np.concatenate([QUARTERS, probs]))
    (q1, median, q3), low, high = quantiles[:, :3].T, x[batch.starts], x[batch.starts + n - 1]
    fields = _from_moments_and_ranks(moments, n, low, q1, median, q3, high) | {
        "mad": _median_absolute_deviation(x, batch.starts, n, median),
        "mode": modes,
        "distinct": distinct.tolist(),
        "outliers": batch.count_outside(*outlier_limits(q1, q3, TUKEY_COEF)).tolist(),
        "sem_method": ["classical"] * len(n),
        "points": list(map(Quantiles, repeat(probs), quantiles[:, 3:])),
    }
    with_nulls = ((n <= 3) | (low == high)).nonzero()[0].tolist()
    notes = {i: _explain_nulls(batch.samples[i]) for i in with_nulls}
    return ResultColumns(Description, fields, notes)


def _from_moments_and_ranks(moments: Any, n: Any, *five_numbers: Any) -> dict[str, Any]:
    """Of numbers for one sample, or of arrays for many."""
    total, mean, std, _, skewness, kurtosis = moments
    low, q1, median, q3, high = five_numbers
    has_underflowed = (std * std == 0) & (std > 0)
    return {
        "sum": total,
        "mean": mean,
        "std": std,
        "variance": np.where(has_underflowed, np.nan, std * std)[()],
        "sem": std / n**0.5,
        "min": low,
        "q1": q1,
        "median": median,
        "q3": q3,
        "max": high,
        "range": high - low,
        "iqr": q3 - q1,
        "skewness": skewness,
        "kurtosis": kurtosis,
    }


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
        starts, repeats = _repeated_values(x, [0, len(x)])
        mode = x.item(starts[repeats.argmax()]) if len(starts) else None
        return mode, len(x) - int(repeats.sum())
    bounds, masses = sample.run_bounds, sample.run_masses()
    # Sums of weights that differ by rounding alone are ties.
    commonest = (masses >= masses.max() * (1 - 1e-12) if sample.sampled else masses).argmax()
    return x.item(bounds[commonest]) if len(bounds) <= sample.n else None, len(masses)


def _modes(batch: Batch) -> tuple[list[float | None], Ints]:
    x, (starts, repeats) = batch.x, _repeated_values(batch.x, batch.bounds)
    cuts = starts.searchsorted(batch.bounds)
    modes, distinct = np.full(len(batch.starts), None), batch.lengths.copy()
    if len(some := (cuts[1:] > cuts[:-1]).nonzero()[0]):
        distinct[some] -= np.add.reduceat(repeats, cuts[some])
        # The longest run has the greatest key and, of equally long ones, the first.
        modes[some] = x[-np.maximum.reduceat(repeats * len(x) - starts, cuts[some]) % len(x)]
    return modes.tolist(), distinct


def _repeated_values(x: Floats, bounds: Ints | list[int]) -> tuple[Ints, Ints]:
    """Where each run of equal values starts, within the bounds, and how many follow its first.

    Single values are not listed, so there are few runs whether most values repeat or few do.
    """
    is_repeat = np.empty(len(x) + 1, np.bool_)
    np.equal(x[1:], x[:-1], out=is_repeat[1:-1])
    is_repeat[bounds] = False
    edges = (is_repeat[1:] != is_repeat[:-1]).nonzero()[0]
    return edges[::2], edges[1::2] - edges[::2]


def _median_absolute_deviation(x: Any, start: Any, n: Any, median: Any) -> Any:
    """Of the `n` ascending values from `start`. Given arrays, of each of many such runs."""

    def distance_of_rank(rank: Any) -> Any:
        """The values nearest to the median are neighbours, so bisection finds where they start."""
        first = bisect_each(lambda at: median - x[at] > x[at + rank + 1] - median, start, n - rank)
        return np.maximum(median - x[first], x[first + rank] - median)

    return distance_of_rank((n - 1) // 2) / 2 + distance_of_rank(n // 2) / 2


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
