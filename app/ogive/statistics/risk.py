from typing import Any, Self

import numpy as np
from pydantic import model_validator

from ogive.core.models.risk import (
    DEFAULT_SLOPES,
    RiskLoss,
    RiskProfile,
    risk_of_constants,
    risk_of_lines,
)
from ogive.core.observations import Frame
from ogive.core.results import CURVE_POINTS, Floats, Note
from ogive.core.sample import Sample
from ogive.data.table import Table, Wanted
from ogive.query.groups import Group
from ogive.query.model import Transform, Use
from ogive.query.select import Roles, select_frames
from ogive.settings import enforce
from ogive.statistics.fields import NumberList, Positions
from ogive.statistics.variables import OneVariable

_LEAST_ROWS = 1000
"""For the limit on work, a smaller group counts as this many rows."""


class Risk(OneVariable):
    """The mean loss of candidate constants for `x`, or lines for `y` on `x`, and the best one."""

    name = "risk"
    result = RiskProfile
    example = {"data": [2, 4, 4, 5, 7, 9, 30], "loss": "absolute", "at": [4, 5, 6]}

    y: str | None = None
    """The column that lines predict. Default, given `slopes` or `intercepts`: the column `y`."""
    y_transform: Transform | None = None
    """Applied to y first. Results are in the new units."""
    loss: RiskLoss = "squared"
    """The cost of an error."""
    at: Positions | None = None
    """Candidate constants. Default: a grid over the data."""
    slopes: NumberList | None = None
    """Candidate slopes. Default: the best one or, without `intercepts`, a grid around it."""
    intercepts: NumberList | None = None
    """Candidate intercepts, each tried with every slope. Default: the best one."""

    @property
    def of_lines(self) -> bool:
        return any((self.y is not None, self.y_transform, self.slopes, self.intercepts))

    @property
    def slope_count(self) -> int:
        return len(self.slopes) if self.slopes else 1 if self.intercepts else DEFAULT_SLOPES

    @model_validator(mode="after")
    def _one_form(self) -> Self:
        if self.of_lines:
            if self.at:
                raise ValueError("at is for constants; for lines, give slopes and intercepts")
            if len(self.x or ()) > 1:
                raise ValueError("For lines, give one column as x")
            enforce("max_bins", self.slope_count * len(self.intercepts or [0]), "candidate lines")
        return self

    def _line_roles(self) -> Roles:
        x, y = self.x[0] if self.x else "x", "y" if self.y is None else self.y
        return {"x": [Use(x, self.transform)], "y": [Use(y, self.y_transform)]}

    def wanted(self) -> Wanted:
        if not self.of_lines:
            return super().wanted()
        columns = [use.column for uses in self._line_roles().values() for use in uses]
        return Wanted([*columns, *self.weight_columns()], self.key_columns())

    def select(self, table: Table, notes: list[Note]) -> list[Group[Any]]:
        if not self.of_lines:
            return super().select(table, notes)
        groups = select_frames(table, self, self._line_roles())
        rows = sum(max(group.data.length, _LEAST_ROWS) for group in groups)
        enforce("max_model_cells", rows * self.slope_count, "cells (rows times slopes)")
        return groups

    def compute(self, data: Sample | Frame) -> RiskProfile:
        budget = self.max_points or CURVE_POINTS
        if isinstance(data, Sample):
            return risk_of_constants(data, self.loss, _array(self.at), budget)
        return risk_of_lines(data, self.loss, _array(self.intercepts), _array(self.slopes), budget)


def _array(values: list[float] | None) -> Floats | None:
    return None if values is None else np.array(values, np.float64)
