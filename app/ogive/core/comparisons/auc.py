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

import math
from typing import NamedTuple

import numpy as np
from scipy.special import ndtri

from ogive.core.observations import Observations
from ogive.core.results import Estimate, Floats, Mask
from ogive.core.sample import Sample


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
    area, first = _mean_placement(high, low)
    _, second = _mean_placement(low, high)
    return Area(min(area, 1.0), first + second, min(high.effective_n, low.effective_n))


def _mean_placement(sample: Sample, among: Sample) -> tuple[float, float]:
    """With the variance of that mean."""
    shares = placements(sample.x, among)
    mean = float(np.average(shares, weights=sample.w))
    shares -= mean
    weighted = shares if sample.w is None else shares * sample.w
    squares = float(weighted @ (weighted if sample.sampled else shares))
    return mean, squares / (sample.n * max(sample.n - 1, 1))


def area_interval(area: Area, level: float) -> Estimate:
    theta, k = area.estimate, area.smaller_n
    trials = (theta * (1 - theta) + 0.5 / k) / (area.variance + 0.5 / k**2)
    pull = float(ndtri((1 - level) / 2)) ** 2 / trials
    centre, margin = theta + pull / 2, math.sqrt(pull * theta * (1 - theta) + pull**2 / 4)
    lower, upper = (centre - margin) / (1 + pull), (centre + margin) / (1 + pull)
    return Estimate(theta, min(max(lower, 0.0), theta), max(min(upper, 1.0), theta))
