"""Tukey's (1977) box and whiskers, with the notches of McGill, Tukey and Larsen (1978)."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.results import Floats, Ints, Points, Result
from ogive.core.sample import Sample
from ogive.core.summaries.fences import fences
from ogive.core.thinning import ranks_keeping_tails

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
    values = sample.values
    beyond = ((values < sample.x[first]) | (values > sample.x[stop - 1])).nonzero()[0]
    beyond = beyond[values[beyond].argsort(kind="stable")]
    if sample.weights is None or sample.sampled:
        shown = beyond[ranks_keeping_tails(len(beyond), budget)]
    else:  # A row stands for as many outliers as it counts.
        through = sample.weights[beyond].cumsum()
        ranks = ranks_keeping_tails(int(through[-1:].sum()), budget)
        shown = beyond[through.searchsorted(ranks, "right")]
    points = Outliers(values[shown], sample.row_numbers(shown))
    return BoxWithOutliers(**vars(box(sample, whiskers, coef, log)), points=points)
