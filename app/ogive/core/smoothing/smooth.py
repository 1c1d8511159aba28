"""A smooth curve of y on x, with a fair sample of the observations behind it."""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.observations import Frame
from ogive.core.results import CURVE_POINTS, OBSERVATION_POINTS, Floats, Ints, Points, Result
from ogive.core.sample import Sample
from ogive.core.scaling import unit_of
from ogive.core.smoothing.anchors import simplify
from ogive.core.smoothing.binned import binned
from ogive.core.smoothing.lowess import lowess
from ogive.core.spread_rows import ShownRows, every_row, largest, thinned_rows
from ogive.core.threads import both

Smoother = Literal["lowess", "median", "mean"]

_LOWESS_SPAN = 2 / 3
_EXTREME_SHARE = 200
"""One part in so many of the budget goes to each end of each axis."""


@dataclass
class SmoothPoints(Points):
    x: Floats
    fitted: Floats


@dataclass
class ScatterPoints(Points):
    row: Ints
    x: Floats
    y: Floats
    weight: Floats
    """The number of observations that the point stands for."""


@dataclass
class Smoothed(Result):
    method: Smoother
    span: float
    """The share of the data in each window or, on average, in each bin."""
    robust: bool
    """Whether LOWESS discounted the rows far from the curve."""
    observations: ScatterPoints
    """Thinned to a fair sample of the rows, with the extremes of x and of y."""
    points: SmoothPoints


class SmoothOptions(NamedTuple):
    method: Smoother
    span: float | None
    robust: bool
    log: bool
    """Whether windows and bins are measured in ln x."""


def smooth(frame: Frame, options: SmoothOptions, budget: int | None) -> Smoothed:
    x, y = frame["x"].values, frame["y"].values
    order = x.argsort()
    weights = None if frame.weights is None else frame.weights[order]
    ordered, scaled = both(lambda: x.take(order), lambda: y.take(order), frame.length)
    unlogged, unit = Sample.like(frame, ordered, weights, ascending=True), unit_of(y)
    along, most, span = (
        unlogged.logged if options.log else unlogged,
        budget or CURVE_POINTS,
        options.span,
    )
    scaled /= unit
    if options.method == "lowess":
        along.require_spread()
        span = span or _LOWESS_SPAN
        anchors, fitted = lowess(along, scaled, span, options.robust)
        kept = simplify(along.x[anchors], fitted, most)
        at, fitted = ordered[anchors[kept]], fitted[kept] * unit
        if not options.robust:
            fitted = _clip_to_possible_means(fitted, y)
    else:
        bins = round(min(1 / span if span else math.sqrt(frame.effective_n), most))
        is_median = options.method == "median"
        # An axis does not change a median.
        at, fitted = binned(unlogged if is_median else along, scaled, bins, is_median)
        at = unlogged.unlog(at) if options.log and not is_median else at
        span, fitted = 1 / len(at), fitted * unit
    rows, weight = _scatter(frame, order, budget or OBSERVATION_POINTS)
    observations = ScatterPoints(frame.row_numbers(rows), x[rows], y[rows], weight)
    return Smoothed(options.method, span, options.robust, observations, SmoothPoints(at, fitted))


def _clip_to_possible_means(fitted: Floats, y: Floats) -> Floats:
    """A local line may overshoot. Counts and amounts start at 0, and shares also end at 1."""
    if (fitted.min() >= 0 and fitted.max() <= 1) or y.min() != 0:
        return fitted
    return fitted.clip(0, 1 if y.max() == 1 else None)


def _scatter(frame: Frame, by_x: Ints, budget: int) -> ShownRows:
    if frame.length <= budget:
        return every_row(frame)
    y, count = frame["y"].values, max(budget // _EXTREME_SHARE, 1)
    ends = [largest(y, count), largest(-y, count), by_x[:count], by_x[-count:]][: budget - 1]
    return thinned_rows(frame, np.concatenate(ends), budget, y)
