import numpy as np
import pytest
from scipy import stats

from tests.references import z
from tests.service import ask, series


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999999])
@pytest.mark.parametrize("n", [21, 22, 100, 5001])
def test_both_intervals_agree_with_scipy(n, level):
    x = np.exp(z(n))
    got = series("interval", x[::-1].copy(), level=level)
    of_mean = stats.ttest_1samp(x, 0).confidence_interval(level)
    of_median = stats.quantile_test(x).confidence_interval(level)
    assert [got["mean_lower"], got["mean_upper"]] == pytest.approx(list(of_mean))
    assert [got["median_lower"], got["median_upper"]] == list(of_median)
    k = x.searchsorted(got["median_lower"]) + 1
    assert level <= got["median_coverage"] == pytest.approx(1 - 2 * stats.binom.cdf(k - 1, n, 0.5))


def test_the_points_hold_a_row_for_each_parameter():
    got = series("interval", [1, 2, 3, 4, 5, 21])
    assert got["points"] == {
        "parameter": ["mean", "median"],
        "estimate": [6, 3.5],
        "lower": [got["mean_lower"], 1],
        "upper": [got["mean_upper"], 21],
    }


def test_five_values_are_too_few_for_the_median_at_95_percent():
    answer = ask("interval", [1, 2, 3, 4, 5])
    assert (answer["series"][0]["median"], answer["series"][0]["median_lower"]) == (3, None)
    assert "n of 6" in answer["warnings"][0]["message"]
    assert series("interval", [1, 2, 3, 4, 5], level=0.9375)["median_lower"] == 1


@pytest.mark.parametrize("values", [[7], [0.7] * 30])
def test_values_that_do_not_differ_give_the_mean_no_interval(values):
    answer = ask("interval", values)
    assert (answer["series"][0]["mean"], answer["series"][0]["mean_upper"]) == (values[0], None)
    assert {"mean_lower", "mean_upper"} <= {each["field"] for each in answer["warnings"]}


def test_counts_equal_repeated_rows_and_may_total_billions():
    x, counts = np.arange(30.0), np.arange(30) % 4 + 1
    counted = series("interval", {"x": x, "k": counts}, counts="k")["points"]
    for name, values in series("interval", x.repeat(counts))["points"].items():
        assert counted[name] == pytest.approx(values)
    got = series("interval", {"x": [10, 20], "k": [2e9, 2e9]}, counts="k")
    assert (got["median_lower"], got["median_upper"]) == (10, 20)
    assert got["mean_upper"] - 15 == pytest.approx(1.959964 * 5 / 4e9**0.5)


def test_under_weights_both_intervals_keep_their_level():
    random = np.random.default_rng(0)
    data = {"x": random.normal(size=80_000), "w": random.exponential(size=80_000)}
    answer = ask("interval", data | {"g": np.arange(80_000) % 1000}, weights="w", by="g")
    covered = [
        np.multiply(s["points"]["lower"], s["points"]["upper"]) < 0 for s in answer["series"]
    ]
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.96], abs=0.02)
