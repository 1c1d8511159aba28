import numpy as np

from ogive.core.results import CURVE_POINTS
from ogive.core.sample import Sample
from ogive.core.summaries.ecdf import Cumulative, ecdf, ecdf_at
from ogive.statistics.axes import Zoomed
from ogive.statistics.fields import Level, Positions


class Ecdf(Zoomed):
    """The share of values at or below each x, with a simultaneous confidence band."""

    name = "ecdf"
    result = Cumulative
    example = {"data": [12, 15, 15, 18, 22, 31, 64]}

    at: Positions | None = None
    """Answer at these positions, in this order, and not at the steps."""
    level: Level = 0.95
    """The confidence level of the band."""

    def compute(self, data: Sample) -> Cumulative:
        if self.at:
            return ecdf_at(data, np.array(self.at), self.level)
        return ecdf(data, self.level, self.view, self.max_points or CURVE_POINTS)
