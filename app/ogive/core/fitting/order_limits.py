"""Limits for order statistics: F at the i-th smallest of n values is Beta(i, n + 1 − i)."""

import numpy as np
from scipy.special import betaincinv

from ogive.core.results import Floats
from ogive.core.uncertainty.critical import z_critical


def order_limits(ranks: Floats, n: Floats | float, level: float) -> tuple[Floats, Floats]:
    """The equal-tailed limits for each rank, counted from 1.

    Exact near the ends. Elsewhere by the expansion of Fisher's z (Fisher and Cornish 1960), which
    costs far less and errs by under a thousandth of the distance between the limits.
    """
    tail = (1 - level) / 2
    z = z_critical(level)
    a, b = ranks, n + 1 - ranks
    zz = z * z
    of_a, of_b = 1 / a, 1 / b
    total, gap = of_a + of_b, of_a - of_b
    ratio = gap * gap / total
    # The terms of logit B − ln(a / b) that are odd in z, and those that are even.
    spread = np.sqrt(total) * (z + z * (zz + 3) / 48 * total + z * (zz + 11) / 144 * ratio)
    second = (zz * zz + 9 * zz + 8) / 240 * total - (3 * zz * zz + 7 * zz - 16) / 6480 * ratio
    skew = gap * ((zz + 2) / 6 + second)
    lower, upper = a / (a + b * np.exp(skew + spread)), a / (a + b * np.exp(skew - spread))

    ends = (np.minimum(a, b) <= max(10, 2 * zz)).nonzero()[0]
    lower[ends], upper[ends] = betaincinv(a[ends], b[ends], [[tail], [1 - tail]])
    return lower, upper
