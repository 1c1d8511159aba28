"""How well a score separates two outcomes, at every threshold.

A row is called positive if its score is at least the threshold. The direction is never turned
round: a score that runs the wrong way has an area below ½. Average precision is the sum over the
thresholds of the precision times the rise in the true positive rate, with no interpolation.
"""

from dataclasses import dataclass

import numpy as np

from ogive.core.comparisons.auc import area_interval, area_under_curve, subsample
from ogive.core.observations import Frame
from ogive.core.results import Estimate, Floats, Points, Result, UndefinedError
from ogive.core.sample import Sample


@dataclass
class Thresholds(Points):
    threshold: Floats
    """Descending. The first point calls no row positive, and has no threshold or precision."""
    fpr: Floats
    """The share of the negative rows that score at least this."""
    tpr: Floats
    """The share of the positive rows that score at least this."""
    precision: Floats
    """The share that is positive, of the rows that score at least this."""


@dataclass
class RocCurve(Result):
    positive: str
    """The value of y that a high score is taken to predict."""
    prevalence: float
    """The share of the rows that are positive: the precision of a useless score."""
    method: str
    auc: Estimate
    """The chance that a positive row outscores a negative one, with ties counting half."""
    average_precision: float
    points: Thresholds


def roc(frame: Frame, positive: str, level: float, budget: int) -> RocCurve:
    """Of the scores `x`, for the outcomes `y`, which are 0 or 1."""
    is_positive = frame["y"].values == 1
    if is_positive.all() or not is_positive.any():
        message = "A ROC curve needs rows of both outcomes."
        raise UndefinedError("one_outcome", message, positive=positive)
    hits, others = (
        subsample(frame, frame["x"].values, rows) for rows in (is_positive, ~is_positive)
    )
    prevalence = float(np.average(is_positive, weights=frame.weights))

    def rates(thresholds: Floats) -> tuple[Floats, Floats, Floats]:
        fpr, tpr = _share_from(others, thresholds), _share_from(hits, thresholds)
        return fpr, tpr, prevalence * tpr / (prevalence * tpr + (1 - prevalence) * fpr)

    precisions = rates(hits.x[hits.run_bounds[:-1]])[2]
    thresholds = np.append(np.inf, _thresholds(hits, others, budget - 1)[::-1])
    return RocCurve(
        positive=positive,
        prevalence=prevalence,
        method="delong",
        auc=area_interval(area_under_curve(hits, others), level),
        average_precision=min(float(precisions @ hits.run_masses()) / hits.n, 1.0),
        points=Thresholds(thresholds, *rates(thresholds)),
    )


def _share_from(sample: Sample, thresholds: Floats) -> Floats:
    return (sample.n - sample.mass_before(sample.x.searchsorted(thresholds, "left"))) / sample.n


def _thresholds(hits: Sample, others: Sample, budget: int) -> Floats:
    """Every score or, past the budget, those at even steps of each rate, ascending.

    With each comes the next score above it, so that the jump at a common score keeps both its ends.
    """
    samples = hits, others
    if all(len(each.run_bounds) <= budget + 1 for each in samples):
        scores = np.union1d(*(each.x[each.run_bounds[:-1]] for each in samples))
        if len(scores) <= budget:
            return scores
    shares = np.linspace(0, 1, max(budget // 4, 1))
    even = np.union1d(*(each.x[each.position_of(shares * each.n)] for each in samples))
    following = np.minimum(
        *(np.append(s.x, np.inf)[s.x.searchsorted(even, "right")] for s in samples)
    )
    return np.union1d(even, following[np.isfinite(following)])[:budget]
