import numpy as np

from ogive.core.sample import Sample
from ogive.core.summaries.describe import Description, describe
from ogive.statistics.fields import Probabilities
from ogive.statistics.variables import OneVariable


class Describe(OneVariable):
    """Centre, spread, shape and quantiles."""

    name = "describe"
    result = Description
    example = {"data": [2, 4, 4, 5, None, 7, 9, 30], "probs": [0.5, 0.95]}

    probs: Probabilities = [0.05, 0.25, 0.5, 0.75, 0.95]
    """The quantiles to return as points."""

    def compute(self, data: Sample) -> Description:
        return describe(data, np.array(self.probs))
