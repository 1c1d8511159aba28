from functools import cache

import numpy as np
import pytest

from tests.references import parts_in_r
from tests.service import ask, post, series, warning_codes
from tests.statistics.test_model_identities import assert_alike
from tests.statistics.test_regression import classical, column

MODELS = [
    ("Reaction ~ Days + (1 | Subject)", {}),
    ("Reaction ~ Days + (Days | Subject)", {"random_slopes": "x"}),
    (
        "Reaction ~ Days + arm + wave + (Days + wave | Subject)",
        {"x": ["x", "arm", "wave"], "categorical": "arm", "random_slopes": ["x", "wave"]},
    ),
]


@cache
def from_r():
    """lme4's `sleepstudy`, less some rows and with two more columns, and lmerTest's answers."""
    fits = ", ".join(f"report({formula})" for formula, _ in MODELS)
    parts = parts_in_r(
        f"""d <- lme4::sleepstudy[-c(2:10, 15, 33:38), ]; id <- as.integer(d$Subject)
        d$arm <- factor(id %% 3); d$wave <- sin(7 * seq_along(id))
        d$Reaction <- d$Reaction + 20 * cos(id) * d$wave
        report <- function(formula) {{
            control <- lme4::lmerControl("bobyqa", optCtrl = list(rhoend = 1e-10))
            m <- lmerTest::lmer(formula, d, control = control); v <- lme4::VarCorr(m)$Subject
            r <- lme4::ranef(m)$Subject; rho <- attr(v, "correlation")
            list(coef(summary(m))[, 1:3], attr(v, "stddev"), rho[lower.tri(rho)], sigma(m), AIC(m),
                 anova(m, type = 2)[, 5:6], t(r), sqrt(apply(attr(r, "postVar"), 3, diag)),
                 fitted(m))
        }}
        list(d$Days, d$Reaction, id, id %% 3, d$wave, {fits})"""
    )
    columns, answers = parts[:5], parts[5:]
    names = "x", "y", "id", "arm", "wave"
    return dict(zip(names, (each.copy() for each in columns), strict=True)), answers


@pytest.mark.parametrize("index", range(len(MODELS)))
def test_agrees_with_lmertest(index):
    data, answers = from_r()
    fit = series("regression", data, random="id", **MODELS[index][1])
    random, groups = fit["random_effects"], fit["group_effects"]
    got = np.hstack([
        *(column(fit, field) for field in ("estimate", "std_error", "df")),
        *random["std"].values(), *random["correlation"].values(), fit["residual_std"], fit["aic"],
        *([term[field] for term in fit["terms"]] for field in ("statistic", "p_value")),
        groups["effect"], groups["std_error"], fit["residuals"]["fitted"],
    ])  # fmt: skip
    assert got == pytest.approx(answers[index], rel=1e-4, abs=1e-5)


def panel(groups=8, size=5, between=1.0, seed=0):
    rng = np.random.default_rng(seed)
    labels, x = np.arange(groups).repeat(size), rng.normal(size=groups * size)
    effects = between * rng.normal(size=(2, groups))[:, labels]
    return {"x": x, "y": effects[0] + (1 + effects[1]) * x + rng.normal(size=len(x)), "id": labels}


@pytest.mark.parametrize("between", [1, 1e3, 1e7])
def test_a_balanced_design_gives_the_analysis_of_variance(between):
    data = panel()
    data["y"] += between * np.sin(data["id"] * 2)
    data["x"] = data["id"] % 2
    fit = series("regression", data, random="id")
    table = data["y"].reshape(8, 5)
    means = classical({"x": np.arange(8) % 2, "y": table.mean(axis=1)})
    within = table.var(axis=1, ddof=1).mean()
    variance = means["residual_std"] ** 2 - within / 5
    assert fit["random_effects"]["std"] == {"intercept": pytest.approx(variance**0.5, rel=1e-5)}
    assert fit["random_effects"]["icc"] == pytest.approx(variance / (variance + within), rel=1e-5)
    assert column(fit, "p_value") == pytest.approx(column(means, "p_value"), rel=1e-4)


def test_groups_that_do_not_differ_give_a_singular_fit_that_is_least_squares():
    data = {"x": np.tile([1, 2, 3, 5], 6), "y": np.tile([1, 3, 2, 7], 6), "id": np.arange(24) // 4}
    answer = ask("regression", data, random="id")
    (fit,) = answer["series"]
    assert (fit["random_effects"]["singular"], warning_codes(answer)) == (True, {"singular"})
    assert (fit["random_effects"]["std"], fit["random_effects"]["icc"]) == ({"intercept": 0}, 0)
    assert column(fit, "p_value") == pytest.approx(column(classical(data), "p_value"))


def test_with_no_predictor_each_group_has_its_shrunken_mean():
    data = {name: panel()[name] for name in ("y", "id")}
    answer = ask("regression", data, random="id")
    (fit,), table = answer["series"], data["y"].reshape(8, 5)
    kept = 1 - table.var(axis=1, ddof=1).mean() / 5 / table.mean(axis=1).var(ddof=1)
    assert (column(fit, "estimate"), answer["warnings"]) == ([pytest.approx(table.mean())], [])
    assert fit["group_effects"]["effect"] == pytest.approx(kept * (table.mean(1) - table.mean()))
    for format in "csv", "vega-lite":
        assert post("regression", data, random="id", format=format).is_success


def test_counts_equal_repeated_rows():
    data, options = panel(), {"random": "id", "random_slopes": "x"}
    counts = np.arange(40) % 3 + 1
    repeated = {name: values.repeat(counts) for name, values in data.items()}
    counted = series("regression", data | {"k": counts}, counts="k", **options)
    assert_alike(counted, series("regression", repeated, **options))


def test_the_units_and_origin_of_a_predictor_change_only_the_units_of_its_slope():
    data, options = panel(), {"random": "id", "random_slopes": "x"}
    plain = series("regression", data, **options)
    moved = series("regression", data | {"x": 1.7e12 + 1e6 * data["x"]}, **options)
    assert column(moved, "p_value")[1] == pytest.approx(column(plain, "p_value")[1], rel=1e-6)
    stds = [each["random_effects"]["std"]["x"] for each in (plain, moved)]
    assert stds[0] == pytest.approx(1e6 * stds[1], rel=1e-6)


@pytest.mark.parametrize(
    ("change", "code"),
    [
        ({"id": np.zeros(40)}, "too_few"),
        ({"id": np.arange(40)}, "too_few"),
        ({"y": np.arange(40) // 5 * 0.7}, "perfect_fit"),
    ],
)
def test_what_cannot_be_fitted_has_a_reason(change, code):
    assert series("regression", panel() | change, random="id")["reason"]["code"] == code


def test_past_the_budget_the_groups_that_differ_most_are_given():
    data = panel(30)
    every = series("regression", data, random="id")["group_effects"]
    answer = ask("regression", data, random="id", max_points=10)
    largest = np.sort(np.argsort(np.abs(every["effect"]))[-10:])
    assert answer["series"][0]["group_effects"]["level"] == list(map(str, largest))
    assert "truncated" in warning_codes(answer)


def test_a_slope_that_varies_but_is_not_random_gets_advice_that_works():
    data = panel(20, 10)
    (warning,) = ask("regression", data, random="id")["warnings"]
    assert (warning["code"], "random_slopes" in warning["message"]) == ("errors_understated", True)
    assert not ask("regression", data, random="id", random_slopes="x")["warnings"]
