"""A test of a correlation of 0 that assumes nothing of the variances or the weights.

Fisher's z is divided by its jackknife standard error (Hinkley 1978), which under sampling weights
is design-based. Where a few rows make up that error, it has few degrees of freedom: with d the
changes in z, 2.5 (Σd²)² / Σd⁴. A factor of 3, which gives n if they are normal, rejects too often.

Two skewed variables have rare large products, of the sign of g₁ g₂. A sample that lacks them has an
r of the other sign and too small an error, so there the error is multiplied by 1 + |g₁ g₂| / √n.
"""

import math

import numpy as np
from scipy.special import stdtr

from ogive.core.association.pearson import NEARLY_ONE, Pair
from ogive.core.results import Floats


def jackknife_p_value(centred: Pair, r: float, sampled: bool, most_df: float) -> float:
    """Leaves out each row in turn or, with counts, one observation of it."""
    x, y, weights = centred
    w = np.ones(len(x)) if weights is None else weights
    total, removed = w.sum(), w if sampled else 1
    loss = removed * total / (total - removed)

    def without_each(products: Floats) -> tuple[Floats, float]:
        whole = float(w @ products)
        return whole - loss * products, whole

    (xx, all_xx), (yy, all_yy), (xy, _) = map(without_each, (x * x, y * y, x * y))
    # A column that varies in one row alone has no correlation without it.
    varies = (xx > 1e-12 * all_xx) & (yy > 1e-12 * all_yy)
    z = np.arctanh(np.where(varies, xy / np.sqrt(xx * yy), 0).clip(-NEARLY_ONE, NEARLY_ONE))
    times = np.ones(len(x)) if sampled else w
    n = times.sum()
    squares = np.square(z - times @ z / n)
    spread = float(times @ squares)
    if not spread:
        return 0.0
    df = min(2.5 * spread**2 / float(times @ np.square(squares)), most_df)
    statistic = math.atanh(min(abs(r), NEARLY_ONE)) / math.sqrt(spread * (n - 1) / n)
    return 2 * float(stdtr(df, -statistic / (1 + opposing_skew(centred, r) / math.sqrt(n))))


def opposing_skew(centred: Pair, r: float) -> float:
    """|g₁ g₂| if its sign is not that of r, and otherwise 0."""
    both = np.array(centred[:2])
    squares = both * both
    second, third = (np.average(each, 1, centred.weights) for each in (squares, squares * both))
    return max(-math.copysign(1, r) * float((third / second**1.5).prod()), 0.0)
