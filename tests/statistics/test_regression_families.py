"""Binomial and Poisson models, interactions and the tests of whole terms."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from scipy.special import expit
from scipy.stats import chi2

from tests.references import parts_in_r
from tests.service import ask, refusal, series, warning_codes
from tests.statistics.test_regression import classical, column, houses

REPORT = """report <- function(m, new) {
    p <- predict(m, new, se.fit = TRUE); back <- family(m)$linkinv
    c(coef(summary(m)), confint.default(m), deviance(m), AIC(m), 1 - deviance(m) / m$null.deviance,
      fitted(m), hatvalues(m), rstandard(m, type = "pearson"), cooks.distance(m),
      back(p$fit + outer(p$se.fit, c(0, -1, 1) * qnorm(0.975))))
}"""


@cache
def from_r():
    """R's `infert` and MASS's `Insurance`, and what R makes of them."""
    names = "case", "spontaneous", "age", "education", "claims", "holders", "district", "group"
    *columns, logistic, auc, poisson, robust, firth = parts_in_r(
        f"""{REPORT}; exact <- glm.control(1e-14, 99); cars <- MASS::Insurance
        cars$Group <- as.integer(cars$Group)
        a <- glm(case ~ spontaneous * age + education, binomial, infert, control = exact)
        b <- glm(Claims ~ District + Group + offset(log(Holders)), poisson, cars, control = exact)
        a <- update(a, start = coef(a)); b <- update(b, start = coef(b))
        split <- glm(spontaneous > 0 ~ I(spontaneous + age / 99) + age, binomial, infert,
                     method = brglm2::brglmFit, epsilon = 1e-11, maxit = 999)
        c(lapply(c(infert[c("case", "spontaneous", "age", "education")],
                   cars[c("Claims", "Holders", "District", "Group")]), as.numeric),
          list(report(a, infert[1:3, ]), pROC::auc(infert$case, round(a$linear, 10), quiet = TRUE),
               report(b, cars[1:3, ]), sqrt(diag(sandwich::vcovHC(b))),
               coef(summary(split))[, 1:2]))"""
    )
    data = dict(zip(names, (each.copy() for each in columns), strict=True))
    return data, logistic, auc, poisson, robust, firth


def reported(fit):
    table = "estimate", "std_error", "t", "p_value", "lower", "upper"
    rows = "fitted", "leverage", "standardized", "cooks_distance"
    return np.hstack([
        *(column(fit, field) for field in table),
        *(fit[name] for name in ("deviance", "aic", "r_squared")),
        *(fit["residuals"][name] for name in rows),
        *(fit["predictions"][name] for name in ("fitted", "lower", "upper")),
    ])  # fmt: skip


def test_a_logistic_fit_agrees_with_r():
    data, expected, auc, *_ = from_r()
    x = ["spontaneous", "age", "education"]
    fit = series(
        "regression",
        data,
        y="case",
        x=[*x, "spontaneous:age"],
        categorical="education",
        family="binomial",
        predict={name: data[name][:3] for name in x},
    )
    assert reported(fit) == pytest.approx(expected, rel=1e-6)
    assert fit["auc"]["estimate"] == pytest.approx(auc[0], rel=1e-12)
    row = fit["coefficients"][1]
    assert row["ratio"] == {name: pytest.approx(np.exp(row[name])) for name in row["ratio"]}


def test_a_poisson_fit_with_exposure_agrees_with_r():
    data, _, _, expected, robust, _ = from_r()
    options = {"y": "claims", "x": ["district", "group"], "categorical": "district"}
    options |= {"family": "poisson", "exposure": "holders"}
    new = {name: data[name][:3] for name in ("district", "group", "holders")}
    assert reported(classical(data, predict=new, **options)) == pytest.approx(expected, rel=1e-6)
    plain = series("regression", data, small_sample=False, **options)
    assert column(plain, "std_error") == pytest.approx(robust, rel=1e-6)


def test_under_separation_the_fit_is_firths():
    data, *_, expected = from_r()
    s, age = data["spontaneous"], data["age"]
    separated = {"y": (s > 0) * 1, "x": s + age / 99, "age": age}
    answer = ask("regression", separated, x=["x", "age"], family="binomial")
    (fit,) = answer["series"]
    assert (fit["method"], warning_codes(answer)) == ("firth", {"separation"})
    assert column(fit, "estimate") + column(fit, "std_error") == pytest.approx(expected, rel=1e-5)


@pytest.mark.parametrize("size", [1, 10**4, 10**9])
def test_firths_penalty_adds_a_half_to_each_cell_of_a_table(size):
    a, b, c, d = cells = 0, 30 * size, 12 * size, 288 * size
    data = {"x": list("aabb"), "y": [1, 0, 1, 0], "k": cells}
    odds = series("regression", data, counts="k", family="binomial")["coefficients"][1]["ratio"]
    assert odds["estimate"] == pytest.approx((c + 0.5) * (b + 0.5) / (d + 0.5) / (a + 0.5), 1e-3)


def test_under_separation_the_interval_and_the_tests_follow_the_penalised_likelihood():
    x = np.arange(1.0, 21)
    y, columns = x > 10, np.array([x**0, x - 10.5])

    def cost(slope):
        """The intercept is 0 at any slope, by symmetry."""
        p = expit(slope * columns[1])
        information = (columns * p * (1 - p)) @ columns.T
        return -np.log(np.where(y, p, 1 - p)).sum() - np.linalg.slogdet(information)[1] / 2

    fit = series("regression", {"x": x, "y": y}, family="binomial")
    row = fit["coefficients"][1]
    least = cost(row["estimate"])
    assert cost(row["lower"]) - least == pytest.approx(chi2.isf(0.05, 1) / 2, rel=1e-6)
    assert 0 < row["lower"] < row["estimate"] < row["upper"]
    assert [row["p_value"], fit["f"]["p_value"]] == pytest.approx(
        [chi2.sf(2 * (cost(0) - least), 1)] * 2, rel=1e-5
    )


def test_a_level_with_no_counts_has_a_finite_rate_and_a_wide_interval():
    data = {"x": list("aaaabbbb"), "y": [2, 0, 1, 3, 0, 0, 0, 0]}
    fit = series("regression", data, family="poisson")
    assert fit["points"]["fitted"] == pytest.approx([6.5 / 4, 0.5 / 4], rel=1e-5)
    assert fit["coefficients"][1]["ratio"]["upper"] > 1


def test_overdispersion_widens_the_errors():
    rng = np.random.default_rng(0)
    data = {"x": rng.normal(size=3000), "y": rng.negative_binomial(2, 0.2, 3000)}
    fit, textbook = series("regression", data, family="poisson"), classical(data, family="poisson")
    assert fit["dispersion"] == pytest.approx(5, rel=0.1)
    assert column(fit, "std_error") == pytest.approx(
        np.sqrt(5) * np.array(column(textbook, "std_error")), rel=0.1
    )


def test_many_rows_with_a_rare_level_agree_with_statsmodels():
    rng = np.random.default_rng(0)
    x, rare = rng.normal(size=130_000), np.arange(130_000) % 4001 == 7
    y = rng.random(len(x)) < 1 / (1 + np.exp(-x))
    fit = series("regression", {"x": x, "r": rare, "y": y}, x=["x", "r"], family="binomial")
    model = sm.Logit(y, np.transpose([x**0, x, rare])).fit(disp=False)
    got = column(fit, "estimate") + column(fit, "std_error")
    assert got == pytest.approx([*model.params, *model.bse], rel=1e-6)


def test_two_labels_are_binomial_unasked_and_either_may_be_positive():
    data = houses()
    data["left"] = np.where(data["y"] > 13 + 9 * data["z"], "stayed", "churned").tolist()
    stayed = series("regression", data, y="left")
    churned = series("regression", data, y="left", positive="churned")
    assert [stayed["family"], stayed["positive"], churned["positive"]] == [
        "binomial",
        "stayed",
        "churned",
    ]
    assert column(churned, "estimate") == pytest.approx(np.negative(column(stayed, "estimate")))
    assert "send cluster" in refusal("regression", data, y="left", random="c")
    coded = series("regression", data | {"y": data["c"] % 2 + 1}, family="binomial")
    assert coded["positive"] == "2"


@pytest.mark.parametrize("reference", "ac")
def test_terms_have_type_two_tests_whatever_the_reference(reference):
    data = houses()
    fit = classical(data, x=["x:g", "z"], reference={"g": reference})
    model = sm.formula.ols("y ~ x * g + z", pd.DataFrame(data)).fit()
    expected = sm.stats.anova_lm(model, typ=2)
    assert [each["term"] for each in fit["terms"]] == ["x", "g", "z", "x:g"]
    for each in fit["terms"]:
        got = [each["df"], each["statistic"], each["p_value"]]
        assert got == pytest.approx(expected.loc[each["term"], ["df", "F", "PR(>F)"]].tolist())
    assert column(fit, "term")[-1] == ("x:g[c]" if reference == "a" else "x:g[b]")


def test_a_name_that_holds_a_colon_is_a_column_before_it_is_an_interaction():
    data = houses()
    content = "a:b,a,b,y\n" + "".join(
        f"{x},{z},{w},{y}\n" for x, z, w, y in zip(*(data[name] for name in "xzwy"), strict=True)
    )
    assert series("regression", content.encode(), x="a:b")["predictors"] == ["a:b"]
    answer = ask("regression", content.encode(), x="a:b:a")
    assert column(answer["series"][0], "term") == ["intercept", "a:b", "a", "a:b:a"]
    assert "terms_added" in warning_codes(answer)


def test_an_empty_cell_of_an_interaction_has_no_estimate_and_no_prediction():
    data = {"a": list("ppppqq") * 3, "b": list("uvuvuu") * 3, "y": houses(18)["y"]}
    fit = series("regression", data, x="a:b", predict={"a": "q", "b": ["u", "v"]})
    assert column(fit, "estimate")[3] is None
    assert fit["predictions"]["fitted"] == [
        pytest.approx(data["y"].reshape(3, 6)[:, 4:].mean()),
        None,
    ]


@pytest.mark.parametrize(
    ("options", "words"),
    [
        ({"family": "binomial"}, "other than 0 and 1"),
        ({"family": "poisson", "y": "z"}, "0 or more"),
        ({"family": "poisson", "loss": "huber"}, "family=poisson or loss=huber"),
        ({"family": "poisson", "y_transform": "log"}, "not both"),
        ({"family": "poisson", "y": "k", "exposure": "c"}, "not positive"),
        ({"exposure": "w"}, "needs family=poisson"),
        ({"x": "x:x"}, "send degree"),
        ({"x": "x:nothing"}, "no column 'nothing'"),
        ({"x": "g", "reference": {"g": "d"}}, "no row has 'd'. Choose from 'a', 'b', 'c'"),
        ({"x": "k", "reference": {"k": 2}}, "name it in categorical"),
        ({"reference": {"g": "a"}}, "name it in x"),
        ({"random_slopes": "x"}, "needs random"),
        ({"random": "c", "weights": "w"}, "send cluster"),
        ({"random": "c", "random_slopes": "z"}, "name it in x"),
        ({"random": "c", "x": "g", "random_slopes": "g"}, "numeric predictors only"),
        ({"random": "g", "x": "g"}, "not both"),
    ],
)
def test_what_has_no_sound_method_is_refused_by_name(options, words):
    assert words in refusal("regression", houses(), **options)


@pytest.mark.parametrize("unit", [1e-7, 1e-9])
def test_a_rate_ratio_on_many_rows_does_not_depend_on_the_unit_of_y(unit):
    rng = np.random.default_rng(3)
    x = rng.integers(0, 2, 200_000)
    y = rng.poisson(1 + x)
    fit = series("regression", {"x": x, "y": y * unit}, family="poisson")
    assert fit["method"] == "maximum_likelihood"
    ratio = y[x == 1].mean() / y[x == 0].mean()
    assert fit["coefficients"][1]["ratio"]["estimate"] == pytest.approx(ratio, rel=1e-9)
