import math
from typing import Annotated, Literal, Self

import numpy as np
from pydantic import Field, model_validator

from ogive.core.kde.bandwidth import RuleName
from ogive.core.kde.bounds import OPEN, Bounds
from ogive.core.kde.estimate import Density, Smoothing, kde
from ogive.core.kde.kernels import KernelName
from ogive.core.results import CURVE_POINTS, Note
from ogive.core.sample import Sample
from ogive.data.table import Table
from ogive.query.groups import Group
from ogive.settings import enforce
from ogive.statistics.axes import ScaledAndZoomed
from ogive.statistics.fields import Position, Positions, Positive

_Limits = Annotated[list[Position | None], Field(min_length=2, max_length=2)]


class KdeOptions(ScaledAndZoomed):
    bandwidth: Positive | RuleName = "auto"
    """The kernel's standard deviation (in ln x on a log scale), or the rule that chooses it."""
    adjust: Positive = 1.0
    """Multiplies the bandwidth."""
    kernel: KernelName = "gaussian"
    """The kernel's shape."""
    bounds: _Limits | Literal["auto", "none", "data"] = "auto"
    """Where to reflect the estimate: two limits (null or blank if open), the data's extremes, or
    natural limits such as 0 where the data comes close to them."""
    point_masses: bool | None = None
    """Whether values that are repeated unusually often go in `masses`, apart from the
    curve. Default: they do, unless `bandwidth` is set."""
    at: Positions | None = None
    """Answer at these positions, in this order, and not on a grid."""

    @model_validator(mode="after")
    def _bounds_ascend(self) -> Self:
        limits = self._limits()
        if not isinstance(limits, str) and limits[0] >= limits[1]:
            raise ValueError("The lower of the bounds must be below the upper")
        return self

    def select(self, table: Table, notes: list[Note]) -> list[Group[Sample]]:
        groups = super().select(table, notes)
        # A curve can be slow to compute, so too many are refused before the first.
        each = len(self.at or ()) or self.max_points or CURVE_POINTS
        curves = sum(group.data.length > 1 for group in groups)
        enforce("max_response_points", curves * each, "points in the response")
        return groups

    def smoothing(self) -> Smoothing:
        at = np.array(self.at) if self.at else None
        budget = self.max_points or CURVE_POINTS
        shape = self.bandwidth, self.adjust, self.kernel, self._limits()
        point_masses = self.bandwidth == "auto" if self.point_masses is None else self.point_masses
        natural_limits = not (self.log or self.transform)
        return Smoothing(*shape, self.log, at, self.view, budget, point_masses, natural_limits)

    def advice(self, code: str, data: Sample) -> str | None:
        if code == "too_few_points":
            or_log = ", or try scale=log" if data.min > 0 and not self.log else ""
            return f"Raise max_points or zoom with range{or_log}."
        if code == "point_masses":
            return "In CSV, they are table=masses. To smooth them too, send point_masses=false."
        if code == "out_of_range" and self.log and not isinstance(self.bandwidth, str):
            return "With scale=log, the bandwidth is in ln x: try 0.1."
        return None

    def _limits(self) -> Bounds | Literal["auto", "data"]:
        if isinstance(self.bounds, list):
            low, high = self.bounds
            return -math.inf if low is None else low, math.inf if high is None else high
        return OPEN if self.bounds == "none" else self.bounds


class Kde(KdeOptions):
    """A kernel density estimate, on a grid that is finest where the data is.

    Every density is within 0.1% of the peak of the exact sum. The line through the points is within
    1% of the peak and encloses an area within 1% of the share that is not in `masses`, or a
    warning says otherwise.
    """

    name = "kde"
    result = Density
    example = {"data": [1.8, 2.0, 2.1, 2.3, 3.9, 4.2, 4.4, 4.5, 4.8], "max_points": 64}

    def compute(self, data: Sample) -> Density:
        return kde(data, self.smoothing())
