"""Tukey's (1977) box and whiskers, with the notches of McGill, Tukey and Larsen (1978)."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.results import Floats, Ints, Points, Result
from ogive.core.sample import Sample
from ogive.core.summaries.fences import fences
from ogive.core.thinning import nearest_rank_bounds, ranks_keeping_tails

Whiskers = Literal["data", "fence"]


@dataclass
class Box(Result):
    q1: float
    median: float
    q3: float
    lower_fence: float
    upper_fence: float
    lower_whisker: float
    upper_whisker: float
    lower_notch: float
    """The median less 1.58 IQR / √n."""
    upper_notch: float
    outliers: float
    """How many values lie strictly beyond the fences."""


@dataclass
class Outliers(Points):
    value: Floats
    row: Ints
    """The input's data row, counted from 1."""
    weight: Floats
    """How many outliers the point stands for. The weights total `outliers`."""


@dataclass
class BoxWithOutliers(Box):
    points: Outliers


def box(sample: Sample, whiskers: Whiskers, coef: float, log: bool) -> Box:
    scaled = sample.logged if log else sample
    q1, median, q3 = scaled.quartiles
    low, high, first, stop = fences(scaled, coef)
    if whiskers == "data":
        ends = min(scaled.x.item(first), q1), max(scaled.x.item(stop - 1), q3)
    else:
        ends = max(low, scaled.min), min(high, scaled.max)
    notch = 1.58 * (q3 - q1) / math.sqrt(sample.effective_n)
    marks = q1, median, q3, low, high, *ends, median - notch, median + notch
    if log:
        marks = sample.unlog(np.array(marks)).tolist()
    return Box(*marks, sample.mass_outside(first, stop))


def boxplot(
    sample: Sample, whiskers: Whiskers, coef: float, log: bool, budget: int
) -> BoxWithOutliers:
    scaled = sample.logged if log else sample
    _, _, first, stop = fences(scaled, coef)
    points = _outliers(sample, first, stop, budget)
    return BoxWithOutliers(**vars(box(sample, whiskers, coef, log)), points=points)


def _outliers(sample: Sample, first: int, stop: int, budget: int) -> Outliers:
    """The values beyond `x[first:stop]`, thinned to the budget."""
    values = sample.values
    beyond = ((values < sample.x[first]) | (values > sample.x[stop - 1])).nonzero()[0]
    beyond = beyond[values[beyond].argsort(kind="stable")]
    is_counted = sample.weights is not None and not sample.sampled
    before = np.append(0, [] if sample.weights is None else sample.weights[beyond].cumsum())
    # With counts, a row is as many outliers as it counts.
    total, low = (int(before[-1]), int(before[first])) if is_counted else (len(beyond), first)
    ranks = ranks_keeping_tails(total, budget)
    shown = beyond[before[1:].searchsorted(ranks, "right") if is_counted else ranks]
    bounds = nearest_rank_bounds(ranks, total)
    bounds[ranks.searchsorted(low)] = low  # No point stands for outliers on the box's other side.
    weight = np.diff(before[bounds] if sample.sampled else bounds)
    return Outliers(values[shown], sample.row_numbers(shown), sample.as_counts(weight))
