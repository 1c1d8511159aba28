import numpy as np
import pytest

from tests.references import in_r
from tests.service import series


def test_a_whisker_never_ends_inside_the_box():
    assert series("boxplot", [1, 2, 3, 100])["upper_whisker"] == 27.25


def test_whiskers_and_fences_differ():
    values = [*range(1, 9), None, 30]
    got = series("boxplot", values)
    assert (got["upper_whisker"], got["upper_fence"]) == (8, 13)
    assert got["points"] == {"value": [30], "row": [10], "weight": [1]}
    got = series("boxplot", values, whiskers="fence")
    assert (got["lower_whisker"], got["upper_whisker"]) == (1, 13)


def test_agrees_with_r_where_hinges_are_quartiles():
    x = np.random.default_rng(2).standard_t(3, 401)
    got = series("boxplot", x, coef=2, notch_method="mcgill")
    marks = ["lower_whisker", "q1", "median", "q3", "upper_whisker", "lower_notch", "upper_notch"]
    expected = in_r("with(boxplot.stats(x, 2), c(stats, conf, sort(out)))", x=x)
    assert [got[mark] for mark in marks] + got["points"]["value"] == pytest.approx(expected)


def test_thinned_outliers_keep_the_extremes_and_their_rows():
    x = np.random.default_rng(2).standard_cauchy(50_000)
    got = series("boxplot", x, max_points=100)
    value, row = got["points"]["value"], np.array(got["points"]["row"])
    assert got["outliers"] == np.sum((x < got["lower_fence"]) | (x > got["upper_fence"]))
    assert (len(value), value[:10], value[-1]) == (100, np.sort(x)[:10].tolist(), x.max())
    assert value == x[row - 1].tolist()


def test_a_log_scale_returns_observations_exactly():
    got = series("boxplot", [3, 10, 100, 1000, 7000], scale="log")
    assert (got["lower_whisker"], got["median"], got["upper_whisker"]) == (3, 100, 7000)
    assert (got["upper_fence"], got["outliers"]) == (pytest.approx(1e6), 0)


@pytest.mark.parametrize("statistic", ["describe", "boxplot"])
def test_a_decimal_on_a_fence_is_no_outlier(statistic):
    assert series(statistic, [0.1, 0.2, 0.3, 0.3, 0.45])["outliers"] == 0
    assert series(statistic, [0.1, 0.2, 0.3, 0.3, 0.450000001])["outliers"] == 1


@pytest.mark.parametrize("seed", range(20))
def test_doublings_on_a_log_scale_have_the_box_of_their_exponents(seed):
    exponents = np.random.default_rng(seed).normal(4, 1.2, 41).round()
    got, exact = series("boxplot", 2**exponents, scale="log"), series("boxplot", exponents)
    assert got["outliers"] == exact["outliers"]
    for mark in "lower_whisker", "upper_whisker":
        assert got[mark] == 2 ** exact[mark]
    assert got["lower_fence"] <= got["lower_whisker"] <= got["upper_whisker"] <= got["upper_fence"]


def test_a_large_offset_does_not_widen_the_fences():
    assert series("boxplot", 1.7e15 + np.array([0, 0, 1, 2, 6]))["outliers"] == 1


@pytest.mark.parametrize("weighting", [{}, {"counts": "k"}, {"weights": "k"}])
def test_thinned_outliers_have_the_true_tails_by_their_weights(weighting):
    x, k = np.random.default_rng(2).standard_t(2, 50_000), np.arange(50_000) % 3 + 1
    got = series("boxplot", {"x": x, "k": k}, x="x", max_points=200, **weighting)
    value, weight = np.array(got["points"]["value"]), np.array(got["points"]["weight"])
    mass = k * got["n"] / k.sum() if weighting else np.ones(len(x))
    assert weight.sum() == pytest.approx(got["outliers"])
    assert weight[value < 0].sum() == pytest.approx(mass[x < got["lower_fence"]].sum())
    assert weight[value > 10].sum() == pytest.approx(mass[x > 10].sum(), rel=0.06)


@pytest.mark.parametrize("statistic", ["boxplot", "violin"])
def test_a_log_axis_changes_no_quantile(statistic):
    x = [12.5, 15, 22.4, 30, 90, 140.8, 300, 810]
    linear, log = (series(statistic, x, scale=scale) for scale in ("linear", "log"))
    assert log["median"] == 60
    for mark in "q1", "q3", "lower_notch", "upper_notch":
        assert log[mark] == linear[mark]
    assert log["upper_fence"] == pytest.approx(log["q3"] * (log["q3"] / log["q1"]) ** 1.5)


def test_notches_are_the_medians_interval_and_null_below_six_values():
    got = series("boxplot", np.arange(1, 101))
    assert (got["lower_notch"], got["upper_notch"]) == (40, 61)  # From tables of the sign test.
    assert series("boxplot", [1, 2, 3, 4, 5])["lower_notch"] is None
