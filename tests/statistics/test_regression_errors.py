"""The default errors, bands and checks, on data that breaks the textbook's assumptions."""

from fractions import Fraction

import numpy as np
import pytest
from scipy import stats

from tests.references import parts_in_r, reference_file, z
from tests.service import ask, series, warning_codes
from tests.statistics.test_regression import classical, column, houses


def slope(data, **options):
    return series("regression", data, **options)["coefficients"][1]


def shuffled(values, seed=0):
    return np.random.default_rng(seed).permutation(values)


def test_a_small_noisy_group_gets_welchs_answer_with_hc3s_error():
    a, b = shuffled(z(180)), shuffled(3 * z(20) + 1)
    data = {"x": ["a"] * 180 + ["b"] * 20, "y": np.append(a, b)}
    fit = series("regression", data)
    row = fit["coefficients"][1]
    assert fit["covariance"] == "hc3"
    assert row["std_error"] == pytest.approx(np.sqrt(a.var(ddof=1) / 179 + b.var(ddof=1) / 19))
    assert row["p_value"] == pytest.approx(stats.ttest_ind(a, b, equal_var=False).pvalue, rel=0.1)
    assert [fit["terms"][0]["p_value"], fit["f"]["p_value"]] == pytest.approx([row["p_value"]] * 2)
    widths = np.subtract(fit["points"]["predict_upper"], fit["points"]["predict_lower"])
    assert widths == pytest.approx([2 * 1.96, 6 * 2.15], rel=0.05)


@pytest.mark.parametrize("options", [{}, {"covariance": "hc3"}, {"family": "binomial"}])
@pytest.mark.parametrize("table", [(0, 30, 12, 288), (30, 0, 288, 12), (0, 5, 100, 200)])
def test_a_group_with_no_events_is_not_taken_to_have_no_variance(options, table):
    data = {"x": list("aabb"), "y": [1, 0, 1, 0], "k": table}
    assert stats.fisher_exact(np.reshape(table, (2, 2))).pvalue > 0.15
    assert slope(data, counts="k", **options)["p_value"] > 0.1


def test_a_line_through_zeros_and_ones_points_to_the_binomial_family():
    data = {"x": list("aabb"), "y": [1, 0, 1, 0], "k": [500, 9500, 580, 9420]}
    answer = ask("regression", data, counts="k")
    assert any("family=binomial" in each["message"] for each in answer["warnings"])
    (fit,) = answer["series"]
    assert column(fit, "p_value")[1] == pytest.approx(0.0123, abs=2e-4)
    assert fit["checks"]["independence"]["p_value"] is None


def test_cr2_and_its_degrees_of_freedom_agree_with_clubsandwich():
    data = houses(200, seed=3)
    data["t"] = (data["c"] < 2) * 1
    data["u"] = np.sin(data["c"])
    data["y"] = shuffled(200) + 10 * z(12)[data["c"]]  # Skew would lower the df.
    cases = [
        ("y ~ t", {"x": "t"}),
        ("y ~ x + u + g", {"x": ["x", "u", "g"]}),
        ("y ~ x + factor(c)", {"x": ["x", "c"], "categorical": "c"}),
    ]
    tables = (
        f"clubSandwich::coef_test(lm({formula}), 'CR2', cluster = c)[2, c('SE', 'df_Satt')]"
        for formula, _ in cases
    )
    expected = parts_in_r(f"list({', '.join(tables)})", **data)
    for (_, options), (error, df) in zip(cases, expected, strict=True):
        row = slope(data, cluster="c", **options)
        assert row["std_error"] == pytest.approx(error, rel=1e-9)
        assert row["df"] == pytest.approx(df, rel=1e-9)


def test_an_effect_that_rests_on_one_cluster_has_no_error():
    data = houses(200)
    answer = ask("regression", data | {"t": (data["c"] == 0) * 1}, x=["t", "z"], cluster="c")
    assert column(answer["series"][0], "p_value")[1] is None
    assert "one_cluster" in warning_codes(answer)


def test_many_small_clusters_get_nearly_the_errors_of_cr1():
    rng = np.random.default_rng(0)
    c = rng.integers(0, 9000, 40_000)
    data = {"x": rng.normal(size=9000)[c], "y": rng.normal(size=9000)[c], "c": c}
    plain, adjusted = slope(data, cluster="c", small_sample=False), slope(data, cluster="c")
    assert adjusted["std_error"] == pytest.approx(plain["std_error"], rel=2e-3)
    assert 1000 < adjusted["df"] < plain["df"]


@pytest.mark.parametrize("seed", range(3))
def test_a_random_walk_has_the_error_of_a_walk_in_any_order_of_rows(seed):
    x, y = np.arange(400.0), np.random.default_rng(seed).normal(size=400).cumsum()
    answer = ask("regression", {"x": x, "y": y})
    (fit,) = answer["series"]
    assert (fit["covariance"], fit["checks"]["linearity"]["p_value"]) == ("serial", None)
    assert "serial_dependence" in warning_codes(answer)
    assert column(fit, "std_error")[1] == pytest.approx(np.sqrt(6 / 5 / 400), rel=0.5)
    order = shuffled(400)
    assert slope({"x": x[order], "y": y[order]}) == pytest.approx(fit["coefficients"][1])
    assert series("regression", {"x": x, "y": y}, covariance="hc3")["covariance"] == "hc3"
    assert slope({"x": x, "y": y + x / 2})["p_value"] < 0.01


def test_rows_that_come_in_groups_are_a_time_series_only_if_the_caller_says_so():
    data = {"x": list("a" * 30 + "b" * 30), "y": np.arange(60) // 10 % 3 * 2 + shuffled(z(60))}
    answer = ask("regression", data)
    assert answer["series"][0]["covariance"] == "hc3"
    assert "row_order" in warning_codes(answer)
    assert slope(data, covariance="serial")["std_error"] > 2 * slope(data)["std_error"]


def test_one_random_walk_on_another_is_a_time_series():
    x, y = np.random.default_rng(0).normal(size=(2, 200)).cumsum(axis=1)
    assert series("regression", {"x": x, "y": y})["covariance"] == "serial"


def test_a_slow_drift_under_noise_is_noticed():
    steps, noise = np.random.default_rng(0).normal(size=(2, 3000))
    fit = series("regression", {"x": np.arange(3000), "y": steps.cumsum() / 50 + noise})
    assert fit["covariance"] == "serial"


def test_among_groups_of_one_size_and_variance_the_joint_test_is_the_classical_one():
    data = {"x": list("abcdefghij") * 3, "y": np.arange(30) // 10 + np.tile(z(10), 3)}
    data = {name: np.array(values)[shuffled(30)].tolist() for name, values in data.items()}
    robust, textbook = series("regression", data)["f"], classical(data)["f"]
    assert robust["method"] == "anova_type_f"
    assert robust["statistic"] == pytest.approx(textbook["statistic"])
    assert robust["p_value"] == pytest.approx(textbook["p_value"], rel=0.5)


def test_rows_sorted_by_y_and_a_curved_trend_are_not_taken_for_a_time_series():
    data = houses(300)
    order = np.lexsort([data["y"], data["k"]])
    by_y = series("regression", {name: data[name][order] for name in "xyk"}, x="k")
    assert (by_y["covariance"], by_y["checks"]["independence"]["p_value"]) == ("hc3", None)
    x = np.arange(100.0)
    curved = series("regression", {"x": x, "y": (x / 20) ** 2 + shuffled(z(100), 2)})
    assert curved["covariance"] == "hc3"
    assert curved["checks"]["linearity"]["p_value"] < 1e-4


def test_the_prediction_band_follows_skewed_errors():
    x, errors = np.linspace(0, 1, 4000) ** 2, shuffled(np.exp(z(4000)))
    fit = series("regression", {"x": shuffled(x, 1), "y": errors}, predict=[0.3])["predictions"]
    limits = fit["predict_lower"] + fit["predict_upper"]
    assert limits == pytest.approx(np.exp([-1.96, 1.96]), rel=0.05, abs=0.08)


def test_rounding_alone_does_not_fail_the_check_of_normality():
    data = {"x": ["a", "b"] * 500, "y": np.rint(170 + 3 * shuffled(z(1000)))}
    assert classical(data)["checks"]["normality"]["p_value"] < 0.001
    assert series("regression", data)["checks"]["normality"]["p_value"] > 0.05


def test_a_cubic_on_epoch_milliseconds_has_a_centred_form_that_gives_the_curve_back():
    t = 1.7e12 + np.arange(200) * 1000.0
    y = ((t - t[80]) / 5e4) ** 3 + shuffled(z(200)) / 10
    answer = ask("regression", {"x": t, "y": y}, degree=3)
    (fit,) = answer["series"]
    assert "ill_conditioned" in warning_codes(answer)
    assert [row["term"] for row in fit["centred"]][::3] == ["intercept", "(x-1700000099500)^3"]
    powers = np.vander(np.subtract(fit["points"]["x"], 1700000099500), 4, increasing=True)
    curve = powers @ [row["estimate"] for row in fit["centred"]]
    assert curve == pytest.approx(fit["points"]["fitted"], abs=1e-12)


@pytest.mark.parametrize("offset", [0, 2000, 1e5, 1e7])
def test_without_a_centred_form_the_coefficients_give_the_curve_back(offset):
    data = houses()
    fit = series("regression", data | {"x": data["x"] + offset}, degree=2)
    x = Fraction(fit["points"]["x"][0])
    value = sum(Fraction(each) * x**power for power, each in enumerate(column(fit, "estimate")))
    assert fit["centred"] or value == pytest.approx(fit["points"]["fitted"][0], abs=1e-6)
    assert offset > 2000 or not fit["centred"]


def test_na_in_a_text_predictor_is_missing():
    content = reference_file("classic/penguins.csv")
    fit = series("regression", content, y="body_mass_g", x=["flipper_length_mm", "sex"])
    assert (fit["n"], column(fit, "estimate")[2]) == (333, pytest.approx(347.9, abs=0.06))


def test_thinned_residuals_have_weights_that_give_the_true_tails():
    x, y = np.random.default_rng(0).normal(size=(2, 200_000))
    rows = series("regression", {"x": x, "y": y})["residuals"]
    weight, is_far = np.array(rows["weight"]), np.abs(rows["standardized"]) > 3
    assert weight.sum() == pytest.approx(200_000)
    assert weight[is_far].sum() / 200_000 == pytest.approx(0.0027, abs=0.0008)


def test_a_short_series_that_may_be_a_walk_is_warned_of():
    walks = np.random.default_rng(0).normal(size=(60, 12)).cumsum(axis=1)
    answers = [ask("regression", {"x": np.arange(12), "y": y}) for y in walks]
    silent = [each for each in answers if "row_order" not in warning_codes(each)]
    assert sum(each["series"][0]["f"]["p_value"] < 0.05 for each in silent) <= 6


def test_the_band_of_a_group_with_one_event_reaches_as_low_as_the_exact_interval_nearly():
    data = {"x": list("a" * 7 + "b" * 3), "y": [0] * 9 + [1]}
    points = series("regression", data, family="binomial")["points"]
    assert 0.0084 < points["lower"][1] < 0.02  # binom.test(1, 3) starts at 0.0084.
