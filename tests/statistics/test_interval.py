import numpy as np
import pytest
from scipy import stats

from tests.references import in_r, z
from tests.service import ask, series, warning_codes


@pytest.mark.parametrize("level", [0.5, 0.95, 0.999999])
@pytest.mark.parametrize("n", [21, 22, 100, 5001])
def test_both_intervals_agree_with_scipy(n, level):
    x = np.exp(z(n))
    got = series("interval", x[::-1].copy(), level=level, method="t")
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


@pytest.mark.parametrize(("events", "n"), [(0, 50), (7, 20), (50, 50)])
def test_a_column_of_booleans_gets_wilsons_interval(events, n):
    got = series("interval", [True] * events + [False] * (n - events))
    expected = stats.binomtest(events, n).proportion_ci(method="wilson")
    assert ([got["mean_lower"], got["mean_upper"]], got["method"]) == (
        pytest.approx(expected),
        "wilson",
    )


def test_one_event_gets_a_lower_limit_that_misses_8_percent_of_the_time():
    got = series("interval", [1] + [0] * 19)
    assert stats.binom.sf(0, 20, got["mean_lower"]) == pytest.approx(0.08)
    assert got["mean_upper"] == pytest.approx(0.2361, abs=1e-4)


def test_a_group_of_zeros_is_a_proportion_only_if_its_column_is_one():
    def upper_of_zeros(others):
        data = {"x": [0, 0, 0, *others], "g": list("aaabb")}
        return ask("interval", data, by="g")["series"][0]["mean_upper"]

    assert upper_of_zeros([0, 1]) == pytest.approx(1 - 0.08 ** (1 / 3))
    assert upper_of_zeros([0, 30]) is None


def test_symmetric_data_gets_students_interval():
    default, textbook = series("interval", z(40)), series("interval", z(40), method="t")
    assert default["points"]["upper"] == pytest.approx(textbook["points"]["upper"])
    assert (default["method"], textbook["method"]) == ("hall", "t")


def test_the_far_limit_solves_halls_equation_on_either_side():
    x = np.exp(z(200) / 2)
    got, mirrored = series("interval", x), series("interval", -x)
    t, a = (x.mean() - got["mean_upper"]) / stats.sem(x), stats.skew(x) / 200**0.5 / 3 * 1.215
    assert t + a * t**2 + a**2 * t**3 / 3 + a / 2 == pytest.approx(stats.t.ppf(0.025, 199))
    assert mirrored["mean_lower"] == pytest.approx(-got["mean_upper"])


def test_revenue_has_no_limit_below_zero():
    assert series("interval", [0] * 198 + [20, 300])["mean_lower"] == 0


def test_only_a_very_heavy_tail_gets_a_warning():
    assert warning_codes(ask("interval", np.exp(2 * z(30)))) == {"heavy_tail"}
    assert warning_codes(ask("interval", np.exp(z(30)))) == set()


def test_students_interval_under_weights_is_that_of_a_survey_mean():
    data = {"x": z(60) ** 3, "w": 1 + z(60) ** 2}
    got = series("interval", data, weights="w", method="t")
    design = "svydesign(~1, weights = ~w, data = data.frame(x, w))"
    expected = in_r(f"library(survey); confint(svymean(~x, {design}), df = 59)", **data)
    assert [got["mean_lower"], got["mean_upper"]] == pytest.approx(expected)


def test_quantiles_keep_their_order_and_may_have_an_open_end():
    answer = ask("interval", np.arange(1.0, 101), probs=[0.99, 0.25])
    assert answer["series"][0]["quantiles"] == {
        "p": [0.99, 0.25],
        "estimate": [pytest.approx(99.01), 25.75],
        "lower": [97, 17],
        "upper": [None, 35],
    }
    assert "n of 368" in answer["warnings"][0]["message"]


@pytest.mark.parametrize("level", [0.01, 0.5, 0.9, 0.999])
@pytest.mark.parametrize("kind", ["counts", "weights"])
def test_the_hdi_is_the_narrowest_stretch_that_holds_enough(kind, level):
    rng = np.random.default_rng(3)
    x, w = np.sort(rng.lognormal(size=40)), rng.integers(1, 6, 40)
    stretches = [
        (x[j] - x[i], x[i], x[j])
        for i in range(40)
        for j in range(i, 40)
        if w[i : j + 1].sum() >= level * w.sum() - 1e-9
    ]
    expected = dict(zip(("lower", "upper"), min(stretches)[1:], strict=True))
    assert series("interval", {"x": x, "w": w}, level=level, **{kind: "w"})["hdi"] == expected
    assert series("interval", x.repeat(w), level=level)["hdi"] == expected
