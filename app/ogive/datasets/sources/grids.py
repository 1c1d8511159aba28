"""The cells of a reduction's first pass, as a formula that an engine works out for each row.

A value at the distance d from a centre is in the cell sign(d) · C · u / (u + U), rounded. On a
plain grid u = |d| / s and U = 1. On a logarithmic one u = ln(1 + |d| / s), which costs more, but
serves groups of any scale and values of any size. C fits 16 bits, which an engine groups faster.
"""

import math
from typing import NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Floats
from ogive.datasets.sources.sql import Sql, SqlDialect, call, divide, double

_LAST_CELL = 32_000
_WIDEST_PLAIN_RANGE = 1e4
"""Between the 1st and the 99th percentile of |d|."""


class Grid(NamedTuple):
    centre: float
    scale: float
    last: int = _LAST_CELL
    reach: float | None = None
    """U, on a logarithmic grid."""

    def distance(self, x: Sql) -> Sql:
        return x - double(self.centre) if self.centre else x

    def cell(self, x: Sql, dialect: SqlDialect) -> Sql:
        """Each step is monotone even after rounding, so cells never overlap."""
        d = self.distance(x)
        size, reach = call("ABS", d) + double(self.scale), self.reach or self.scale
        if self.reach:
            size = dialect.fill(dialect.ln, size) + double(reach - math.log(self.scale))
        number = double(self.last) - divide(double((self.last - 2) * reach), size)
        return dialect.fill(dialect.rounded, number * call("SIGN", d))

    def suits(self, cells: pl.DataFrame, most_far: int) -> bool:
        """False if a plain grid's wide last cells hold too many values, or some with infinity."""
        far = cells.filter(pl.col("cell").abs() > 0.998 * self.last, pl.col("low") < pl.col("high"))
        return bool(self.reach) or (
            far["size"].sum() <= most_far and (far["high"] - far["low"]).is_finite().all()
        )


def grids(first: Floats, sizes: list[int], most_cells: int) -> list[Grid]:
    """Grids to try in turn, from the source's `first` values and the groups' sizes."""
    first = first[np.isfinite(first)]
    low, centre, high = _quantiles(first, [0.1, 0.5, 0.9], 0.0)
    # Zero is the better centre for groups of unlike scale, unless all values are far from it.
    centre = centre if high / 2 - low / 2 < abs(centre) / 8 < 1e150 else 0.0
    near, middle, far = _quantiles(np.abs(first[first != centre] - centre), [0.01, 0.5, 0.99], 1.0)
    # Cells for each factor of e, of which values span about ten. More rows get finer cells, so
    # that the few cells whose values are fetched stay small.
    fineness = min(max(max(sizes) / 65_000, 1000), 10_000, most_cells / 10 / len(sizes))
    scale = min(max(near, 1e-300), 1e150)
    found = [Grid(centre, scale, reach=_LAST_CELL / fineness * 8**k) for k in range(7)]
    is_unsorted = (first[1:] < first[:-1]).any() and (first[1:] > first[:-1]).any()
    if (
        len(sizes) == 1
        and is_unsorted
        and far / _WIDEST_PLAIN_RANGE < near
        and 1e-9 < middle < 1e99
    ):
        last = min(max(sizes) // 6000 + 4000, _LAST_CELL, most_cells // 2)
        found.insert(0, Grid(centre, middle, last))
    return found


def _quantiles(values: Floats, probs: list[float], default: float) -> list[float]:
    found: list[float] = np.quantile(
        values if len(values) else default, probs, method="lower"
    ).tolist()
    return found
