"""Two-sided p-values for a correlation of 0, which hold where Student's test does not.

Student's t = r √((n − 2) / (1 − r²)) takes the variance of r to be 1 / n. It is larger where the
spread of one variable goes with the other, where a few rows dominate both, and where heavy rows
vary more. The sandwich estimate of that variance shows it, and for normal data is (1+2r²) / (n+2).

A second test is made where it is above that, where a small sample's skew suggests that it lacks the
rows that would show it, and always under sampling weights. The larger p-value is taken, since on
skewed data each test is too ready to reject on one side.
"""

from collections.abc import Callable
from typing import Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy.special import gamma, stdtr

from ogive.core.association.jackknife import jackknife_p_value, opposing_skew
from ogive.core.association.pearson import NEARLY_ONE, Pair, pearson_of_pair
from ogive.core.association.permutation import MOST_ROWS, exact_p_value, skewed_p_value
from ogive.core.deadline import check_deadline
from ogive.core.observations import Observations
from ogive.core.ranks import dense_ranks, mid_ranks
from ogive.core.results import Floats, Mask
from ogive.core.uncertainty.standard_error import degrees_of_freedom

CorrelationTest = Literal["t", "normal", "exact", "permutation", "jackknife", "sandwich"]
Tests = NDArray[np.object_]

_MOST_INFLATION = 1.05
_INFLATION_SHOWS_FROM = 100
_FINE_STEPS_FROM = 20
_FAR_FROM_PERFECT = 0.9
_BEYOND_DOUBT = 6
"""In standard errors."""


class Pairs(NamedTuple):
    r: Floats
    """Pearson's, of the values or of their ranks."""
    variance: Floats
    """The sandwich estimate; NaN where it is yet to be found."""
    n: Floats
    """The effective size."""
    at: Callable[[int], Pair]


def student_p_values(r: Floats, n: Floats) -> Floats:
    df = np.where(n > 2, n - 2, np.nan)
    p_values: Floats = 2 * stdtr(df, -np.abs(r) * np.sqrt(df / ((1 - r) * (1 + r))))
    return p_values


def correct_p_values(
    p_values: Floats, tests: Tests, pairs: Pairs, data: Observations, are_ranks: bool
) -> None:
    """Replaces those of the classical p-values, and their tests' names, that may be too small."""
    is_plain = (pairs.n >= _INFLATION_SHOWS_FROM) & (_inflation(pairs) <= _MOST_INFLATION)
    if not data.sampled and (is_plain & (np.abs(pairs.r) < _FAR_FROM_PERFECT)).all():
        return
    is_open = ~np.isnan(p_values) & (tests != "exact")
    is_few = pairs.n <= MOST_ROWS
    # A perfect line, like a correlation of ranks, can come of ties and chance.
    is_discrete = is_open & (are_ranks | (np.abs(pairs.r) > NEARLY_ONE))
    if not data.sampled:
        for index in (is_discrete & is_few).nonzero()[0].tolist():
            check_deadline()
            p_values[index], tests[index] = exact_p_value(pairs.at(index)), "exact"
        is_open = ~np.isnan(p_values) & ~is_few
        # Ranks move r in steps of 12 / (n³ − n). Half a step is the continuity correction.
        is_coarse = is_open & are_ranks & (tests == "t") & (pairs.n < _FINE_STEPS_FROM)
        if is_coarse.any():
            r, n = pairs.r[is_coarse], pairs.n[is_coarse]
            p_values[is_coarse] = student_p_values((np.abs(r) - 6 / (n**3 - n)).clip(0), n)
    second, names = _second_tests(pairs, is_open, data)
    is_larger = second > p_values
    p_values[is_larger], tests[is_larger] = second[is_larger], names[is_larger]
    least = 2 / gamma(pairs.n + 1)  # The chance of a perfect order.
    is_below = is_discrete & (p_values < least)
    p_values[is_below], tests[is_below] = least[is_below], "exact"


def _second_tests(pairs: Pairs, is_open: Mask, data: Observations) -> tuple[Floats, Tests]:
    """The p-values and the tests' names; NaN where a pair needs no second test."""
    r, variance, n, pair_at = pairs
    for index in (is_open & np.isnan(variance)).nonzero()[0].tolist():
        check_deadline()
        variance[index] = _sandwich_variance(pair_at(index), data.sampled)
    inflation = _inflation(pairs)
    is_needed = is_open & (data.sampled | (inflation > _MOST_INFLATION))
    is_unsure = is_open & ~is_needed & (n < _INFLATION_SHOWS_FROM) & (r * r * n > 3)
    for i in is_unsure.nonzero()[0].tolist():
        check_deadline()
        is_needed[i] = opposing_skew(pair_at(i).centred(), r[i]) > 0.04 * np.sqrt(n[i])
    tests = np.full(len(r), "sandwich", object)
    if not is_needed.any():
        return np.full(len(r), np.nan), tests
    df = np.minimum(n - 2, degrees_of_freedom(data)).clip(1)
    statistic = np.where(is_needed, np.abs(r) / np.sqrt(variance), np.nan)
    p_values = 2 * stdtr(df, -statistic)
    # The sandwich needs no pass over the rows. It serves where the verdict is plain either way,
    # and where there are so many rows that the slower tests would agree with it.
    is_ample = (n > 5000 * inflation) & (data.sampled | (inflation < 1.2))
    is_close = is_needed & (r * r * n > 2) & (statistic < _BEYOND_DOUBT) & ~is_ample
    for i in is_close.nonzero()[0].tolist():
        check_deadline()
        pair = pair_at(i).centred()
        p_values[i], tests[i] = jackknife_p_value(pair, r[i], data.sampled, df[i]), "jackknife"
        if not data.sampled and (p := skewed_p_value(pair, r[i], inflation[i])) < p_values[i]:
            # Unequal variances alone can fool that test, so the ranks must bear it out.
            rho = pearson_of_pair(_ranked(pair))
            p = max(p, student_p_values(np.array(rho), n[i]).item()) if rho * r[i] > 0 else 1
            if p < p_values[i]:
                p_values[i], tests[i] = p, "permutation"
    return p_values, tests


def _ranked(pair: Pair) -> Pair:
    x, y = (mid_ranks(dense_ranks(each), pair.weights) for each in (pair.x, pair.y))
    return Pair(x, y, pair.weights)


def _inflation(pairs: Pairs) -> Floats:
    """The sandwich variance of r, over that of normal data."""
    return pairs.variance * (pairs.n + 2) / (1 + 2 * pairs.r * pairs.r)


def _sandwich_variance(pair: Pair, sampled: bool) -> float:
    x, y, weights = pair.centred()
    w = 1 if weights is None else weights
    xx, yy = w * x * x, w * y * y
    return float(xx @ (yy if sampled else y * y) / (xx.sum() * yy.sum()))
