"""Options for the axes on which variables are drawn."""

from typing import Literal, Self

from pydantic import model_validator

from ogive.core.histograms.bins import ViewRange
from ogive.core.observations import Frame
from ogive.core.results import Note
from ogive.data.table import Column, Table
from ogive.query.groups import Group
from ogive.query.model import Use
from ogive.query.select import select_frames
from ogive.statistics.fields import Range
from ogive.statistics.variables import OneVariable, TwoVariables


class Scaled(OneVariable):
    scale: Literal["linear", "log"] = "linear"
    """`log` computes on ln x and returns positions in the data's units, for a log axis."""

    @property
    def log(self) -> bool:
        return self.scale == "log"

    def use(self, column: Column) -> Use:
        return Use(column.name, self.transform, "positive" if self.log else "real")


class Zoomed(OneVariable):
    range: Range | None = None
    """The range to zoom to, as two numbers or ISO dates. All the points are placed within it, but
    no row is filtered out."""

    @property
    def view(self) -> ViewRange | None:
        return None if self.range is None else (self.range[0], self.range[1])


class ScaledAndZoomed(Zoomed, Scaled):
    @model_validator(mode="after")
    def _view_fits_the_scale(self) -> Self:
        if self.log and self.range and self.range[0] <= 0:
            raise ValueError("With scale=log, range must be positive")
        return self


class ScaledXY(TwoVariables):
    scale: Literal["linear", "log"] = "linear"
    y_scale: Literal["linear", "log"] = "linear"

    def select(self, table: Table, notes: list[Note]) -> list[Group[Frame]]:
        x = Use(self.x[0], self.transform, "positive" if self.scale == "log" else "real")
        y = Use(self.y, self.y_transform, "positive" if self.y_scale == "log" else "real")
        return select_frames(table, self, {"x": [x], "y": [y]})
