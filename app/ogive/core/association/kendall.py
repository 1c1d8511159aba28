"""Kendall's tau-b for weighted rows, in time n log n.

With aᵢⱼ and bᵢⱼ the signs of the differences in x and in y, tau-b is Σab / √(Σa² Σb²). Its p-value
is exact below 50 untied rows, and otherwise from the normal with the variance that Σab has over
all permutations (Kendall 1970, "Rank Correlation Methods").
"""

import math

import numpy as np
from scipy.special import ndtr

from ogive.core.results import Floats, Ints

_EXACT_BELOW = 50


def kendall(x: Ints, y: Ints, weights: Floats, n: float) -> tuple[float, float, bool]:
    """Tau-b, its p-value and whether that is exact, from ranks and the effective size `n`."""
    if not len(x) or x.min() == x.max() or y.min() == y.max():
        return math.nan, math.nan, False
    if y.max() > x.max():
        x, y = y, x
    total = float(weights.sum())
    x_ties, y_ties = np.bincount(x, weights), np.bincount(y, weights)
    # Rows tied in x are put in ascending order of y, and so are never discordant.
    cells = x * len(y_ties) + y
    order = cells.argsort()
    cells, weights = cells[order], weights[order]
    starts = np.append(0, (cells[1:] != cells[:-1]).nonzero()[0] + 1)
    masses = np.add.reduceat(weights, starts)
    a2, b2, either = (float(ties @ (total - ties)) for ties in (x_ties, y_ties, masses))
    discordant = _inversions(y[order[starts]], masses)
    tau = min(max((a2 + b2 - either - 4 * discordant) / math.sqrt(a2 * b2), -1.0), 1.0)
    if n <= 2:
        return tau, math.nan, False
    if n < _EXACT_BELOW and n == np.count_nonzero(x_ties) == np.count_nonzero(y_ties):
        return tau, _exact_p_value(int(n), round(discordant)), True
    shrink = n / total
    a3, b3 = (shrink**3 * float(t @ (total**2 - t * t)) / 3 for t in (x_ties, y_ties))
    a2, b2 = a2 * shrink**2, b2 * shrink**2
    variance = (4 * (a3 - a2) * (b3 - b2) / (n - 2) + 2 * a2 * b2) / (n * (n - 1))
    if variance <= 0:
        return tau, math.nan, False
    return tau, 2 * float(ndtr(-abs(tau) * math.sqrt(a2 * b2 / variance))), False


def _inversions(ranks: Ints, weights: Floats) -> float:
    """Σ wᵢ wⱼ over i < j with rankᵢ > rankⱼ, counting each pair at the top bit that parts them.

    A stable partition on each bit in turn keeps together the ranks that agree in all higher bits.
    """
    total = 0.0
    for bit in reversed(range(int(ranks.max()).bit_length())):
        leading = ranks >> bit
        is_set = (leading & 1).astype(np.bool_)
        leading >>= 1
        starts = np.append(0, (leading[1:] != leading[:-1]).nonzero()[0] + 1)
        high = weights * is_set
        low, ahead = weights - high, high.cumsum()
        ahead -= (ahead[starts] - high[starts]).repeat(np.diff(starts, append=len(ranks)))
        total += float(low @ ahead)
        order = is_set.argsort(kind="stable")
        ranks, weights = ranks[order], weights[order]
    return total


def _exact_p_value(n: int, discordant: int) -> float:
    """The k-th of n untied values adds from 0 to k − 1 discordant pairs, each as likely."""
    chances = np.ones(1)
    for k in range(2, n + 1):
        chances = np.convolve(chances, np.full(k, 1 / k))
    nearer_end = min(discordant, len(chances) - 1 - discordant)
    return min(2 * float(chances[: nearer_end + 1].sum()), 1.0)
