from typing import Annotated

from pydantic import Field

from ogive.core.results import OBSERVATION_POINTS
from ogive.core.sample import Sample
from ogive.core.summaries.boxplot import BoxRules, BoxWithOutliers, NotchMethod, Whiskers, boxplot
from ogive.core.summaries.fences import TUKEY_COEF
from ogive.statistics.axes import Scaled


class BoxOptions(Scaled):
    whiskers: Whiskers = "data"
    """End at the last value within each fence, or at the fence unless the data ends sooner."""
    coef: Annotated[float, Field(ge=0)] = TUKEY_COEF
    """How many interquartile ranges the fences stand beyond the quartiles."""
    notch_method: NotchMethod = "order_statistics"
    """A 95% interval for the median that assumes no distribution, or R's median ± 1.58 IQR / √n."""

    def rules(self) -> BoxRules:
        return BoxRules(self.whiskers, self.coef, self.notch_method, self.log)


class Boxplot(BoxOptions):
    """Quartiles, fences, whiskers and notches, with the outliers as points."""

    name = "boxplot"
    result = BoxWithOutliers
    example = {"data": [1, 2, 3, 4, 5, 6, 7, 8, 30]}

    def compute(self, data: Sample) -> BoxWithOutliers:
        budget = self.max_points or OBSERVATION_POINTS
        return boxplot(data, self.rules(), budget)
