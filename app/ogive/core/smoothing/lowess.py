"""LOWESS: robust locally weighted regression (Cleveland 1979).

At each anchor a line is fitted to the nearest `span` of the data, with the tricube weights
(1 − |u|³)³, where u is the distance over that of the farthest neighbour. Three further passes
also weigh each row by the bisquare (1 − v²)² of v, its residual over six median absolute residuals.
Between the anchors, the curve is straight.
"""

import math

import numpy as np

from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.scaling import unit_of
from ogive.core.smoothing.nodes import Nodes

_ROBUST_PASSES = 3
_EVERY_VALUE_UP_TO = 512
_BATCH_CELLS = 32_768
_NEGLIGIBLE = 1e-10


def lowess(along: Sample, y: Floats, span: float) -> tuple[Floats, Floats]:
    """The anchors and the fit at each. `y` is in the order of `along.x`."""
    unit, ends = unit_of(along.x[[0, -1]]), _anchors(along, span)
    x, w = along.x / unit, along.w
    at, first, stop = x[ends], x.searchsorted(x[ends]), x.searchsorted(x[ends], "right")
    reach = _reach(along, x, at, span)
    centre = Sample.like(along, y, w).quartiles[1]
    y = y - centre
    nodes = Nodes(x, [first, stop, x.searchsorted(at - reach, "right"), x.searchsorted(at + reach)])
    trust = weights = np.ones(len(x)) if w is None else w
    for passes_left in range(_ROBUST_PASSES, -1, -1):
        fitted = _local_lines(nodes.x, nodes.masses(trust, trust * y), at, reach)
        for i in np.isnan(fitted).nonzero()[0].tolist():  # Every neighbour is distrusted.
            tie = slice(first[i], stop[i])
            fitted[i] = weights[tie] @ y[tie] / weights[tie].sum()
        if not passes_left:
            break
        sizes = np.abs(y - np.interp(x, at, fitted))
        cutoff = 6 * Sample.like(along, sizes, w).quartiles[1]
        if cutoff <= 1e-11 * np.median(np.abs(fitted)):  # Over half of the rows are on the curve.
            break
        trust = _bisquare(sizes, cutoff) if w is None else _bisquare(sizes, cutoff) * w
    return along.x[ends], fitted + centre


def _bisquare(sizes: Floats, cutoff: float) -> Floats:
    """Overwrites `sizes`."""
    sizes /= cutoff
    np.minimum(sizes, 1, out=sizes)
    np.subtract(1, np.square(sizes, out=sizes), out=sizes)
    return np.square(sizes, out=sizes)


def _anchors(along: Sample, span: float) -> Ints:
    """Positions in x: every distinct value, or some even in x and as many even in rank.

    Those even in rank keep a far value or a long tail from straightening the bulk of the curve.
    """
    starts = along.run_bounds[:-1]
    count = int(min(max(16 / span, 128), 1024))
    if len(starts) <= max(_EVERY_VALUE_UP_TO, 2 * count):
        return starts
    x, shares = along.x, np.arange(count + 1) / count
    grid = along.min * (1 - shares) + along.max * shares
    by_value = x.searchsorted(grid).clip(max=len(x) - 1)
    by_rank = along.position_of(np.floor(shares * (along.n - 1)) + 0.5)
    # Where a step of the grid falls in a gap, the curve needs an anchor on each side of it.
    is_gap = x[by_value] - x[by_value - 1] > along.max / count - along.min / count
    chosen = np.concatenate([[0, len(x) - 1], by_value, by_value[is_gap] - 1, by_rank])
    return np.unique(x.searchsorted(x[chosen]))


def _reach(along: Sample, x: Floats, at: Floats, span: float) -> Floats:
    """The distance to each anchor's farthest neighbour, by bisection on its window's first rank."""
    size = min(max(math.floor(span * along.n + 1e-7), 2), along.n)

    def value(rank: Ints) -> Floats:
        return x[along.position_of(rank.astype(np.float64) + 0.5)]

    low, high = np.zeros(len(at), np.int64), np.full(len(at), along.n - size)
    for _ in range((along.n - size).bit_length()):
        middle = (low + high) // 2
        too_far_left = (at - value(middle) > value(middle + size) - at) & (low < high)
        low, high = np.where(too_far_left, middle + 1, low), np.where(too_far_left, high, middle)
    return np.maximum(at - value(low), value(low + size - 1) - at)


def _local_lines(x: Floats, masses: Floats, at: Floats, reach: Floats) -> Floats:
    """The height of each anchor's line. `masses` holds the weight at each x, and weight × y."""
    starts, stops = x.searchsorted(at - reach), x.searchsorted(at + reach, "right")
    # A window of no width holds the anchor's ties alone.
    reach = np.maximum(reach, 1e-300)
    sums = np.empty((3, len(at), 2))
    batch = min(max(_BATCH_CELLS // int((stops - starts).max()), 1), 64)
    for start in range(0, len(at), batch):
        some = slice(start, start + batch)
        near = slice(starts[some].min(), stops[some].max())
        u = (x[near] - at[some, None]) / reach[some, None]
        u.clip(-1, 1, out=u)
        slack = 1 - np.abs(u * u * u)
        kernel = slack * slack * slack
        for power in range(3):
            sums[power, some] = kernel @ masses[:, near].T
            kernel *= u
    total = np.where(sums[0, :, 0] > 0, sums[0, :, 0], np.nan)
    (_, mean_y), (mean_u, mean_uy), (mean_uu, _) = sums.transpose(0, 2, 1) / total
    variance = mean_uu - mean_u * mean_u
    has_slope = variance > _NEGLIGIBLE * np.abs(mean_uu)
    slope = np.where(has_slope, (mean_uy - mean_u * mean_y) / variance, 0)
    heights: Floats = mean_y - slope * mean_u
    return heights
