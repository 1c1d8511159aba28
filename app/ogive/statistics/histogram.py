from collections.abc import Callable
from functools import cache
from typing import Self

from pydantic import model_validator

from ogive.core.histograms.bins import BinRule
from ogive.core.histograms.histogram import Binned, histogram
from ogive.core.results import CURVE_POINTS
from ogive.core.sample import Sample
from ogive.query.groups import Group
from ogive.statistics.axes import ScaledAndZoomed
from ogive.statistics.binning import AxisBins
from ogive.statistics.fields import Count, Edges, Width


class Histogram(ScaledAndZoomed):
    """Counts and densities in bins, which groups share.

    Bins are [a, b), the last one closed. A rule gives round edges, and for whole numbers bins that
    each cover as many of them. On dates, bins follow the calendar and none is closed.
    """

    name = "histogram"
    result = Binned
    example = {"data": [1.2, 2.5, 2.7, 3.1, 3.3, 3.4, 4.8, 7.9], "bins": 4}

    bins: Count | BinRule = "auto"
    """How many bins, or the rule that chooses their width."""
    width: Width | None = None
    """The width of each bin, in place of `bins`: in ln x on a log scale, and on dates a period
    such as `1h` or `1mo`."""
    edges: Edges | None = None
    """Every edge, in ascending order, in place of `bins`."""

    @model_validator(mode="after")
    def _one_way_to_bin(self) -> Self:
        if (self.bins != "auto") + bool(self.width) + bool(self.edges) > 1:
            raise ValueError("Give only one of bins, width and edges")
        if self.edges and self.range:
            raise ValueError("Give edges or range, not both: edges already say what is in view")
        if self.edges and self.log and self.edges[0] <= 0:
            raise ValueError("With scale=log, edges must be positive")
        return self

    def advice(self, code: str, data: Sample) -> str | None:
        if code != "bins_widened":
            return None
        can_log = data.min > 0 and not self.log
        return "Try scale=log, or zoom with range." if can_log else "Zoom with range."

    def plan(self, groups: list[Group[Sample]]) -> Callable[[Sample], Binned]:
        asked = AxisBins(self.bins, self.width, self.view, self.log, self.edges)
        samples = [group.data for group in groups if group.data.n]
        column_type, budget = groups[0].axes["x"].type, self.max_points or CURVE_POINTS
        shared = cache(lambda: asked.choose(samples, column_type, self.timezone, budget))
        return lambda sample: histogram(sample, shared(), self.log)
