from collections.abc import Callable
from typing import Self

import numpy as np
from pydantic import model_validator

from ogive.core.comparisons.logrank import logrank
from ogive.core.comparisons.survival import SurvivalCurve, life_table, survival_curve
from ogive.core.observations import Frame
from ogive.core.results import CURVE_POINTS, Note
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.query.groups import Group
from ogive.query.model import Use
from ogive.query.select import select_frames
from ogive.settings import current_settings
from ogive.statistics.base import Statistic
from ogive.statistics.fields import Level, NumberList, OneName
from ogive.statistics.outcomes import LevelName, as_outcome, outcome_use, positive_value


class Survival(Statistic[Frame]):
    """How long things last, when some have not ended yet: Kaplan and Meier's curve."""

    name = "survival"
    result = SurvivalCurve
    example = {
        "data": {
            "months": [1, 2, 3, 3, 5, 6, 8, 9, 11, 12, 12, 12],
            "left": [1, 1, 0, 1, 1, 0, 1, 1, 1, 0, 0, 0],
        },
        "x": "months",
        "event": "left",
    }

    x: OneName = ["x"]
    """The time until the event or, where it has not happened, the time observed so far."""
    event: str
    """A column that is 1, true or yes where the event happened."""
    positive: LevelName | None = None
    """The value of `event` that marks an event, where it is none of those."""
    at: NumberList | None = None
    """The times at which to read the curve, in place of its steps."""
    level: Level = 0.95
    """The confidence level."""

    @model_validator(mode="after")
    def _times_are_not_negative(self) -> Self:
        if any(time < 0 for time in self.at or ()):
            raise ValueError("The times in at cannot be negative")
        return self

    def wanted(self) -> Wanted:
        return Wanted([*self.x, self.event, *self.weight_columns()], self.key_columns())

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        times = table.column(self.x[0])
        if times.kind == "date":
            detail = f"Column {quoted(times.name)} holds dates, and x should be a length of time."
            raise RequestError("invalid-value", detail)
        roles = {
            "x": [Use(times.name, domain="elapsed")],
            "event": [outcome_use(table, self.event)],
        }
        groups = select_frames(table, self, roles)
        return as_outcome(groups, "event", self.positive, notes, may_choose=False)

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], SurvivalCurve]:
        tables = {group.data: life_table(group.data) for group in groups if group.data.n}
        test, notes, limits = None, [], current_settings()
        cells = len(tables) * sum(np.count_nonzero(each.weights.events) for each in tables.values())
        if len(tables) > limits.max_model_terms or cells > limits.max_model_cells:
            message = "There are too many groups and event times for the log-rank test."
            notes.append(Note("too_large", message, "logrank"))
        elif len(tables) > 1 and (test := logrank(list(tables.values()))) is None:
            message = "The log-rank test needs an event while two groups are at risk."
            notes.append(Note("too_few", message, "logrank"))
        at, budget = None if self.at is None else np.array(self.at), self.max_points or CURVE_POINTS

        def compute(frame: Frame) -> SurvivalCurve:
            positive = positive_value(frame, "event")
            curve = survival_curve(tables[frame], positive, test, self.level, at, budget)
            curve.notes += notes
            return curve

        return compute
