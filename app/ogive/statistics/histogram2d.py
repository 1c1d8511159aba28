import math
from collections.abc import Callable
from functools import cache
from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ogive.core.histograms.bins import Binning, BinRule
from ogive.core.histograms.histogram2d import GridCounts, histogram2d
from ogive.core.observations import Frame
from ogive.core.results import OBSERVATION_POINTS
from ogive.core.sample import Sample
from ogive.query.groups import Group
from ogive.settings import enforce
from ogive.statistics.axes import ScaledXY
from ogive.statistics.binning import AxisBins
from ogive.statistics.fields import Count, Range, Width


class Histogram2d(ScaledXY):
    """Counts in the occupied cells of a grid, which groups share: a scatter plot of any size."""

    name = "histogram2d"
    result = GridCounts
    example = {"data": {"x": [1, 2, 2, 3, 7, 8], "y": [1.5, 2, 2.5, 2, 6, 9]}, "bins": 3}

    bins: Annotated[list[Count], Field(min_length=1, max_length=2)] | Count | BinRule = "auto"
    """How many bins along each axis, a count for x and one for y, or the rule for their widths."""
    width: Width | None = None
    """The width of the bins of x, in place of `bins`: in ln x on a log scale, and on dates a period
    such as `5m`."""
    y_width: Width | None = None
    """As `width`, for y."""
    range: Range | None = None
    """The range of x to zoom to. No row is filtered out."""
    y_range: Range | None = None
    """As `range`, for y."""
    scale: Literal["linear", "log"] = "linear"
    """`log` gives bins of equal width in ln x, with edges in the data's units."""
    y_scale: Literal["linear", "log"] = "linear"
    """As `scale`, for y."""

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if self.width and self.y_width and self.bins != "auto":
            raise ValueError("Give bins or both widths, not all three")
        for prefix, axis in zip(("", "y_"), self._axes(), strict=True):
            if axis.log and axis.view and axis.view[0] <= 0:
                raise ValueError(f"With {prefix}scale=log, {prefix}range must be positive")
        counts = [
            each.bins for each in self._axes() if isinstance(each.bins, int) and not each.width
        ]
        enforce("max_bins", math.prod(counts), "cells in the grid")
        return self

    def _axes(self) -> tuple[AxisBins, AxisBins]:
        bins: list[int | BinRule] = [*self.bins] if isinstance(self.bins, list) else [self.bins]
        x_view, y_view = ((v[0], v[1]) if v else None for v in (self.range, self.y_range))
        return (
            AxisBins(bins[0], self.width, x_view, self.scale == "log"),
            AxisBins(bins[-1], self.y_width, y_view, self.y_scale == "log"),
        )

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], GridCounts]:
        shared = cache(lambda: self._grid(groups))
        return lambda frame: histogram2d(
            frame, *shared(), self.scale == "log", self.y_scale == "log"
        )

    def _grid(self, groups: list[Group[Frame]]) -> tuple[Binning, Binning]:
        side = math.isqrt(self.max_points or OBSERVATION_POINTS)

        def choose(role: str, axis: AxisBins) -> Binning:
            samples = [Sample.of_role(group.data, role) for group in groups if group.data.n]
            if side == 1 and not isinstance(axis.bins, int):
                axis = axis._replace(bins=1)  # Round edges may need two bins.
            return axis.choose(samples, groups[0].axes[role].type, self.timezone, side)

        across, up = map(choose, "xy", self._axes())
        enforce("max_response_points", len(across.edges) * len(up.edges), "cells in the grid")
        return across, up
