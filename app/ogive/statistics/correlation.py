from collections.abc import Callable
from functools import partial
from typing import Literal

import numpy as np

from ogive.core.association.correlation import CorrelationMethod, Correlations, correlate
from ogive.core.observations import Frame
from ogive.core.results import OBSERVATION_POINTS, Note
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError
from ogive.query.groups import Group
from ogive.query.model import Transform, Use
from ogive.query.options import Names
from ogive.query.select import select_frames
from ogive.settings import enforce
from ogive.statistics.base import Statistic
from ogive.statistics.variables import numeric_columns

_LEAST_ROWS = 1000
"""For the limit on work, a smaller group counts as this many rows."""


class Correlation(Statistic[Frame]):
    """The correlation of each pair of columns, on the rows where both are present."""

    name = "correlation"
    result = Correlations
    example = {"data": {"a": [1, 2, 3, 4, 5], "b": [2, 1, 4, 3, 7], "c": [9, 7, None, 4, 1]}}

    x: Names | None = None
    """Columns, by name or as `column_N`. Default: every numeric column."""
    y: str | None = None
    """A column to pair with each of `x`, in place of pairing those with each other."""
    transform: Transform | None = None
    """Applied to the columns of x first."""
    y_transform: Transform | None = None
    """Applied to y first."""
    method: CorrelationMethod = "pearson"
    """`kendall` is tau-b."""
    test: Literal["auto", "classical"] = "auto"
    """`auto` allows for skew, unequal variances, weights and small n. `classical` is SciPy's."""

    def wanted(self) -> Wanted:
        named = [*(self.x or ()), *([] if self.y is None else [self.y]), *self.weight_columns()]
        return Wanted(named, self.key_columns(), not self.x)

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        if self.y is None and self.y_transform:
            raise RequestError("invalid-option", "y_transform needs y.")
        names = self.x or numeric_columns(table, self, notes)
        roles = {"x": [Use(name, self.transform) for name in names]}
        if self.y is not None:
            y = table.column(self.y).name
            others = [use for use in roles["x"] if self.x or use.column != y]
            roles = {"x": others, "y": [Use(y, self.y_transform)]}
        if sum(map(len, roles.values())) < 2:
            raise RequestError(
                "no-data", "A correlation needs two numeric columns. Name them in x."
            )
        return select_frames(table, self, roles, pairwise=True)

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], Correlations]:
        size = len(groups[0].data.variables)
        enforce("max_response_points", len(groups) * size * (size - 1) // 2, "pairs of columns")
        if self.y is None:
            a, b = np.triu_indices(size, 1)
        else:
            a, b = np.arange(size - 1), np.full(size - 1, size - 1)
        cells = 0
        for frame in (group.data for group in groups if self.method != "pearson"):
            has_gaps = np.array([np.isnan(each.values).any() for each in frame.variables])
            one_by_one = (has_gaps[a] | has_gaps[b] | (self.method == "kendall")).sum()
            cells += int(one_by_one) * max(frame.length, _LEAST_ROWS)
        enforce("max_model_cells", cells, "cells to rank (rows times pairs of columns)")
        budget = self.max_points or OBSERVATION_POINTS
        return partial(
            correlate,
            a=a,
            b=b,
            method=self.method,
            classical=self.test == "classical",
            budget=budget,
        )
