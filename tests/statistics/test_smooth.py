import numpy as np
import pandas as pd
import pytest
from statsmodels.nonparametric.smoothers_lowess import lowess

from tests.references import in_r, reference_file
from tests.service import series


def wave(n, digits=12):
    rng = np.random.default_rng(n)
    x = rng.uniform(0, 10, n).round(digits)
    return {"x": x, "y": np.sin(x) + 0.3 * rng.standard_t(3, n)}


@pytest.mark.parametrize(
    ("n", "digits", "span"), [(12, 9, 2 / 3), (300, 9, 0.1), (200, 0, 0.3), (1000, 1, 1)]
)
def test_robust_lowess_agrees_with_r_where_every_value_is_an_anchor(n, digits, span):
    data = wave(n, digits)
    curve = series("smooth", data, span=span, robust=True)["points"]
    expected = in_r(f"l <- lowess(x, y, {span}, delta = 0); l$y[!duplicated(l$x)]", **data)
    assert curve["x"] == np.unique(data["x"]).tolist()
    assert curve["fitted"] == pytest.approx(expected, abs=1e-7)


@pytest.mark.parametrize("span", [2 / 3, 0.1])
@pytest.mark.parametrize("robust", [False, True])
def test_lowess_on_many_rows_agrees_with_statsmodels(robust, span):
    data = wave(15_000)
    curve = series("smooth", data, span=span, robust=robust)["points"]
    x, expected = lowess(data["y"], data["x"], span, it=3 * robust, delta=0.02).T
    gaps = np.abs(np.interp(x, curve["x"], curve["fitted"]) - expected)
    assert gaps.max() < 0.002 * np.ptp(expected)


def test_lowess_follows_a_line_exactly_through_condensed_rows():
    x = np.random.default_rng(0).lognormal(0, 2, 60_000)
    curve = series("smooth", {"x": x, "y": 3 - 2 * x})["points"]
    assert curve["fitted"] == pytest.approx(3 - 2 * np.array(curve["x"]), rel=1e-8, abs=1e-8)


@pytest.mark.parametrize("axis", ["x", "y"])
def test_a_far_outlier_leaves_the_robust_curve_as_it_was(axis):
    data = wave(2000)
    before = series("smooth", data, span=0.2, robust=True)["points"]
    data[axis][0] = 1e15
    after = series("smooth", data, span=0.2, robust=True)["points"]
    drawn = np.interp(before["x"], after["x"], after["fitted"])
    assert drawn == pytest.approx(before["fitted"], abs=0.03)


@pytest.mark.parametrize("method", ["mean", "median"])
def test_bins_hold_equal_shares(method):
    data = pd.DataFrame(wave(1000))
    got = series("smooth", data.to_dict("list"), method=method, span=0.1)
    expected = data.groupby(pd.qcut(data.x, 10), observed=True).agg(method)
    assert got["points"]["x"] == pytest.approx(expected.x.tolist())
    assert got["points"]["fitted"] == pytest.approx(expected.y.tolist())


@pytest.mark.parametrize("method", ["lowess", "median", "mean"])
def test_king_county_prices_dip_in_the_middle_of_the_century(method):
    content = reference_file("classic/king_county.csv")
    curve = series("smooth", content, x="yr_built", y="price", method=method)["points"]
    assert curve["x"] == list(range(1900, 2016))
    assert 1940 <= curve["x"][np.argmin(curve["fitted"])] <= 1970


def test_observations_are_real_rows_with_the_extremes_among_them():
    data = wave(10_000)
    seen = series("smooth", data, max_points=300)["observations"]
    assert 280 < len(seen["row"]) <= 300
    for axis, values in data.items():
        assert seen[axis] == values[np.array(seen["row"]) - 1].tolist()
        assert {values.min(), values.max()} <= set(seen[axis])
    assert sum(seen["weight"]) == pytest.approx(10_000)
    share_high = np.average(np.array(seen["y"]) > 1.5, weights=seen["weight"])
    assert share_high == pytest.approx(np.mean(data["y"] > 1.5), abs=0.005)


@pytest.mark.parametrize("factor", [0.1, 1 / 3, 7e5])
def test_rescaling_weights_does_not_move_a_window_that_ends_between_two_rows(factor):
    data, w = {"x": [1, 2, 3, 4, 5, 6], "y": [6, 8, 2, 8, 2, 5]}, np.array([3, 1, 3, 1, 2, 2])
    got, rescaled = (series("smooth", data | {"w": each}, weights="w") for each in (w, w * factor))
    assert rescaled["points"]["fitted"] == pytest.approx(got["points"]["fitted"])


def test_the_curve_of_a_binary_outcome_is_its_rate():
    data = {"x": np.repeat([1, 2, 3], 4), "y": [1, 0, 0, 0] * 3}
    assert series("smooth", data)["points"]["fitted"] == pytest.approx([0.25] * 3)


def test_the_curve_of_a_skewed_outcome_is_its_mean():
    rng = np.random.default_rng(0)
    data = {"x": rng.random(50_000), "y": rng.lognormal(size=50_000)}
    assert np.array(series("smooth", data)["points"]["fitted"]) == pytest.approx(np.exp(0.5), 0.05)


def test_a_rate_stays_between_0_and_1():
    x = np.arange(200.0)
    fitted = series("smooth", {"x": x, "y": 1.0 * (x > 100)}, span=0.9)["points"]["fitted"]
    assert (min(fitted), max(fitted)) == (0, 1)


@pytest.mark.parametrize("robust", [False, True])
@pytest.mark.parametrize(("seed", "shape", "span"), [(0, 1, 2 / 3), (1, 0.5, 2 / 3), (2, 1, 0.1)])
def test_between_anchors_a_long_tail_stays_within_1_percent_of_exact(seed, shape, span, robust):
    x, y = np.random.default_rng(seed).pareto(shape, (2, 1500)) + 1
    curve = series("smooth", {"x": x, "y": y}, span=span, robust=robust)["points"]
    x, expected = lowess(y, x, span, it=3 * robust).T
    gaps = np.abs(np.interp(x, curve["x"], curve["fitted"]) - expected)
    assert gaps.max() < 0.01 * np.ptp(expected)


def test_a_small_budget_keeps_the_points_where_the_curve_bends():
    x = np.arange(400.0)
    curve = series("smooth", {"x": x, "y": np.abs(x - 77)}, span=0.01, max_points=12)["points"]
    assert np.interp(x, curve["x"], curve["fitted"]) == pytest.approx(np.abs(x - 77), abs=1)


@pytest.mark.parametrize("method", ["lowess", "mean"])
def test_a_log_scale_is_the_log_transform_in_the_datas_units(method):
    data = wave(2000)
    scaled = series("smooth", data, method=method, scale="log")["points"]
    logged = series("smooth", data, method=method, transform="log")["points"]
    assert np.log(scaled["x"]) == pytest.approx(logged["x"])
    assert scaled["fitted"] == pytest.approx(logged["fitted"])
