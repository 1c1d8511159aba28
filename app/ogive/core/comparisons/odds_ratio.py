"""The odds ratio of a 2 × 2 table, a d / (b c).

Its interval holds the ratios that the table's own test accepts, so the two agree. For χ² that is
Cornfield's (1956) interval, and for Fisher's test Baptista and Pike's (1977).

Under sampling weights, Cornfield's interval is found for the cells' effective counts (Σw)² / Σw²,
which give ln(ratio) its design-based variance, and is then scaled to the weighted ratio. Where one
of those counts is below 5, it has Yates's correction.
"""

import math

import numpy as np

from ogive.core.comparisons.independence import Conditional, expected_counts
from ogive.core.results import Estimate, Floats
from ogive.core.roots import positive_root
from ogive.core.uncertainty.critical import t_critical, z_critical


def estimate_odds_ratio(
    table: Floats, squares: Floats | None, is_exact: bool, level: float
) -> Estimate:
    """`squares` holds each cell's Σw², under sampling weights."""
    cells, scale, critical = table, 1.0, z_critical(level)
    correction = 0.0
    if squares is not None:
        # A cell with few rows or none gains one of the weight that its row and column suggest.
        added = expected_counts(squares) / expected_counts(table)
        weights = (squares + added**2) / (table + added)
        cells, scale = table / weights, _cross_ratio(weights)
        critical = t_critical(max(cells.sum() - 1, 1), level)
        correction = 0.5 * (cells.min() < 5)

    def least(cells: Floats) -> float:
        if cells.diagonal().min() <= correction:
            return 0.0
        return (
            _least_exact(cells, level) if is_exact else _least_by_score(cells, critical, correction)
        )

    upper = float(np.divide(scale, least(cells[::-1])))
    return Estimate(_cross_ratio(table), scale * least(cells), upper)


def _cross_ratio(cells: Floats) -> float:
    return float(cells[0, 0] * cells[1, 1] / (cells[0, 1] * cells[1, 0]))


def _least_exact(table: Floats, level: float) -> float:
    tables = Conditional(table)

    def rising(odds_ratio: float) -> float:
        is_low = tables.chances(odds_ratio) @ tables.steps < 0
        return (tables.p_value(odds_ratio) if is_low else 1.0) - (1 - level)

    # The p-value is not monotone. Starting at 1 finds a limit on the side that the test dictates.
    return positive_root(rising, 1.0)


def _least_by_score(table: Floats, critical: float, correction: float) -> float:
    smaller = float(table.diagonal().min())

    def moved(odds: float) -> tuple[float, Floats]:
        """The table after a share odds / (1 + odds) of the smaller diagonal cell has left it."""
        step = smaller * odds / (1 + odds)
        cells = table + step
        np.fill_diagonal(cells, table.diagonal() - smaller + smaller / (1 + odds))
        return step, cells

    def rising(odds: float) -> float:
        step, cells = moved(odds)
        return (step - correction) * math.sqrt((1 / cells).sum()) - critical

    return _cross_ratio(moved(positive_root(rising, 1.0))[1])
