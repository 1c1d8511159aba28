"""Quantile dot plots (Kay, Kola, Hullman and Munson 2016), stacked as in Wilkinson (1999)."""

import math
from dataclasses import dataclass

import numpy as np

from ogive.core.results import Floats, Ints, Points, Result
from ogive.core.sample import Sample


@dataclass
class Dots(Points):
    quantile: Floats
    """The value at (i − ½) / dots."""
    x: Floats
    """Where the dot's stack stands: midway between its least and greatest quantile."""
    stack: Ints
    """The dot's height in its stack, from 1."""


@dataclass
class Stacked(Result):
    width: float
    """A dot's diameter, in ln x on a log scale."""
    points: Dots


def dotplot(sample: Sample, dots: int, log: bool) -> Stacked:
    quantiles = sample.quantiles((np.arange(dots) + 0.5) / dots)
    values = (np.log(quantiles) if log else quantiles).tolist()
    # About 2√dots stacks of up to √dots: a plot twice as wide as it is tall.
    width = (values[-1] / 2 - values[0] / 2) / math.sqrt(dots) or abs(values[0]) / 10 or 1.0
    x, heights = np.empty(dots), np.empty(dots, np.int64)
    first = 0
    for stop in range(1, dots + 1):
        if stop == dots or values[stop] - values[first] >= width:
            x[first:stop] = _midway(quantiles.item(first), quantiles.item(stop - 1), log)
            heights[first:stop] = range(1, stop - first + 1)
            first = stop
    return Stacked(width, Dots(quantiles, x, heights))


def _midway(low: float, high: float, log: bool) -> float:
    if low == high:
        return low
    return math.sqrt(low) * math.sqrt(high) if log else low / 2 + high / 2
