import numpy as np

from ogive.core.results import CURVE_POINTS, BandKind
from ogive.core.sample import Sample
from ogive.core.summaries.ecdf import BandOptions, Cumulative, ecdf, ecdf_at
from ogive.statistics.axes import ScaledAndZoomed
from ogive.statistics.fields import Level, Positions
from ogive.statistics.weighted_variance import VarianceOptions


class Ecdf(VarianceOptions, ScaledAndZoomed):
    """The share of values at or below each x, with a confidence band."""

    name = "ecdf"
    result = Cumulative
    example = {"data": [12, 15, 15, 18, 22, 31, 64]}

    at: Positions | None = None
    """Answer at these positions, in this order, and not at the steps."""
    level: Level = 0.95
    """The confidence level of the band."""
    band: BandKind = "simultaneous"
    """`simultaneous` holds the whole curve at once. `pointwise` holds each share by itself, and is
    far narrower near 0 and 1."""

    def compute(self, data: Sample) -> Cumulative:
        band = BandOptions(self.band, self.level, self.weighted_variance)
        if self.at:
            return ecdf_at(data, np.array(self.at), band)
        return ecdf(data, band, self.view, self.max_points or CURVE_POINTS)
