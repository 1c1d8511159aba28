"""Pearson's r for many pairs at once, each on the rows where both of its values are present."""

import numpy as np

from ogive.core.results import Floats, Ints
from ogive.core.scaling import unit_of

_BLOCK_CELLS = 32_768


def pearson(columns: list[Floats], weights: Floats | None, a: Ints, b: Ints) -> Floats:
    """For the pairs of columns indexed by `a` and `b`. NaN where one does not vary.

    Columns are centred on a value of their own, so equal values give exact zeros.
    """
    units = np.array([unit_of(column) for column in columns])[:, None]
    centres = np.array([_central_value(column) for column in columns])[:, None] / units
    size = len(columns)
    mass, sums, squares, products = np.zeros((4, size, size))
    step = max(_BLOCK_CELLS // size, 512)
    for start in range(0, len(columns[0]), step):
        block = np.array([column[start : start + step] for column in columns])
        block /= units
        block -= centres
        w = np.ones(block.shape[1]) if weights is None else weights[start : start + step]
        seen = w[None, :]
        if (gaps := np.isnan(block)).any():
            block[gaps] = 0
            seen = ~gaps * w
            mass += ~gaps @ seen.T
        else:
            mass += w.sum()
        sums += block @ seen.T
        squares += (block * block) @ seen.T
        products += block @ (block if weights is None else block * w).T
    spreads = squares - sums * sums / mass
    r: Floats = (products - sums * sums.T / mass)[a, b] / np.sqrt(spreads[a, b] * spreads[b, a])

    # A pair's own rows may lie far from its columns' centres, or be tiny beside the other rows.
    is_shaky = ~(spreads > np.maximum(1e-4 * squares, 1e-150))
    for pair in (is_shaky[a, b] | is_shaky[b, a]).nonzero()[0].tolist():
        x, y = columns[a[pair]], columns[b[pair]]
        both = ~(np.isnan(x) | np.isnan(y))
        r[pair] = pearson_of_pair(x[both], y[both], None if weights is None else weights[both])
    return r.clip(-1, 1)


def _central_value(column: Floats) -> float:
    few = column[:: len(column) // 64 + 1]
    few = np.sort(few[~np.isnan(few)])
    return float(few[len(few) // 2]) if len(few) else 0.0


def pearson_of_pair(x: Floats, y: Floats, weights: Floats | None) -> float:
    """By two passes, for values with none missing."""
    if not len(x):
        return np.nan
    shifted = np.array([x / unit_of(x), y / unit_of(y)])
    shifted -= shifted[:, :1].copy()
    shifted -= np.average(shifted, 1, weights, keepdims=True)
    (xx, xy), (_, yy) = shifted @ (shifted if weights is None else shifted * weights).T
    return float(xy / np.sqrt(xx * yy))
