"""LOWESS: locally weighted regression (Cleveland 1979).

At each anchor a line is fitted to the nearest `span` of the data, with the tricube weights
(1 − |u|³)³, where u is the distance over that of the farthest neighbour. That estimates the mean
of y. A robust fit makes three further passes, which also weigh each row by the bisquare (1 − v²)²
of v, its residual over six median absolute residuals.
"""

import math

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.scaling import unit_of
from ogive.core.smoothing.anchors import first_anchors, refine
from ogive.core.smoothing.nodes import Nodes

_ROBUST_PASSES = 3
_BATCH_CELLS = 32_768
_NEGLIGIBLE = 1e-10


def lowess(along: Sample, y: Floats, span: float, robust: bool) -> tuple[Ints, Floats]:
    """The anchors' positions in `along.x`, and the fit at each. `y` is in that order too."""
    x, w, anchors = along.x / unit_of(along.x[[0, -1]]), along.w, first_anchors(along, span)
    at = x[anchors]
    reach = _reach(along, x, at, span)
    ends = x.searchsorted(at - reach, "right"), x.searchsorted(at + reach)
    nodes = Nodes(x, [anchors, x.searchsorted(at, "right"), *ends])
    # Any central value keeps an offset out of the sums.
    centre = np.quantile(y[:: len(y) // 1000 + 1], 0.5, method="lower")
    y = y - centre

    def curve(trust: Floats | None) -> tuple[Ints, Floats]:
        masses = nodes.masses(trust, y)

        def fit(positions: Ints) -> Floats:
            at = x[positions]
            heights = _local_lines(nodes.x, masses, at, _reach(along, x, at, span))
            for i in np.isnan(heights).nonzero()[0].tolist():  # Every neighbour is distrusted.
                tie = slice(positions[i], x.searchsorted(at[i], "right"))
                heights[i] = np.average(y[tie], weights=None if w is None else w[tie])
            return heights

        return refine(x, anchors, fit)

    positions, fitted = curve(w)
    for _ in range(_ROBUST_PASSES if robust else 0):
        sizes = np.abs(y - np.interp(x, x[positions], fitted))
        cutoff = 6 * Sample.like(along, sizes, w).quartiles[1]
        if cutoff <= 1e-11 * np.median(np.abs(fitted)):  # Over half of the rows are on the curve.
            break
        trust = _bisquare(sizes, cutoff)
        positions, fitted = curve(trust if w is None else trust * w)
    return positions, fitted + centre


def _bisquare(sizes: Floats, cutoff: float) -> Floats:
    """Overwrites `sizes`."""
    sizes /= cutoff
    np.minimum(sizes, 1, out=sizes)
    np.subtract(1, np.square(sizes, out=sizes), out=sizes)
    return np.square(sizes, out=sizes)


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
        check_deadline()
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
