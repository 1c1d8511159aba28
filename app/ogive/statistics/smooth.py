from typing import Annotated

from pydantic import Field

from ogive.core.observations import Frame
from ogive.core.smoothing.smooth import Smoothed, Smoother, smooth
from ogive.statistics.variables import TwoVariables


class Smooth(TwoVariables):
    """A curve of y on x that assumes no formula, with a sample of the observations."""

    name = "smooth"
    result = Smoothed
    example = {
        "data": {"x": [1, 2, 3, 4, 5, 6, 7, 8, 9], "y": [5, 3.2, 2, 1.4, 1, 1.6, 2.1, 3.5, 5]}
    }

    method: Smoother = "lowess"
    """`median` and `mean` are taken in bins of x that hold equal shares of the data."""
    span: Annotated[float, Field(gt=0, le=1)] | None = None
    """The share of the data in each window or bin. Default: 2/3 for LOWESS, 1 / √n for bins."""

    def compute(self, data: Frame) -> Smoothed:
        return smooth(data, self.method, self.span, self.max_points)
