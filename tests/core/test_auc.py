import numpy as np
import pytest

from ogive.core.comparisons.auc import area_under_curve, auc_of_scores
from ogive.core.observations import Observations
from ogive.core.sample import Sample
from tests.references import in_r

RNG = np.random.default_rng(1)
OUTCOME = RNG.random(80) < 0.3
SCORES = np.round(RNG.normal(size=80) + OUTCOME, 1)


def rows(counts=None, weights=None):
    return Observations(len(SCORES), counts, weights, None)


def test_area_and_variance_are_those_of_proc():
    area = area_under_curve(Sample(SCORES[OUTCOME]), Sample(SCORES[~OUTCOME]))
    expected = in_r(
        'r <- pROC::roc(y, x, direction="<", quiet=TRUE); c(r$auc, pROC::var(r))',
        x=SCORES,
        y=OUTCOME.astype(int),
    )
    assert [area.estimate, area.variance] == pytest.approx(expected, rel=1e-12)


def test_counts_equal_repeated_rows():
    counts = np.arange(80) % 3 + 1
    repeated = Observations(counts.sum(), None, None, None)
    expected = auc_of_scores(repeated, SCORES.repeat(counts), OUTCOME.repeat(counts), 0.95)
    found = auc_of_scores(rows(counts=counts.astype(float)), SCORES, OUTCOME, 0.95)
    assert vars(found) == pytest.approx(vars(expected), rel=1e-12)


def test_weights_give_the_weighted_share_of_ordered_pairs():
    weights = np.arange(80) % 7 + 1.0
    wins = np.sign(SCORES[OUTCOME, None] - SCORES[~OUTCOME]) / 2 + 0.5
    expected = np.average(wins, weights=np.outer(weights[OUTCOME], weights[~OUTCOME]))
    found = auc_of_scores(rows(weights=weights), SCORES, OUTCOME, 0.95)
    assert found.estimate == pytest.approx(expected, rel=1e-12)


def test_scores_that_never_overlap_still_leave_room_for_doubt():
    found = auc_of_scores(rows(), OUTCOME * 1.0, OUTCOME, 0.95)
    assert found.estimate == found.upper == 1
    assert 0.8 < found.lower < 0.9
