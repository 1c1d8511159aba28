"""A table of counts for two columns of labels.

A residual is (count − expected) / √(expected (1 − row's share) (1 − column's share)), which is near
standard normal under independence (Haberman 1973). Cramér's V is √(χ² / (n (k − 1))), where k is
the lesser of the numbers of rows and of columns.
"""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np

from ogive.core.comparisons.arms import present_codes
from ogive.core.comparisons.independence import (
    chi_squared,
    expected_counts,
    independence_test,
    rao_scott,
)
from ogive.core.comparisons.odds_ratio import estimate_odds_ratio
from ogive.core.observations import Frame
from ogive.core.results import Estimate, Floats, HypothesisTest, Note, Points, Result
from ogive.core.thinning import top_positions


@dataclass
class TableCells(Points):
    x: list[str]
    y: list[str]
    count: Floats
    expected: Floats
    """The count if x and y were independent."""
    residual: Floats
    """count − expected, in standard errors."""
    row_share: Floats
    """The cell's share of the rows that have its x."""
    column_share: Floats
    """The cell's share of the rows that have its y."""


@dataclass
class ContingencyTable(Result):
    test: HypothesisTest | None
    """Of independence."""
    cramers_v: float
    odds_ratio: Estimate | None
    """For 2 × 2: the odds of the second y at the second x, over those at the first x."""
    points: TableCells


def crosstab(frame: Frame, level: float, budget: int) -> ContingencyTable:
    rows, columns = present_codes(frame["x"]), present_codes(frame["y"])
    shape = len(rows.present), len(columns.present)
    cells = rows.places * shape[1] + columns.places

    def tabulate(mass: Floats | None) -> Floats:
        return np.bincount(cells, mass, math.prod(shape)).reshape(shape).astype(np.float64)

    table = tabulate(frame.weights)
    test, odds_ratio, cramers_v, effect, notes = None, None, math.nan, 1.0, []
    if min(shape) < 2:
        message = "An association needs at least two labels in each column."
        notes += [Note("one_label", message, field) for field in ("test", "cramers_v", "points")]
    else:
        squares = None
        if frame.sampled and frame.weights is not None:
            squares = tabulate(np.square(frame.weights))
            test, effect = rao_scott(table, squares)
        else:
            test = independence_test(table)
        cramers_v = min(math.sqrt(chi_squared(table) / (frame.n * (min(shape) - 1))), 1.0)
        if shape == (2, 2):
            odds_ratio = estimate_odds_ratio(table, squares, test.method == "fisher_exact", level)
            if not math.isfinite(odds_ratio.upper):
                message = "A cell is empty or nearly so, and the odds ratio has no upper limit."
                notes.append(Note("empty_cell", message, "odds_ratio"))
    expected = expected_counts(table)
    by_row, by_column = table.sum(axis=1, keepdims=True), table.sum(axis=0, keepdims=True)
    variance = effect * expected * (1 - by_row / table.sum()) * (1 - by_column / table.sum())
    residuals = (table - expected) / np.sqrt(variance) if test else table * np.nan
    kept = np.arange(table.size)
    if table.size > budget:
        scores = np.abs(residuals) if test else table
        kept = top_positions(scores.ravel().round(9), budget)
        message = f"Of {table.size:,} cells, these {budget:,} lie furthest from what is expected."
        notes.append(Note("cells_left_out", message, "points"))
    x, y = (
        [(frame[role].levels or [])[code] for code in codes.present[places].tolist()]
        for role, codes, places in zip("xy", (rows, columns), divmod(kept, shape[1]), strict=True)
    )
    counts: Any = table if frame.sampled else table.astype(np.int64)
    figures = counts, expected, residuals, table / by_row, table / by_column
    points = TableCells(x, y, *(each.ravel()[kept] for each in figures))
    return ContingencyTable(test, cramers_v, odds_ratio, points, notes=notes)
