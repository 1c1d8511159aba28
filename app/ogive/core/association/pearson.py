"""Pearson's r for many pairs at once, each on the rows where both of its values are present."""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.observations import Observations
from ogive.core.results import Floats, Ints, Mask
from ogive.core.scaling import unit_of

NEARLY_ONE = 1 - 1e-12
"""An r beyond this is perfect, but for rounding."""
_BLOCK_CELLS = 32_768


class Pair(NamedTuple):
    """Two columns with no value missing."""

    x: Floats
    y: Floats
    weights: Floats | None

    def centred(self) -> "Pair":
        """Scaled near 1 and less their means. Equal values give exact zeros."""
        both = np.array([self.x / unit_of(self.x), self.y / unit_of(self.y)])
        both -= both[:, :1].copy()
        both -= np.average(both, 1, self.weights, keepdims=True)
        return Pair(both[0], both[1], self.weights)


def complete_pair(x: Floats, y: Floats, weights: Floats | None) -> Pair:
    both = ~(np.isnan(x) | np.isnan(y))
    return Pair(x[both], y[both], None if weights is None else weights[both])


def pearson(
    columns: list[Floats], is_patchy: Mask, data: Observations, a: Ints, b: Ints
) -> tuple[Floats, Floats]:
    """For the pairs of columns indexed by `a` and `b`: r, and its variance if the true r is 0.

    That variance is Σ (w x y)² / (Σ w x² · Σ w y²), with x and y centred. Both are NaN where a
    column does not vary, and the variance also where it needs a pass over the pair's own rows.
    """
    mass, sums, squares, products, squared_products = _sums(columns, is_patchy, data)
    spreads = squares - sums * sums / mass
    r: Floats = (products - sums * sums.T / mass)[a, b] / np.sqrt(spreads[a, b] * spreads[b, a])
    variance: Floats = squared_products[a, b] / (squares[a, b] * squares[b, a])

    # A pair's own rows may lie far from its columns' means, or be tiny beside the other rows.
    is_off_centre = ~(spreads > np.maximum(0.99 * squares, 1e-70))
    if not is_off_centre.any():
        return r.clip(-1, 1), variance
    variance[is_off_centre[a, b] | is_off_centre[b, a]] = np.nan
    is_inexact = ~(spreads > np.maximum(1e-4 * squares, 1e-150))
    for index in (is_inexact[a, b] | is_inexact[b, a]).nonzero()[0].tolist():
        check_deadline()
        pair = complete_pair(columns[a[index]], columns[b[index]], data.weights)
        r[index] = pearson_of_pair(pair)
    return r.clip(-1, 1), variance


def _sums(columns: list[Floats], is_patchy: Mask, data: Observations) -> Floats:
    """Over each pair's rows, with x the first of the pair: Σw, Σwx, Σwx², Σwxy and Σ (wxy)²."""
    size, weights = len(columns), data.weights
    # Fourth powers must stay within float64.
    columns = [x if 1e-30 < x @ x < 1e60 else x / unit_of(x) for x in columns]
    means = [_mean(column, weights, data.n) for column in columns]
    totals = np.zeros((5, size, size))
    step, has_gaps = max(_BLOCK_CELLS // size, 512), is_patchy.any()
    space = np.empty((size, min(step, data.length)))
    ones = np.ones(space.shape[1])
    for start in range(0, data.length, step):
        check_deadline()
        rows, block = slice(start, start + step), space[:, : data.length - start]
        for column, mean, out in zip(columns, means, block, strict=True):
            np.subtract(column[rows], mean, out=out)
        w = ones[: block.shape[1]] if weights is None else weights[rows]
        seen = w[None, :]
        if has_gaps and (gaps := np.isnan(block)).any():
            block[gaps] = 0
            seen = ~gaps * w
            totals[0] += ~gaps @ seen.T
        else:
            totals[0] += len(w) if weights is None else w.sum()
        squares = block * block
        weighted = squares if weights is None else squares * w
        totals[1] += block @ seen.T
        totals[2] += squares @ seen.T
        totals[3] += block @ (block if weights is None else block * w).T
        totals[4] += weighted @ (weighted if data.sampled else squares).T
    return totals


def _mean(column: Floats, weights: Floats | None, n: int) -> float:
    mean = float(column.sum() if weights is None else column @ weights) / n
    if not math.isnan(mean):
        return mean
    x, _, weights = complete_pair(column, column, weights)
    return float(np.average(x, weights=weights)) if len(x) else 0.0


def pearson_of_pair(pair: Pair) -> float:
    """By two passes."""
    if not len(pair.x):
        return np.nan
    x, y, weights = pair.centred()
    wx, wy = (x, y) if weights is None else (weights * x, weights * y)
    return float(wx @ y / np.sqrt((wx @ x) * (wy @ y)))
