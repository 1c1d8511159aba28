"""Correlations between pairs of columns, each on the rows where both are present.

Spearman's rho is Pearson's r of the mid-ranks. For both, the p-value is that of
t = r √((n − 2) / (1 − r²)) on n − 2 degrees of freedom.
"""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import stdtr

from ogive.core.association.kendall import kendall
from ogive.core.association.pearson import pearson, pearson_of_pair
from ogive.core.moments import BLOCK
from ogive.core.observations import Frame
from ogive.core.results import Floats, Ints, Mask, Note, Points, Result

CorrelationMethod = Literal["pearson", "spearman", "kendall"]


@dataclass
class CorrelatedPairs(Points):
    a: list[str]
    b: list[str]
    r: Floats
    p_value: Floats
    """Two-sided, against no association."""
    n: Ints
    """The observations in which both are present."""


@dataclass
class Correlations(Result):
    method: CorrelationMethod
    points: CorrelatedPairs


def correlate(
    frame: Frame, a: Ints, b: Ints, method: CorrelationMethod, budget: int
) -> Correlations:
    """`a` and `b` index the frame's variables, in which NaN marks a missing value."""
    columns = [variable.values for variable in frame.variables]
    is_patchy = np.array([np.isnan(column).any() for column in columns])
    n, effective_n = _sizes(frame, is_patchy, a, b)
    if method == "kendall":
        ranks = [_dense_ranks(column) for column in columns]
        pairs = zip(a.tolist(), b.tolist(), effective_n.tolist(), strict=True)
        r, p_value = np.array([_kendall(frame, ranks[i], ranks[j], size) for i, j, size in pairs]).T
    else:
        if method == "pearson":
            r = pearson(columns, frame.weights, a, b)
        else:
            r = _spearman(frame, [_dense_ranks(column) for column in columns], is_patchy, a, b)
        df = np.where(effective_n > 2, effective_n - 2, np.nan)
        p_value = 2 * stdtr(df, -np.abs(r) * np.sqrt(df / ((1 - r) * (1 + r))))

    notes, kept = [], np.arange(len(r))
    if len(r) > budget:
        kept = np.sort(np.argsort(-np.abs(r), kind="stable")[:budget])
        message = f"These are the strongest of {len(r):,} pairs. Raise max_points for the rest."
        notes.append(Note("truncated", message, "points"))
    if np.isnan(r[kept]).any():
        notes.append(
            Note("constant", "r is null where a column of the pair does not vary.", "points")
        )
    if (np.isnan(p_value[kept]) & ~np.isnan(r[kept])).any():
        notes.append(Note("too_few", "A p-value needs n above 2.", "points"))
    names = [[frame.variables[i].name for i in side[kept].tolist()] for side in (a, b)]
    points = CorrelatedPairs(names[0], names[1], r[kept], p_value[kept], n[kept].astype(np.int64))
    return Correlations(method, points, notes=notes)


def _sizes(frame: Frame, is_patchy: Mask, a: Ints, b: Ints) -> tuple[Floats, Floats]:
    """Each pair's n and effective n."""
    if not is_patchy.any():
        return np.full(len(a), float(frame.n)), np.full(len(a), frame.effective_n)
    seen = ~np.isnan([variable.values for variable in frame.variables])

    def total(power: int) -> Floats:
        sums = np.zeros((len(seen), len(seen)))
        for start in range(0, frame.length, BLOCK):
            block = seen[:, start : start + BLOCK].astype(np.float64)
            w = 1 if frame.weights is None else frame.weights[start : start + BLOCK] ** power
            sums += (block * w) @ block.T
        return sums[a, b]

    mass = total(1)
    return (total(0), mass * mass / total(2)) if frame.sampled else (mass, mass)


def _dense_ranks(column: Floats) -> Ints:
    """From 0, with ties equal and no rank skipped; −1 where the value is missing."""
    ranks, present = np.full(len(column), -1), ~np.isnan(column)
    ranks[present] = np.unique(column[present], return_inverse=True)[1]
    return ranks


def _shared_rows(frame: Frame, x: Ints, y: Ints) -> tuple[Ints, Ints, Floats | None]:
    both = (x >= 0) & (y >= 0)
    return x[both], y[both], None if frame.weights is None else frame.weights[both]


def _mid_ranks(ranks: Ints, weights: Floats | None) -> Floats:
    masses = np.bincount(ranks + 1, weights, minlength=1)
    middles: Floats = masses.cumsum() - masses / 2
    middles[0] = np.nan
    return middles.take(ranks + 1)


def _spearman(frame: Frame, ranks: list[Ints], is_patchy: Mask, a: Ints, b: Ints) -> Floats:
    r = pearson([_mid_ranks(each, frame.weights) for each in ranks], frame.weights, a, b)
    # Leaving rows out changes the ranks of the others.
    for pair in (is_patchy[a] | is_patchy[b]).nonzero()[0].tolist():
        x, y, weights = _shared_rows(frame, ranks[a[pair]], ranks[b[pair]])
        r[pair] = pearson_of_pair(_mid_ranks(x, weights), _mid_ranks(y, weights), weights)
    return r


def _kendall(frame: Frame, x: Ints, y: Ints, n: float) -> tuple[float, float]:
    x, y, weights = _shared_rows(frame, x, y)
    return kendall(x, y, np.ones(len(x)) if weights is None else weights, n)
