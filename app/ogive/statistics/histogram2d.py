import math
from collections.abc import Callable
from functools import cache
from typing import Annotated

from pydantic import Field

from ogive.core.histograms.bins import Binning, Rule, choose_edges
from ogive.core.histograms.histogram2d import GridCounts, histogram2d
from ogive.core.observations import Frame
from ogive.core.results import OBSERVATION_POINTS
from ogive.core.sample import Sample
from ogive.query.select import Group
from ogive.settings import enforce
from ogive.statistics.fields import Count
from ogive.statistics.variables import TwoVariables


class Histogram2d(TwoVariables):
    """Counts in the occupied cells of a grid, which groups share: a scatter plot of any size."""

    name = "histogram2d"
    result = GridCounts
    example = {"data": {"x": [1, 2, 2, 3, 7, 8], "y": [1.5, 2, 2.5, 2, 6, 9]}, "bins": 3}

    bins: Annotated[list[Count], Field(min_length=1, max_length=2)] | Count | Rule = "auto"
    """How many bins along each axis, a count for x and one for y, or the rule for their widths."""

    def plan(self, groups: list[Group[Frame]]) -> Callable[[Frame], GridCounts]:
        shared = cache(lambda: self._grid([group.data for group in groups if group.data.n]))
        return lambda frame: histogram2d(frame, *shared())

    def _grid(self, frames: list[Frame]) -> list[Binning]:
        asked: list[int | Rule] = [*self.bins] if isinstance(self.bins, list) else [self.bins]
        asked = [asked[0], asked[-1]]
        counts = [each for each in asked if isinstance(each, int)]
        enforce("max_bins", math.prod(counts), "cells in the grid")
        side = math.isqrt(self.max_points or OBSERVATION_POINTS)
        grid = []
        for axis, bins in zip("xy", asked, strict=True):
            samples = [Sample.like(frame, frame[axis].values) for frame in frames]
            # Round edges may need two bins where the data straddles one of them.
            grid.append(choose_edges(samples, bins if side > 1 or counts else 1, budget=side))
        return grid
