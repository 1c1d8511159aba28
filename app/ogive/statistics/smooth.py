from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from ogive.core.observations import Frame
from ogive.core.smoothing.smooth import Smoothed, Smoother, SmoothOptions, smooth
from ogive.statistics.axes import ScaledXY


class Smooth(ScaledXY):
    """The mean of y along x, as a curve that assumes no formula, with a sample of the rows."""

    name = "smooth"
    result = Smoothed
    example = {
        "data": {"x": [1, 2, 3, 4, 5, 6, 7, 8, 9], "y": [5, 3.2, 2, 1.4, 1, 1.6, 2.1, 3.5, 5]}
    }

    method: Smoother = "lowess"
    """`median` and `mean` are taken in bins of x that hold equal shares of the data."""
    span: Annotated[float, Field(gt=0, le=1)] | None = None
    """The share of the data in each window or bin. Default: 2/3 for LOWESS, 1 / √n for bins."""
    robust: bool = False
    """Discount rows far from the LOWESS curve. It then follows the typical y, and not the mean."""
    scale: Literal["linear", "log"] = "linear"
    """`log` measures windows in ln x and returns positions in the data's units, for a log axis."""
    y_scale: Literal["linear", "log"] = "linear"
    """The chart's vertical axis. The curve stays the mean of y; `y_transform` changes that."""

    @model_validator(mode="after")
    def _robust_needs_lowess(self) -> Self:
        if self.robust and self.method != "lowess":
            raise ValueError(
                "robust is for method=lowess. For robust bins, send method=median alone"
            )
        return self

    def compute(self, data: Frame) -> Smoothed:
        options = SmoothOptions(self.method, self.span, self.robust, self.scale == "log")
        return smooth(data, options, self.max_points)
