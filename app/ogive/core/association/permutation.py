"""The p-value of a correlation over every way of pairing the values, as under independence."""

import math
from functools import cache, lru_cache

import numpy as np
from scipy.special import betainc

from ogive.core.association.pearson import NEARLY_ONE, Pair
from ogive.core.results import Floats, Ints

MOST_ROWS = 9


def exact_p_value(pair: Pair) -> float:
    """The share of all pairings whose ranks are as correlated. The weights, if any, are counts."""
    x, y = (_centred_ranks(values, pair.weights) for values in (pair.x, pair.y))
    # Ties in the side that is rearranged leave fewer arrangements.
    sides = sorted((tuple(sorted(each.tolist())) for each in (x, y)), key=lambda v: -len(set(v)))
    return float(_chances_of_reaching(*sides)[abs(x @ y)])


def _centred_ranks(values: Floats, counts: Floats | None) -> Ints:
    """Twice each observation's mid-rank, less the mean of those."""
    values = values if counts is None else values.repeat(counts.astype(np.int64))
    ordered = np.sort(values)
    return ordered.searchsorted(values) + ordered.searchsorted(values, "right") - len(values)


@lru_cache(maxsize=1024)
def _chances_of_reaching(x: tuple[int, ...], y: tuple[int, ...]) -> Floats:
    """For each k from 0, the chance that |Σxy| is at least k."""

    @cache
    def sums(rest: tuple[int, ...]) -> Ints:
        """Σxy for every distinct arrangement of these y beside the first so many x."""
        if not rest:
            return np.zeros(1, np.int64)
        last, firsts = x[len(rest) - 1], map(rest.index, set(rest))
        return np.concatenate([last * rest[i] + sums(rest[:i] + rest[i + 1 :]) for i in firsts])

    counts = np.bincount(np.abs(sums(y)))
    sums.cache_clear()
    chances: Floats = counts[::-1].cumsum()[::-1] / counts.sum()
    return chances


def skewed_p_value(centred: Pair, r: float, inflation: float) -> float:
    """From the beta distribution that ends at 1 and has r's first three moments over all pairings.

    With no skew, that is Student's test (Pitman 1937).

    It is for two variables skewed towards the side of r, where the few large products that are
    evidence of a correlation also inflate its jackknife error. It is NaN unless both are plainly
    skewed, and that can explain the `inflation` of r's variance: independence gives 1 + g₁ g₂ r.
    """
    n = len(centred.x) if centred.weights is None else float(centred.weights.sum())
    skews = _plain_skewness(centred.x, centred.weights, n) * _plain_skewness(
        centred.y, centred.weights, n
    )
    if skews * r <= 0 or inflation > 2 * (1 + skews * r):
        return math.nan
    # The distribution's ends, in standard deviations of r from 0.
    top = math.sqrt(n - 1)
    skewness = abs(skews) * top / (n - 2)
    bottom = (2 * top - skewness) / (skewness * top + 2)
    size, width = max(top * bottom - 1, 1e-9), top + bottom
    a, b, z = size * bottom / width, size * top / width, min(abs(r), NEARLY_ONE) * top
    return float(betainc(b, a, (top - z) / width) + betainc(a, b, max(bottom - z, 0) / width))


def _plain_skewness(x: Floats, counts: Floats | None, n: float) -> float:
    """0 unless the share below the mean shows it too: one outlier is not enough."""
    squares = x * x if counts is None else x * x * counts
    skewness = float(squares @ x / squares.sum() ** 1.5) * math.sqrt(n)
    on_short_side = float(np.average(x * skewness < 0, weights=counts))
    return skewness if on_short_side > 0.52 + 1.2 / math.sqrt(n) else 0.0
