"""Limits for order statistics: F at the i-th smallest of n values is Beta(i, n + 1 − i)."""

import numpy as np
from scipy.special import betaincinv, ndtri

from ogive.core.results import Floats


def order_limits(ranks: Floats, n: float, level: float) -> tuple[Floats, Floats]:
    """The equal-tailed limits for each rank, counted from 1.

    Exact near the ends. Elsewhere by Carter's expansion of Fisher's z (Abramowitz and Stegun
    26.5.22), at a hundredth of the cost, and within a thousandth of the distance between them.
    """
    tail = (1 - level) / 2
    z = -float(ndtri(tail))
    a, b = ranks, n + 1 - ranks
    of_a, of_b = 0.5 / (a - 0.5), 0.5 / (b - 0.5)
    inverse_h = (of_a + of_b) / 2
    excess = (z * z - 3) / 6
    spread = 2 * z * np.sqrt(inverse_h * (1 + excess * inverse_h))
    skew = (of_a - of_b) * (2 * excess + 5 / 3 - 4 / 3 * inverse_h)
    lower, upper = a / (a + b * np.exp(skew + spread)), a / (a + b * np.exp(skew - spread))

    depth = np.minimum(a, b)
    ends = (depth <= max(10, 2 * z * z)).nonzero()[0]
    depths = np.array(sorted(set(depth[ends].tolist())))  # The two ends mirror each other.
    exact = betaincinv(depths, n + 1 - depths, [[tail], [1 - tail]])
    exact = exact.take(depths.searchsorted(depth[ends]), axis=1)
    lower[ends], upper[ends] = np.where(a[ends] <= b[ends], exact, 1 - exact[::-1])
    return lower, upper
