from itertools import groupby

import numpy as np

from ogive.core.batches import Batch, can_be_batched
from ogive.core.results import ResultColumns
from ogive.core.sample import Sample
from ogive.core.summaries.describe import Description, describe, describe_each
from ogive.core.summaries.missing_codes import may_be_code
from ogive.query.groups import Group
from ogive.report import Report
from ogive.settings import enforce
from ogive.statistics.fields import USUAL_PROBS, Probabilities
from ogive.statistics.missing_codes import missing_code_notes
from ogive.statistics.variables import OneVariable
from ogive.statistics.weighted_variance import VarianceOptions


class Describe(VarianceOptions, OneVariable):
    """Centre, spread, shape and quantiles."""

    name = "describe"
    result = Description
    example = {"data": [2, 4, 4, 5, None, 7, 9, 30], "probs": [0.5, 0.95]}

    probs: Probabilities = USUAL_PROBS
    """The quantiles to return as points."""

    def compute(self, data: Sample) -> Description:
        return describe(data, np.array(self.probs), self.weighted_variance)

    def run(self, groups: list[Group[Sample]], report: Report) -> None:
        points = len(self.probs) * len([group for group in groups if group.data.n])
        enforce("max_response_points", points, "points in the response")
        for is_batched, neighbours in groupby(groups, lambda group: can_be_batched(group.data)):
            some = list(neighbours)
            if is_batched and len(some) > 1:
                report.add_columns(some, self._compute_each([group.data for group in some]))
            else:
                super().run(some, report)

    def _compute_each(self, samples: list[Sample]) -> ResultColumns:
        found = describe_each(Batch(samples), np.array(self.probs))
        is_suspect = may_be_code(found.fields["min"]) | may_be_code(found.fields["max"])
        for i in is_suspect.nonzero()[0].tolist():
            found.notes.setdefault(i, []).extend(missing_code_notes(samples[i]))
        return found
