"""Correlations between pairs of columns, each on the rows where both are present.

Spearman's rho is Pearson's r of the mid-ranks. Kendall's tau is nearly ⅔ of it where there is no
association, so whatever widens the spread of rho calls for the same second test of tau.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.association.kendall import kendall
from ogive.core.association.pearson import Pair, complete_pair, pearson, pearson_of_pair
from ogive.core.association.significance import (
    CorrelationTest,
    Pairs,
    Tests,
    correct_p_values,
    student_p_values,
)
from ogive.core.deadline import check_deadline
from ogive.core.moments import BLOCK
from ogive.core.observations import Frame
from ogive.core.ranks import dense_ranks, mid_ranks
from ogive.core.results import Floats, Ints, Mask, Note, Points, Result
from ogive.core.thinning import top_positions

CorrelationMethod = Literal["pearson", "spearman", "kendall"]

_SKEW_SHOWS_FROM = 30
_BORDERLINE = Note(
    "borderline",
    f"Fewer than {_SKEW_SHOWS_FROM} rows can hide skew and unequal variances, which together make "
    "a p-value too small. So one between 0.01 and 0.05 is weaker evidence than it seems.",
    "points",
)


@dataclass
class CorrelatedPairs(Points):
    a: list[str]
    b: list[str]
    r: Floats
    p_value: Floats
    """Two-sided, against a correlation of 0."""
    n: Ints
    """The observations in which both are present."""
    test: list[CorrelationTest]
    """The test that gave the p-value."""


@dataclass
class Correlations(Result):
    method: CorrelationMethod
    points: CorrelatedPairs


def correlate(
    frame: Frame, a: Ints, b: Ints, method: CorrelationMethod, classical: bool, budget: int
) -> Correlations:
    """`a` and `b` index the frame's variables, in which NaN marks a missing value."""
    columns = [variable.values for variable in frame.variables]
    is_patchy = np.array([math.isnan(column @ column) for column in columns])
    n, sizes = _sizes(frame, is_patchy, a, b)
    ranks = [] if method == "pearson" else [dense_ranks(column) for column in columns]
    scores = [mid_ranks(each, frame.weights) for each in ranks] or columns

    def pair_at(index: int) -> Pair:
        if not (is_patchy[a[index]] or is_patchy[b[index]]):
            return Pair(scores[a[index]], scores[b[index]], frame.weights)
        if not ranks:
            return complete_pair(columns[a[index]], columns[b[index]], frame.weights)
        x, y, weights = _shared_rows(frame, ranks[a[index]], ranks[b[index]])
        return Pair(mid_ranks(x, weights), mid_ranks(y, weights), weights)

    linear, variance = pearson(scores, is_patchy, frame, a, b)
    # Leaving rows out changes the ranks of the others.
    for index in (is_patchy[a] | is_patchy[b]).nonzero()[0].tolist() if ranks else ():
        check_deadline()
        linear[index], variance[index] = pearson_of_pair(pair_at(index)), np.nan
    if method == "kendall":
        r, p_values, tests = _kendall(frame, ranks, a, b, sizes)
        kept = top_positions(np.abs(r), budget)
        p_values, tests = p_values[kept], tests[kept]
    else:
        r, kept = linear, top_positions(np.abs(linear), budget)
        p_values, tests = student_p_values(r[kept], sizes[kept]), np.full(len(kept), "t", object)
    if not classical:
        pairs = Pairs(linear[kept], variance[kept], sizes[kept], lambda i: pair_at(kept[i]))
        correct_p_values(p_values, tests, pairs, frame, bool(ranks))
    names = [[frame.variables[i].name for i in side[kept].tolist()] for side in (a, b)]
    counts = n[kept].astype(np.int64)
    points = CorrelatedPairs(names[0], names[1], r[kept], p_values, counts, tests.tolist())
    notes = _notes(points, len(r))
    if method == "pearson" and not classical and (is_few := sizes[kept] < _SKEW_SHOWS_FROM).any():
        notes += [_BORDERLINE] * bool((is_few & (p_values > 0.01) & (p_values <= 0.05)).any())
    return Correlations(method, points, notes=notes)


def _notes(points: CorrelatedPairs, pairs: int) -> list[Note]:
    notes = []
    if pairs > len(points.r):
        message = f"These are the strongest of {pairs:,} pairs. Raise max_points for the rest."
        notes.append(Note("truncated", message, "points"))
    if np.isnan(points.r).any():
        message = "r is null where a column of the pair does not vary."
        notes.append(Note("constant", message, "points"))
    if (np.isnan(points.p_value) & ~np.isnan(points.r)).any():
        notes.append(Note("too_few", "A p-value needs an effective n above 2.", "points"))
    return notes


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


def _shared_rows(frame: Frame, x: Ints, y: Ints) -> tuple[Ints, Ints, Floats | None]:
    both = (x >= 0) & (y >= 0)
    return x[both], y[both], None if frame.weights is None else frame.weights[both]


def _kendall(
    frame: Frame, ranks: list[Ints], a: Ints, b: Ints, sizes: Floats
) -> tuple[Floats, Floats, Tests]:
    found = []
    for i, j, size in zip(a.tolist(), b.tolist(), sizes.tolist(), strict=True):
        check_deadline()
        x, y, weights = _shared_rows(frame, ranks[i], ranks[j])
        found.append(kendall(x, y, np.ones(len(x)) if weights is None else weights, size))
    tau, p_values, is_exact = np.array(found).T
    return tau, p_values, np.where(is_exact, "exact", "normal").astype(object)
