"""Options for the axis on which one variable is drawn."""

from typing import Literal, Self

from pydantic import model_validator

from ogive.core.histograms.bins import ViewRange
from ogive.data.table import Column
from ogive.query.model import Use
from ogive.statistics.fields import Range
from ogive.statistics.variables import OneVariable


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
    """The stretch in view, as two numbers or ISO dates. It spends the points there, and filters
    nothing."""

    @property
    def view(self) -> ViewRange | None:
        return None if self.range is None else (self.range[0], self.range[1])


class ScaledAndZoomed(Zoomed, Scaled):
    @model_validator(mode="after")
    def _view_fits_the_scale(self) -> Self:
        if self.log and self.range and self.range[0] <= 0:
            raise ValueError("With scale=log, range must be positive")
        return self
