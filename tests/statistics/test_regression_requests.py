"""How a regression reads its options: levels, `predict`, and what it refuses."""

import math

import numpy as np
import pytest

from tests.service import ask, refusal, series
from tests.statistics.test_regression import column, houses


def test_levels_are_those_of_each_group_and_the_first_is_the_reference():
    data = {"x": list("bcbcabab"), "y": [1, 5, 3, 9, 2, 4, 4, 8], "g": [1] * 4 + [2] * 4}
    first, second = ask("regression", data, by="g", predict=["c", "b"])["series"]
    assert first["factors"] == [{"column": "x", "levels": ["b", "c"], "reference": "b"}]
    assert column(first, "term") == ["intercept", "x[c]"]
    assert first["points"]["x"] == [0, 1]
    assert first["points"]["fitted"] == pytest.approx([2, 7])
    assert second["predictions"]["fitted"] == [None, pytest.approx(6)]


def test_predict_takes_the_data_as_it_was_sent():
    options = {"x": ["x", "k"], "categorical": "k", "transform": "log"}
    fit = series("regression", houses(), predict={"X": [1, math.e], "k": 3}, **options)
    intercept, slope, _, third = column(fit, "estimate")
    assert fit["predictions"]["fitted"] == pytest.approx(intercept + third + np.array([0, slope]))


def test_dates_serve_as_x_and_in_predict():
    content = b"day,y\n2024-01-01,1\n2024-01-02,3.5\n2024-01-03,4.5\n2024-01-04,7\n"
    fit = series("regression", content, x="day", predict=["2024-01-11T12:00:00", "19723"])
    assert column(fit, "estimate")[1] == pytest.approx(1.9)
    assert fit["predictions"]["x"] == [19733.5, 19723]
    for years in "2025", '{"day": [19723, 2025]}':
        assert "counts days since 1970" in refusal("regression", content, x="day", predict=years)
    assert "not a number" in refusal("regression", content, x="day", predict="soon")


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"degree": 1000}, "at most 20"),
        ({"degree": 21}, "at most 20"),
        ({"tau": 0.9}, "loss=quantile"),
        ({"cluster": "c", "covariance": "hc3"}, "not both"),
        ({"categorical": "k"}, "name it in x"),
        ({"y": "g"}, "Send positive="),
        ({"y": "g", "family": "gaussian"}, "not a number"),
        ({"x": ["x", "z"], "predict": [1]}, "'z' is missing"),
        ({"x": ["x", "z"], "predict": {"x": [1, 2], "z": [1, 2, 3]}}, "one length"),
        ({"predict": {"xx": 1}}, "'xx' is not a predictor"),
        ({"x": "g", "predict": ["a", "d"]}, "value 2 of 'g'"),
        ({"transform": "log", "predict": [0]}, "domain of log"),
    ],
)
def test_refusals_name_the_cause(options, words):
    assert words in refusal("regression", houses(), **options)


def test_a_stray_word_does_not_make_a_column_categorical():
    assert "row 3" in refusal("regression", b"x,y\n1,2\n2,3\noops,5\n4,4\n5,7\n")


def test_absurd_models_are_refused(configure):
    labels = {"x": [f"id{i}" for i in range(50_000)], "y": np.arange(50_000)}
    assert "OGIVE_MAX_MODEL_TERMS" in refusal("regression", labels)
    configure(max_model_cells=300)
    assert "OGIVE_MAX_MODEL_CELLS" in refusal("regression", houses(), x=["x", "g"])
