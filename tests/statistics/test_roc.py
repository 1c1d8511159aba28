import numpy as np
import pytest

from tests.service import ask, refusal, series, warning_codes

RNG = np.random.default_rng(8)


def test_average_precision_and_the_area_under_the_points():
    y = RNG.random(300) < 0.3
    x = (RNG.normal(size=300) + y).round(1)
    got = series("roc", {"x": x, "y": y})
    assert got["average_precision"] == pytest.approx(
        np.mean([y[x >= each].mean() for each in x[y]])
    )
    area = np.trapezoid(got["points"]["tpr"], got["points"]["fpr"])
    assert got["auc"]["estimate"] == pytest.approx(area)


def test_a_thinned_curve_keeps_its_ends_and_its_area_whatever_the_ties():
    y = RNG.random(50_000) < 0.01
    got = series("roc", {"x": np.maximum(RNG.normal(size=50_000) + 2 * y, 1), "y": y})
    fpr, tpr = got["points"]["fpr"], got["points"]["tpr"]
    assert (fpr[0], tpr[0], fpr[-1], tpr[-1]) == (0, 0, 1, 1)
    assert np.trapezoid(tpr, fpr) == pytest.approx(got["auc"]["estimate"], abs=0.001)


def test_a_score_that_runs_the_wrong_way_is_not_turned_round():
    assert series("roc", {"x": [4, 3, 1, 2], "y": [0, 0, 1, 1]})["auc"]["estimate"] == 0


@pytest.mark.parametrize(
    ("outcomes", "options", "warnings"),
    [
        (["Yes", "no", "yes", "No"], {}, set()),
        (["poor", "good", "poor", "good"], {}, {"positive_chosen"}),
        (["churned", "stayed", "churned", "paused"], {"positive": "churned"}, set()),
        ([2, 1, 2, 3], {"positive": 2}, set()),
    ],
)
def test_which_outcome_is_positive(outcomes, options, warnings):
    answer = ask("roc", {"x": [9, 1, 8, 2], "y": outcomes}, **options)
    assert answer["series"][0]["auc"]["estimate"] == 1
    assert warning_codes(answer) == warnings


def test_three_outcomes_are_refused_and_one_is_a_reason():
    assert "positive" in refusal("roc", {"x": [1, 2, 3], "y": list("abc")})
    assert series("roc", {"x": [1, 2], "y": [0, 0]})["reason"]["code"] == "one_outcome"
