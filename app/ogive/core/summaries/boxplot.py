"""Tukey's (1977) box and whiskers, with notches that are a 95% interval for the median."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.results import Floats, Ints, Note, Points, Result
from ogive.core.sample import Sample
from ogive.core.summaries.fences import Fences, fences, log_fences
from ogive.core.thinning import nearest_rank_bounds, ranks_keeping_tails
from ogive.core.uncertainty.quantile import limits_of_quantile

Whiskers = Literal["data", "fence"]
NotchMethod = Literal["order_statistics", "mcgill"]

_OPEN_NOTCH = "A 95% interval for the median needs n, or the effective size, to be 6 or more."


class BoxRules(NamedTuple):
    whiskers: Whiskers
    coef: float
    notch_method: NotchMethod
    log: bool
    """Whether distances are measured in ln x. The quartiles are the same either way."""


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
    """With `upper_notch`, a 95% confidence interval for the median."""
    upper_notch: float
    notch_method: NotchMethod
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


def box(sample: Sample, rules: BoxRules) -> Box:
    q1, median, q3 = sample.quartiles
    low, high, first, stop = _fences(sample, rules)
    if rules.whiskers == "data":
        ends = min(sample.x.item(first), q1), max(sample.x.item(stop - 1), q3)
    else:
        ends = max(low, sample.min), min(high, sample.max)
    is_mcgill = rules.notch_method == "mcgill"
    notches = (
        _mcgill_notches(sample, rules.log)
        if is_mcgill
        else limits_of_quantile(sample, 0.5, 0.95)[:2]
    )
    notes = [
        Note("too_few", _OPEN_NOTCH, name)
        for name, notch in zip(("lower_notch", "upper_notch"), notches, strict=True)
        if math.isnan(notch) and not is_mcgill
    ]
    marks = q1, median, q3, low, high, *ends, *notches
    return Box(*marks, rules.notch_method, sample.mass_outside(first, stop), notes=notes)


def boxplot(sample: Sample, rules: BoxRules, budget: int) -> BoxWithOutliers:
    _, _, first, stop = _fences(sample, rules)
    points = _outliers(sample, first, stop, budget)
    return BoxWithOutliers(**vars(box(sample, rules)), points=points)


def _fences(sample: Sample, rules: BoxRules) -> Fences:
    return (log_fences if rules.log else fences)(sample, rules.coef)


def _mcgill_notches(sample: Sample, log: bool) -> tuple[float, float]:
    """The median ± 1.58 IQR / √n (McGill, Tukey and Larsen 1978), which covers about 91%."""
    q1, median, q3 = np.log(sample.quartiles).tolist() if log else sample.quartiles
    reach = 1.58 * (q3 - q1) / math.sqrt(sample.effective_n)
    ends = median - reach, median + reach
    lower, upper = np.exp(ends).tolist() if log else ends
    return lower, upper


def _outliers(sample: Sample, first: int, stop: int, budget: int) -> Outliers:
    """The values beyond `x[first:stop]`, thinned to the budget."""
    values = sample.values
    beyond = ((values < sample.x[first]) | (values > sample.x[stop - 1])).nonzero()[0]
    beyond = beyond[values[beyond].argsort(kind="stable")]
    if sample.weights is None and len(beyond) <= budget:
        return Outliers(
            values[beyond], sample.row_numbers(beyond), sample.as_counts(np.ones(len(beyond)))
        )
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
