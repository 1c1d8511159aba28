from collections.abc import Callable
from functools import partial

from ogive.core.comparisons.arms import occurring_codes
from ogive.core.comparisons.crosstab import ContingencyTable, crosstab
from ogive.core.observations import Frame
from ogive.core.results import OBSERVATION_POINTS, Note
from ogive.data.table import Table, Wanted
from ogive.query.groups import Group
from ogive.query.model import Use
from ogive.query.select import select_frames
from ogive.query.syntax import read_key
from ogive.settings import enforce
from ogive.statistics.base import Statistic
from ogive.statistics.fields import Level, OneName


class Crosstab(Statistic[Frame]):
    """A table of counts for two columns of labels, and a test of their independence."""

    name = "crosstab"
    result = ContingencyTable
    example = {
        "data": {
            "x": ["free", "free", "paid", "paid"],
            "y": ["left", "stayed", "left", "stayed"],
            "people": [90, 210, 18, 132],
        },
        "counts": "people",
    }

    x: OneName = ["x"]
    """The column whose labels are the table's rows, or buckets as in `by`."""
    y: str = "y"
    """The column whose labels are the table's columns, or buckets as in `by`."""
    level: Level = 0.95
    """The confidence level of the odds ratio's interval."""

    def wanted(self) -> Wanted:
        labels = [each.column for text in (*self.x, self.y) for each in read_key(text)]
        return Wanted(self.weight_columns(), [*labels, *self.key_columns()])

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        roles = {"x": [Use(self.x[0], labels=True)], "y": [Use(self.y, labels=True)]}
        return select_frames(table, self, roles)

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], ContingencyTable]:
        for frame in (group.data for group in groups if group.data.n):
            rows, columns = (len(occurring_codes(frame[role])) for role in "xy")
            enforce(
                "max_bins",
                rows * columns,
                "cells in the table (buckets such as x=age:10 make fewer)",
            )
            if frame.sampled and min(rows, columns) > 1:
                enforce("max_model_terms", rows * columns, "cells in a weighted table")
        return partial(crosstab, level=self.level, budget=self.max_points or OBSERVATION_POINTS)
