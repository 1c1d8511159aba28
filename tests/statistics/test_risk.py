import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from tests.references import reference_file
from tests.service import refusal, series

LOSSES = {"squared": np.square, "absolute": np.abs}
numbers = st.lists(st.integers(-20, 20), min_size=1, max_size=12)


@given(numbers, numbers, st.sampled_from(list(LOSSES)))
def test_the_risk_of_a_constant_is_its_mean_loss(values, at, loss):
    got = series("risk", values, at=at, loss=loss)
    best = np.mean(values) if loss == "squared" else np.median(values)
    expected = LOSSES[loss](np.subtract.outer([*at, best], values)).mean(axis=1)
    assert [*got["points"]["risk"], got["min_risk"]] == pytest.approx(expected)
    assert (got["points"]["intercept"], got["intercept"]) == (at, pytest.approx(best))


@pytest.mark.parametrize("loss", LOSSES)
@pytest.mark.parametrize("form", [{"x": "y"}, {"y": "y"}])
def test_the_default_candidates_surround_the_best(loss, form):
    x, noise = np.random.default_rng(0).normal(size=(2, 51))
    got = series("risk", {"x": x, "y": 2 * x + noise}, loss=loss, **form)
    risks = got["points"]["risk"]
    assert risks[0] > min(risks) == pytest.approx(got["min_risk"])
    assert risks[-1] > min(risks)


@pytest.mark.parametrize("loss", LOSSES)
def test_every_slope_is_tried_with_every_intercept(loss):
    x, y = np.random.default_rng(1).normal(size=(2, 31))
    got = series("risk", {"x": x, "y": y}, slopes=[1, -1], intercepts=[0, 2, 1], loss=loss)
    intercepts, slopes, risks = got["points"].values()
    assert (slopes, intercepts) == ([1, 1, 1, -1, -1, -1], [0, 2, 1, 0, 2, 1])
    errors = y - np.outer(slopes, x) - np.array(intercepts)[:, None]
    assert risks == pytest.approx(LOSSES[loss](errors).mean(axis=1))
    fit = series("regression", {"x": x, "y": y}, loss=loss)
    assert [got["intercept"], got["slope"]] == [row["estimate"] for row in fit["coefficients"]]


def test_income_on_education():
    lines = {"intercepts": -40, "slopes": "2.4,4.4,6.4,8.4,10.4"}
    got = series("risk", reference_file("classic/income.csv"), x="Education", y="Income", **lines)
    expected = [4377.722, 1127.321, 137.277, 1407.589, 4938.258]
    assert got["points"]["risk"] == pytest.approx(expected, abs=5e-4)
    assert got["min_risk"] == pytest.approx(132.7502, abs=5e-5)


def test_mixed_forms_and_absurd_grids_are_refused(configure):
    data, many = {"x": [1, 2, 3], "y": [1, 2, 4]}, list(range(1000))
    assert "for constants" in refusal("risk", data, y="y", at=[1])
    assert "OGIVE_MAX_BINS" in refusal("risk", data, slopes=many, intercepts=many)
    configure(max_model_cells=10_000)
    assert "OGIVE_MAX_MODEL_CELLS" in refusal("risk", data, slopes=many)


@given(st.lists(st.tuples(st.integers(-20, 20), st.integers(1, 5)), min_size=1, max_size=12))
def test_under_weights_no_constant_has_less_absolute_loss_than_the_best(rows):
    x, w = np.array(rows, float).T.copy()
    got, rescaled = (
        series("risk", {"x": x, "w": each}, weights="w", loss="absolute") for each in (w, w / 10)
    )
    assert got["min_risk"] == pytest.approx(min(np.average(abs(x - c), weights=w) for c in x))
    assert got["intercept"] == rescaled["intercept"]
