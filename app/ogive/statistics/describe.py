from collections.abc import Callable

import numpy as np

from ogive.core.batches import in_batches
from ogive.core.sample import Sample
from ogive.core.summaries.describe import Description, describe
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
        samples, probs = [group.data for group in groups if group.data.n], np.array(self.probs)
        enforce("max_response_points", len(samples) * len(probs), "points in the response")
        found = in_batches(lambda batch: describe(batch, probs, self.weighted_variance), samples)
        return dict(zip(samples, found, strict=True)).__getitem__
