"""The strongest associations of each column, whether it holds numbers or labels.

Two columns of numbers get Spearman's rank correlation. Numbers against labels get ε, the
bias-corrected correlation ratio of the ranks (Kelley 1935). Two columns of labels get Cramér's V
with Bergsma's (2013) correction. Each is 0 for no association and ±1 for a perfect one. Ranks are
taken once for each column, so where values are missing they are not those of the pair's own rows.
"""

import math
from dataclasses import dataclass
from itertools import combinations
from typing import Literal

import numpy as np
from scipy.special import chdtri

from ogive.core.association.pearson import complete_pair, pearson_of_pair
from ogive.core.comparisons.independence import chi_squared
from ogive.core.deadline import check_deadline
from ogive.core.observations import Frame
from ogive.core.ranks import dense_ranks, mid_ranks
from ogive.core.results import Floats, Ints
from ogive.core.spread_rows import spread_rows

MOST_ROWS = 20_000
_STRONGEST = 3
_WEAKEST = 0.1
_CHANCE = 0.001
"""How often unrelated columns are reported as associated."""


@dataclass
class Association:
    column: str
    method: Literal["spearman", "correlation_ratio", "cramers_v"]
    value: float


def strongest_associations(frame: Frame) -> dict[str, list[Association]]:
    """For each of the frame's variables, in which NaN marks a missing value."""
    variables, weights = frame.variables, frame.weights
    columns, share = [each.values for each in variables], frame.effective_n / frame.n
    if frame.length > MOST_ROWS:
        rows = spread_rows(frame, MOST_ROWS)
        columns, weights = [each[rows] for each in columns], None
        share = min(frame.effective_n / MOST_ROWS, 1)
    # Scaled so that any set of rows weighs as much as its effective size.
    w = share * (np.ones(len(columns[0])) if weights is None else weights)
    is_present = [~np.isnan(each) for each in columns]
    numeric = [i for i, each in enumerate(variables) if each.levels is None]
    ranks = {i: mid_ranks(dense_ranks(columns[i]), w) / w.sum() for i in numeric}
    codes = {
        i: np.nan_to_num(each).astype(np.int64) for i, each in enumerate(columns) if i not in ranks
    }

    found: dict[str, list[Association]] = {each.name: [] for each in variables}
    for i, j in combinations(range(len(variables)), 2):
        check_deadline()
        shared = w * (is_present[i] & is_present[j])
        method: Literal["spearman", "correlation_ratio", "cramers_v"]
        if i in ranks and j in ranks:
            method, value = "spearman", pearson_of_pair(complete_pair(ranks[i], ranks[j], w))
            value *= _is_beyond_chance(value**2 * (shared.sum() - 1), 1)
        elif i in codes and j in codes:
            method, value = "cramers_v", _cramers_v(codes[i], codes[j], shared)
        else:
            labels, numbers = (i, j) if i in codes else (j, i)
            method = "correlation_ratio"
            value = _correlation_ratio(codes[labels], np.nan_to_num(ranks[numbers]), shared)
        if abs(value) >= _WEAKEST:
            for own, other in ((i, j), (j, i)):
                found[variables[own].name].append(Association(variables[other].name, method, value))
    return {
        name: sorted(each, key=lambda one: -abs(one.value))[:_STRONGEST]
        for name, each in found.items()
    }


def _is_beyond_chance(statistic: float, df: int) -> bool:
    return df > 0 and bool(statistic > chdtri(df, _CHANCE))


def _correlation_ratio(codes: Ints, ranks: Floats, w: Floats) -> float:
    n, sizes = float(w.sum()), np.bincount(codes, w)
    groups = int(np.count_nonzero(sizes))
    if n <= groups or groups < 2:
        return 0.0
    centred = ranks - ranks @ w / n
    total = float(centred**2 @ w)
    between = float((np.bincount(codes, centred * w)[sizes > 0] ** 2 / sizes[sizes > 0]).sum())
    # (n − 1) η² is the statistic of Kruskal and Wallis.
    if total < 1e-20 or not _is_beyond_chance((n - 1) * between / total, groups - 1):
        return 0.0
    return math.sqrt(min(max(1 - (1 - between / total) * (n - 1) / (n - groups), 0), 1))


def _cramers_v(first: Ints, second: Ints, w: Floats) -> float:
    height, width = int(first.max()) + 1, int(second.max()) + 1
    table = np.bincount(first * width + second, w, height * width).reshape(height, width)
    table = table[table.any(axis=1)][:, table.any(axis=0)]
    n, df = float(table.sum()), (table.shape[0] - 1) * (table.shape[1] - 1)
    if n <= max(table.shape) or df < 1:
        return 0.0
    phi_squared = chi_squared(table.astype(np.float64)) / n
    if not _is_beyond_chance(n * phi_squared, df):
        return 0.0
    levels = min(size - (size - 1) ** 2 / (n - 1) for size in table.shape)
    return math.sqrt(min(max(phi_squared - df / (n - 1), 0) / (levels - 1), 1))
