from ogive.core.results import CURVE_POINTS
from ogive.core.sample import Sample
from ogive.core.summaries.pmf import Frequencies, pmf
from ogive.data.table import Column
from ogive.query.model import Use
from ogive.statistics.variables import OneVariable


class Pmf(OneVariable):
    """How often each number or label occurs.

    Past `max_points`, the commonest values are kept and `omitted` is the probability of the rest.
    """

    name = "pmf"
    result = Frequencies
    example = {"data": ["tea", "coffee", "tea", "water", "tea"]}

    labels: bool = False
    """Count cells as they are written, even if they are numbers: 007 and 7 then differ."""

    def use(self, column: Column) -> Use:
        if not self.transform and (self.labels or column.kind == "text"):
            return Use(column.name, labels=True)
        return super().use(column)

    def compute(self, data: Sample) -> Frequencies:
        return pmf(data, self.max_points or CURVE_POINTS)
