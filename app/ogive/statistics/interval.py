from ogive.core.sample import Sample
from ogive.core.summaries.interval import ConfidenceIntervals, confidence_intervals
from ogive.statistics.fields import Level
from ogive.statistics.variables import OneVariable


class Interval(OneVariable):
    """Confidence intervals: Student's for the mean, and a distribution-free one for the median."""

    name = "interval"
    result = ConfidenceIntervals
    example = {"data": [12, 15, 17, 18, 21, 24, 29, 35, 48, 80], "level": 0.9}

    level: Level = 0.95
    """The confidence level."""

    def compute(self, data: Sample) -> ConfidenceIntervals:
        return confidence_intervals(data, self.level)
