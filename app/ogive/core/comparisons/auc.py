"""The chance that a value of one group exceeds a value of another, with ties counting half.

    θ = P(X > Y) + ½ P(X = Y)

This is the area under the ROC curve, and the probability of superiority. A value's placement is
the share of the other group that it exceeds. θ is the mean placement, and its variance is the sum
of the variances of the two groups' mean placements (DeLong, DeLong and Clarke-Pearson 1988).

The interval is Wilson's, at the number of trials that would give a proportion that variance. It is
close to the usual interval on the logit scale. But where few pairs are out of order the variance
is underestimated, and it is 0 where none is. So it is drawn, by the weight of half a row, towards
its greatest possible value θ(1 − θ) / k, where k is the smaller group's size (Birnbaum and Klose
1957):

    trials = (θ(1 − θ) + ½ / k) / (variance + ½ / k²)
"""

from typing import NamedTuple

import numpy as np

from ogive.core.observations import Observations
from ogive.core.results import Estimate, Floats, Ints, Mask
from ogive.core.sample import Sample
from ogive.core.uncertainty.proportion import wilson_lower_limit


class Area(NamedTuple):
    estimate: float
    variance: float
    smaller_n: float


def auc_of_scores(data: Observations, scores: Floats, is_positive: Mask, level: float) -> Estimate:
    """For a score and an outcome on each of `data`'s rows. Both outcomes must occur."""
    positives, negatives = (subsample(data, scores, rows) for rows in (is_positive, ~is_positive))
    return area_interval(area_under_curve(positives, negatives), level)


def subsample(data: Observations, values: Floats, rows: Mask) -> Sample:
    """The chosen values, with their counts or weights."""
    weights = None if data.weights is None else data.weights.compress(rows)
    return Sample.like(data, values.compress(rows), weights)


def placements(values: Floats, among: Sample) -> Floats:
    """The share of a sample that lies below each value, with ties counting half."""
    below, through = among.x.searchsorted(values, "left"), among.x.searchsorted(values, "right")
    return (among.mass_before(below) + among.mass_before(through)) / (2 * among.n)


def area_under_curve(high: Sample, low: Sample) -> Area:
    """The time that it takes depends on the smaller sample alone, once both are sorted."""
    few, many = (high, low) if high.length <= low.length else (low, high)
    values, masses = few.x[few.run_bounds[:-1]], few.run_masses()
    starts = stops = many.x.searchsorted(values, "left")
    if (is_tied := many.x.take(starts, mode="clip") == values).any():
        stops = starts.copy()
        stops[is_tied] = many.x.searchsorted(values[is_tied], "right")
    shares = (many.mass_before(starts) + many.mass_before(stops)) / (2 * many.n)
    area = min(float(shares @ masses) / few.n, 1.0)
    squares = np.diff(_squares_before(few, few.run_bounds))
    variance = float(np.square(shares - area) @ squares) / (few.n * max(few.n - 1, 1))

    # The larger sample has one placement in each gap between those values, and one on each tie.
    before = few.mass_before(few.run_bounds) / few.n - (1 - area)
    first, last = _squares_before(many, starts), _squares_before(many, stops)
    total = _squares_before(many, np.array([many.length]))
    spread = np.square(before) @ (np.append(first, total) - np.append(0, last))
    if is_tied.any():
        spread += np.square(before[1:] + before[:-1]) @ (last - first) / 4
    variance += float(spread) / (many.n * max(many.n - 1, 1))
    return Area(area if few is high else 1 - area, variance, min(few.effective_n, many.effective_n))


def _squares_before(sample: Sample, positions: Ints) -> Floats:
    """What the rows of `x[:position]` weigh in a variance: their number, or Σw² under weights."""
    return (
        sample.remember(_running_squares)[positions]
        if sample.sampled
        else sample.mass_before(positions)
    )


def _running_squares(sample: Sample) -> Floats:
    assert sample.w is not None
    return np.append(0, np.square(sample.w).cumsum())


def area_interval(area: Area, level: float) -> Estimate:
    theta, k = area.estimate, area.smaller_n
    trials = (theta * (1 - theta) + 0.5 / k) / (area.variance + 0.5 / k**2)
    lower, beyond = wilson_lower_limit(np.array([theta, 1 - theta]), trials, level).tolist()
    return Estimate(theta, min(lower, theta), max(1 - beyond, theta))
