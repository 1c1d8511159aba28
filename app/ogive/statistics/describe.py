from collections.abc import Callable

import numpy as np

from ogive.core.sample import Sample
from ogive.core.summaries.describe import Description, describe, quantiles_of_groups
from ogive.query.groups import Group
from ogive.settings import enforce
from ogive.statistics.fields import USUAL_PROBS, Probabilities
from ogive.statistics.variables import OneVariable
from ogive.statistics.weighted_variance import VarianceOptions


class Describe(VarianceOptions, OneVariable):
    """Centre, spread, shape and quantiles."""

    name = "describe"
    result = Description
    example = {"data": [2, 4, 4, 5, None, 7, 9, 30], "probs": [0.5, 0.95]}

    probs: Probabilities = USUAL_PROBS
    """The quantiles to return as points."""

    def plan(self, groups: list[Group[Sample]]) -> Callable[[Sample], Description]:
        samples = [group.data for group in groups if group.data.n]
        enforce("max_response_points", len(samples) * len(self.probs), "points in the response")
        quantiles = quantiles_of_groups(samples, np.array(self.probs)) if samples else {}
        return lambda sample: describe(sample, quantiles[sample], self.weighted_variance)
