from dataclasses import replace

from ogive.core.comparisons.roc import RocCurve, roc
from ogive.core.observations import Frame
from ogive.core.results import CURVE_POINTS, Note
from ogive.data.table import Table, Wanted
from ogive.query.groups import Group
from ogive.query.model import Use
from ogive.query.options import Names
from ogive.query.select import select_frames
from ogive.settings import enforce
from ogive.statistics.base import Statistic
from ogive.statistics.fields import Level
from ogive.statistics.outcomes import LevelName, as_outcome, outcome_use, positive_value


class Roc(Statistic[Frame]):
    """How well a score separates two outcomes: the ROC curve, its area, and the precision."""

    name = "roc"
    result = RocCurve
    example = {
        "data": {
            "x": [0.1, 0.2, 0.25, 0.3, 0.4, 0.55, 0.6, 0.7, 0.8, 0.9],
            "y": [0, 0, 0, 1, 0, 1, 0, 1, 1, 1],
        }
    }

    x: Names = ["x"]
    """The scores, by name or as `column_N`. A high score predicts the positive outcome."""
    y: str = "y"
    """The outcome."""
    positive: LevelName | None = None
    """The value of y that is positive. Default: 1, yes or true, or else the later of two."""
    level: Level = 0.95
    """The confidence level."""

    def wanted(self) -> Wanted:
        return Wanted([*self.x, self.y, *self.weight_columns()], self.key_columns())

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        groups = []
        for name in self.x:
            roles = {"x": [Use(name)], "y": [outcome_use(table, self.y)]}
            selected = select_frames(table, self, roles)
            groups += [replace(group, column=table.column(name).name) for group in selected]
            enforce("max_series", len(groups), "series (columns times groups)")
        return as_outcome(groups, "y", self.positive, notes)

    def compute(self, data: Frame) -> RocCurve:
        return roc(data, positive_value(data, "y"), self.level, self.max_points or CURVE_POINTS)
