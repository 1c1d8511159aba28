import numpy as np

from ogive.core.sample import Sample
from ogive.core.summaries.describe import Description, describe
from ogive.statistics.fields import Probabilities
from ogive.statistics.missing_codes import missing_code_notes
from ogive.statistics.variables import OneVariable
from ogive.statistics.weighted_variance import VarianceOptions


class Describe(VarianceOptions, OneVariable):
    """Centre, spread, shape and quantiles."""

    name = "describe"
    result = Description
    example = {"data": [2, 4, 4, 5, None, 7, 9, 30], "probs": [0.5, 0.95]}

    probs: Probabilities = [0.05, 0.25, 0.5, 0.75, 0.95]
    """The quantiles to return as points."""

    def compute(self, data: Sample) -> Description:
        result = describe(data, np.array(self.probs), self.weighted_variance)
        result.notes += missing_code_notes(data)
        return result
