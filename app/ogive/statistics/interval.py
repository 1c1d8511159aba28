from collections.abc import Callable
from typing import Literal

import numpy as np

from ogive.core.sample import Sample
from ogive.core.summaries.interval import (
    ConfidenceIntervals,
    MeanMethod,
    confidence_intervals,
    is_zero_or_one,
)
from ogive.query.groups import Group
from ogive.statistics.fields import Level, Probabilities
from ogive.statistics.variables import OneVariable
from ogive.statistics.weighted_variance import VarianceOptions


class Interval(VarianceOptions, OneVariable):
    """Confidence intervals for the mean or a proportion, the median and any quantile."""

    name = "interval"
    result = ConfidenceIntervals
    example = {"data": [12, 15, 17, 18, 21, 24, 29, 35, 48, 80], "level": 0.9, "probs": [0.25]}

    level: Level = 0.95
    """The confidence level."""
    probs: Probabilities | None = None
    """Quantiles to give intervals for."""
    method: Literal["auto", "t"] = "auto"
    """For the mean. `auto` allows for skew, and for a proportion; `t` is Student's interval."""

    def plan(self, groups: list[Group[Sample]]) -> Callable[[Sample], ConfidenceIntervals]:
        # Chosen for the whole column: a day of no sales is not a proportion.
        is_proportion = all(is_zero_or_one(group.data) for group in groups if group.data.n)
        method: MeanMethod = "t" if self.method == "t" else "wilson" if is_proportion else "hall"
        probs = np.array(self.probs or [], np.float64)
        variance = self.weighted_variance
        return lambda data: confidence_intervals(data, self.level, probs, method, variance)
