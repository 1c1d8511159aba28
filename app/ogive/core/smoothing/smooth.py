"""A smooth curve of y on x, with a fair sample of the observations behind it."""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.observations import Frame
from ogive.core.results import CURVE_POINTS, OBSERVATION_POINTS, Floats, Ints, Points, Result
from ogive.core.sample import Sample
from ogive.core.scaling import unit_of
from ogive.core.smoothing.binned import binned
from ogive.core.smoothing.lowess import lowess
from ogive.core.spread_rows import distinct_rows, largest, spread_rows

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


@dataclass
class Smoothed(Result):
    method: Smoother
    span: float
    """The share of the data in each window or, on average, in each bin."""
    observations: ScatterPoints
    """Thinned to a fair sample of the rows, with the extremes of x and of y."""
    points: SmoothPoints


def smooth(frame: Frame, method: Smoother, span: float | None, budget: int | None) -> Smoothed:
    x, y = frame["x"].values, frame["y"].values
    order = x.argsort()
    weights = None if frame.weights is None else frame.weights[order]
    along, unit = Sample.like(frame, x[order], weights, ascending=True), unit_of(y)
    scaled, most = y[order] / unit, budget or CURVE_POINTS
    if method == "lowess":
        along.require_spread()
        span = span or _LOWESS_SPAN
        at, fitted = lowess(along, scaled, span)
        kept = np.linspace(0, len(at) - 1, min(len(at), most)).round().astype(np.int64)
        at, fitted = at[kept], fitted[kept]
    else:
        wished = 1 / span if span else math.sqrt(frame.effective_n)
        at, fitted = binned(along, scaled, round(min(wished, most)), method == "median")
        span = 1 / len(at)
    rows = _scatter(frame, order, budget or OBSERVATION_POINTS)
    observations = ScatterPoints(frame.row_numbers(rows), x[rows], y[rows])
    return Smoothed(method, span, observations, SmoothPoints(at, fitted * unit))


def _scatter(frame: Frame, by_x: Ints, budget: int) -> Ints:
    if frame.length <= budget:
        return np.arange(frame.length)
    y, count = frame["y"].values, max(budget // _EXTREME_SHARE, 1)
    ends = [largest(y, count), largest(-y, count), by_x[:count], by_x[-count:]][:budget]
    return distinct_rows(*ends, spread_rows(frame, budget - count * len(ends)))
