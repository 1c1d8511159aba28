import numpy as np

from ogive.core.batches import Batch, runs_to_batch
from ogive.core.sample import Sample
from ogive.core.summaries.describe import Description, describe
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

    def run(self, groups: list[Group[Sample]], report: Report) -> None:
        samples, probs = [group.data for group in groups], np.array(self.probs)
        points = len(probs) * len([each for each in samples if each.n])
        enforce("max_response_points", points, "points in the response")
        for part in runs_to_batch(samples):
            if not samples[part.start].n:
                super().run(groups[part], report)
                continue
            found = describe(Batch(samples[part]), probs, self.weighted_variance)
            ends = np.array([found.fields["min"], found.fields["max"]])
            for i in may_be_code(ends).any(axis=0).nonzero()[0].tolist():
                found.notes.setdefault(i, []).extend(missing_code_notes(samples[part.start + i]))
            report.add_columns(groups[part], found)
