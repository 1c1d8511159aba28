import json
import math
from fractions import Fraction
from functools import cache

import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st

from tests.references import in_r, parts_in_r, reference_file
from tests.service import ask, series, warning_codes


def column(fit, field):
    return [row[field] for row in fit["coefficients"]]


def classical(data, **options):
    return series("regression", data, covariance="classical", **options)


def figures(test):
    return [test["statistic"], test["p_value"]]


def houses(n=80, seed=0):
    rng = np.random.default_rng(seed)
    x, z, g = rng.uniform(1, 9, n), rng.normal(size=n), rng.choice(list("bca"), n)
    y = 3 + 2 * x - z + (g == "b") + rng.normal(size=n) * (1 + x / 9)
    return {
        "x": x,
        "z": z,
        "g": g.tolist(),
        "y": y,
        "w": rng.uniform(0.5, 3, n),
        "k": rng.integers(1, 4, n),
        "c": rng.integers(0, 12, n),
    }


def drawn_in_r(n, expression):
    """Columns x, z and y, with R's answer for them. R is slow to read so many numbers."""
    draw = f"set.seed(1); x <- runif({n}); z <- rnorm({n}); y <- x - z + rnorm({n}) * (1 + x)"
    *columns, answer = np.split(in_r(f"{draw}; list(x, z, y, {{{expression}}})"), [n, 2 * n, 3 * n])
    return dict(zip("xzy", columns, strict=True)), answer


MODELS = [
    ("y ~ x", {}),
    ("y ~ x + z + g", {"x": ["x", "z", "g"]}),
    ("y ~ x + I(x^2) + I(x^3)", {"degree": 3}),
    ("y ~ z + factor(c)", {"x": ["z", "c"], "categorical": "c"}),
    ("y ~ x * g + z * x", {"x": ["x", "g", "z", "x:g", "x:z"]}),
    ("y ~ x * z * g", {"x": "x:z:g"}),
    ("y ~ poly(x, 2, raw = TRUE) * g", {"x": "x:g", "degree": 2}),
    ("y ~ 0 + x * g", {"x": "x:g", "intercept": False}),
    ("y ~ z + relevel(factor(g), 'c') * relevel(factor(k), '2')", {
        "x": ["z", "g:k"], "categorical": "k", "reference": {"g": "c", "k": 2}
    }),
    ("y ~ 0 + x + z", {"x": ["x", "z"], "intercept": False}),
    ("y ~ 0 + x + g", {"x": ["x", "g"], "intercept": False}),
    ("log(y) ~ sqrt(x) + factor(k)", {
        "x": ["x", "k"], "categorical": "k", "transform": "sqrt", "y_transform": "log"
    }),
]  # fmt: skip


@cache
def models_in_r():
    formulas = ", ".join(formula for formula, _ in MODELS)
    return parts_in_r(
        f"""lapply(c({formulas}), function(formula) {{
        m <- lm(formula); s <- summary(m); r <- lmtest::resettest(m)
        list(coef(s), confint(m, level = 0.9), s$r.squared, s$adj.r.squared, s$sigma, deviance(m),
             AIC(m), s$fstatistic[1], fitted(m), resid(m), rstandard(m), hatvalues(m),
             cooks.distance(m), qqnorm(resid(m), plot.it = FALSE)$x, r$statistic, r$p.value,
             shapiro.test(resid(m))[1:2], lmtest::dwtest(m)$statistic) }})""",
        **houses(),
    )


@pytest.mark.parametrize("index", range(len(MODELS)), ids=[formula for formula, _ in MODELS])
def test_agrees_with_r(index):
    fit, expected = classical(houses(), level=0.9, **MODELS[index][1]), models_in_r()[index]
    table = "estimate", "std_error", "t", "p_value", "lower", "upper"
    rows = "fitted", "residual", "standardized", "leverage", "cooks_distance", "theoretical"
    got = np.hstack([
        *(column(fit, field) for field in table),
        *(fit[name] for name in ("r_squared", "adjusted_r_squared", "residual_std", "rss", "aic")),
        fit["f"]["statistic"],
        *(fit["residuals"][field] for field in rows),
        *figures(fit["checks"]["linearity"]),
        *figures(fit["checks"]["normality"]),
        fit["checks"]["independence"]["statistic"],
    ])  # fmt: skip
    assert got == pytest.approx(expected, rel=1e-7, abs=1e-300)


@pytest.mark.parametrize(("n", "tolerance"), [(15, 0.02), (40, 0.004), (99, 0.001)])
def test_the_durbin_watson_p_value_is_close_to_the_exact_one(n, tolerance):
    data = houses(n)
    checks = classical(data, x=["x", "z"])["checks"]
    *spread, exact = in_r(
        """m <- lm(y ~ x + z); b <- lmtest::bptest(m)
        c(b$statistic, b$p.value, lmtest::dwtest(m, alternative = "two.sided")$p.value)""",
        **data,
    )
    assert figures(checks["homoscedasticity"]) == pytest.approx(spread)
    assert checks["independence"]["p_value"] == pytest.approx(exact, abs=tolerance)


def test_many_blocks_of_rows_give_the_answers_of_one():
    data, expected = drawn_in_r(
        40_001,
        """m <- lm(y ~ x + z); d <- lmtest::dwtest(m, alternative = "two.sided")
        c(coef(summary(m))[, 1:2], lmtest::resettest(m)[1], nortest::ad.test(resid(m))[1],
          lmtest::bptest(m)[1], d$statistic, d$p.value)""",
    )
    fit = classical(data, x=["x", "z"])
    statistics = [each["statistic"] for each in fit["checks"].values()]
    # Anderson–Darling is summed by quadrature on so many rows.
    assert statistics.pop(1) == pytest.approx(expected[7], rel=1e-5)
    assert column(fit, "estimate") + column(fit, "std_error") + statistics == pytest.approx(
        np.delete(expected, [7, -1]), rel=1e-8
    )
    assert fit["checks"]["independence"]["p_value"] == pytest.approx(expected[-1], abs=2e-5)


@pytest.mark.parametrize(
    ("options", "weights", "errors", "df"),
    [
        ({"covariance": "hc3"}, "NULL", "vcovHC(m, 'HC3')", 75),
        ({"weights": "w"}, "w", "vcovHC(m, 'HC3')", None),
        ({"cluster": "c"}, "NULL", "vcovCL(m, c, 'HC1')", 11),
    ],
)
def test_robust_errors_agree_with_sandwich(options, weights, errors, df):
    data = houses()
    fit = series("regression", data, x=["x", "z", "g"], small_sample=False, **options)
    expected = in_r(
        f"""m <- lm(y ~ x + z + g, weights = {weights}); v <- sandwich::{errors}; b <- coef(m)[-1]
        list(coef(m), sqrt(diag(v)), b %*% solve(v[-1, -1], b) / 4, summary(m)$r.squared)""",
        **data,
    )
    got = column(fit, "estimate") + column(fit, "std_error")
    assert [*got, fit["f"]["statistic"], fit["r_squared"]] == pytest.approx(expected, rel=1e-9)
    assert fit["df"] == pytest.approx(df or data["w"].sum() ** 2 / (data["w"] ** 2).sum() - 5)


def test_bands_and_predictions_agree_with_statsmodels():
    data = houses()
    fit = classical(data, degree=2, predict=[12, -1, 5])
    model = sm.OLS(data["y"], np.vander(data["x"], 3)).fit()
    assert fit["predictions"]["x"] == [12, -1, 5]
    assert fit["points"]["x"][::511] == [data["x"].min(), data["x"].max()]
    for points in fit["points"], fit["predictions"]:
        x, *curves = points.values()
        expected = model.get_prediction(np.vander(x, 3)).summary_frame().drop(columns="mean_se")
        assert np.transpose(curves) == pytest.approx(expected.to_numpy(), rel=1e-9)


@pytest.mark.parametrize(
    "name",
    ["Norris", "Pontius", "NoInt1", "NoInt2", "Filip", "Longley"]
    + [f"Wampler{i}" for i in range(1, 6)],
)
def test_nist_sets_have_11_digits_in_estimates_and_10_in_errors(name):
    certified = json.loads(reference_file("nist/certified.json"))["regression"][name]
    x = [f"x{i}" for i in range(1, 7)] if name == "Longley" else "x"
    options = {"degree": certified.get("degree", 1), "intercept": certified["intercept"]}
    fit = classical(reference_file(f"nist/{name}.csv"), x=x, **options)
    for field, key, tolerance in (
        ("estimate", "estimates", 1e-11),
        ("std_error", "std_errors", 1e-10),
    ):
        expected = [float(value) for value in certified[key]]
        assert column(fit, field) == pytest.approx(expected, rel=tolerance, abs=0)
    assert fit["residual_std"] == pytest.approx(float(certified["residual_sd"]), rel=1e-10, abs=0)
    assert fit["r_squared"] == pytest.approx(float(certified["r_squared"]), rel=1e-10)


@given(
    st.lists(st.tuples(st.integers(-9, 9), st.integers(-99, 99)), min_size=3, max_size=20).filter(
        lambda rows: len({x for x, _ in rows}) > 1
    ),
    st.sampled_from([0, 1_700_000_000, 10**14]),
)
def test_the_slope_is_that_of_exact_arithmetic_at_any_offset(rows, offset):
    x, y = zip(*rows, strict=True)
    mean = Fraction(sum(x), len(x))
    slope = sum((a - mean) * b for a, b in rows) / sum((a - mean) ** 2 for a in x)
    fit = series("regression", {"x": [a + offset for a in x], "y": y})
    assert column(fit, "estimate")[1] == pytest.approx(float(slope), rel=1e-12, abs=1e-12)


def test_timestamps_keep_their_slope():
    i = np.arange(10)
    fit = series("regression", {"x": 1.7e9 + i, "y": 2 * i + 1 + 0.1 * (-1.0) ** i})
    assert column(fit, "estimate")[1] == pytest.approx(1.993939, abs=1e-6)


def test_income_on_education():
    fit = classical(reference_file("classic/income.csv"), x="Education", y="Income")
    got = [*column(fit, "estimate"), *column(fit, "std_error"), fit["r_squared"], fit["mse"]]
    assert got == pytest.approx([-41.91661, 6.387161, 9.76895, 0.581172, 0.811807, 132.7502], 1e-6)


def test_the_diagnostics_tell_anscombes_sets_apart():
    answer = ask("regression", reference_file("classic/anscombe.csv"), by="dataset")
    for fit in answer["series"]:
        assert column(fit, "estimate") == pytest.approx([3, 0.5], abs=0.003)
    curved = [fit["checks"]["linearity"]["p_value"] for fit in answer["series"][:3]]
    assert [p < 0.001 for p in curved] == [False, True, False]
    flagged = {(each["series"], each["code"]) for each in answer["warnings"]}
    assert flagged == {
        (1, "row_order"),
        (2, "outlier"),
        (2, "skewed"),
        (3, "leverage_one"),
        (3, "check_undefined"),
    }
    rows = answer["series"][3]["residuals"]
    alone = rows["x"].index(19)
    assert [rows[name][alone] for name in ("leverage", "standardized", "cooks_distance")] == [
        1, None, None
    ]  # fmt: skip


@pytest.mark.parametrize("copy", [lambda x: 2 * x, lambda x: 0.1 * x + 1e9, lambda x: 0 * x + 0.7])
def test_an_aliased_term_is_named_and_changes_nothing(copy):
    data = houses()
    answer = ask("regression", data | {"twin": copy(data["x"])}, x=["x", "twin", "z"])
    (fit,), plain = answer["series"], series("regression", data, x=["x", "z"])
    assert set(fit["coefficients"].pop(2).values()) == {"twin", None}
    for field in "estimate", "std_error":
        assert column(fit, field) == pytest.approx(column(plain, field))
    assert any("'twin'" in each["message"] for each in answer["warnings"])


def test_the_square_of_an_aliased_term_may_stay():
    data = houses()
    x, z = data["x"], data["z"]
    fit = classical(data | {"s": x + z}, x=["x", "z", "s"], degree=2)
    model = sm.OLS(data["y"], np.transpose([x**0, x, x**2, z, z**2, (x + z) ** 2])).fit()
    assert fit["coefficients"].pop(5)["estimate"] is None
    assert column(fit, "estimate") + column(fit, "std_error") == pytest.approx(
        [*model.params, *model.bse]
    )


def test_a_prediction_that_hangs_on_an_aliased_term_is_null():
    data = houses()
    new = {"x": [1, 1], "twin": [2, 3]}
    fit = series("regression", data | {"twin": 2 * data["x"]}, x=["x", "twin"], predict=new)
    assert fit["predictions"]["fitted"] == [pytest.approx(sum(column(fit, "estimate")[:2])), None]


@pytest.mark.parametrize(
    ("x", "y", "code", "estimates"),
    [([1, 2, 3, 4], [0.7] * 4, "constant", [0.7, 0]), ([1, 2], [3, 5], "too_few", [1, 2])],
)
def test_with_nothing_to_test_there_are_estimates_and_a_reason(x, y, code, estimates):
    fit = series("regression", {"x": x, "y": y})
    assert (fit["reason"]["code"], fit["r_squared"]) == (code, None)
    assert column(fit, "estimate") == pytest.approx(estimates)
    assert column(fit, "p_value") == [None, None]


def test_rounding_error_is_not_tested_as_if_it_were_noise():
    x = np.arange(50) / 10
    answer = ask("regression", {"x": x, "y": 0.3 * x + 1e6})
    assert (answer["series"][0]["rss"], column(answer["series"][0], "t")) == (0, [None, None])
    assert warning_codes(answer) == {"perfect_fit"}


def test_hc3_is_null_only_for_what_a_lone_row_decides():
    data = {"x": list("aaabbbc"), "y": [1, 2, 4, 3, 5, 9, 7]}
    errors = column(series("regression", data, covariance="hc3"), "std_error")
    assert errors == [pytest.approx(math.sqrt(7 / 6)), pytest.approx(math.sqrt(35 / 6)), None]


def test_a_robust_error_that_is_only_rounding_is_null():
    data = {"x": list("a" * 30 + "b" * 31), "y": [0.1] * 30 + [0.3, 1.7] * 15 + [0.9]}
    assert column(series("regression", data, covariance="hc3"), "p_value")[0] is None
    clustered = series("regression", data, cluster="x")
    assert (column(clustered, "p_value"), clustered["f"]["p_value"]) == ([None, None], None)


def test_thinning_keeps_outliers_and_influential_rows_and_the_look_of_the_cloud():
    rng = np.random.default_rng(1)
    x = np.tile([0.0, 1, 2, 3], 12_500)
    y = x + rng.normal(size=len(x))
    y[[100, 200]] += [30, -30]
    x[300], y[300] = 200, 202
    rows = series("regression", {"x": x, "y": y})["residuals"]
    assert {101, 201, 301} <= set(rows["row"])
    assert 1900 < len(rows["row"]) <= 2000
    assert rows["observed"] == y[np.array(rows["row"]) - 1].tolist()
    assert np.bincount(np.int64(rows["x"]))[:4] == pytest.approx(500, rel=0.15)
    assert np.quantile(rows["residual"], [0.25, 0.75]) == pytest.approx([-0.67, 0.67], abs=0.12)
    assert np.median(np.abs(np.subtract(rows["residual"], rows["theoretical"]))) < 0.02
