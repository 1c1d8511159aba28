import numpy as np
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import linprog

from tests.references import in_r, z
from tests.service import ask, series, warning_codes
from tests.statistics.test_regression import classical, column, drawn_in_r, houses


@pytest.mark.parametrize(("n", "tau"), [(83, 0.5), (83, 0.9), (20_001, 0.5), (20_001, 0.02)])
def test_quantile_fits_and_errors_agree_with_quantreg(n, tau):
    data, expected = drawn_in_r(
        n, f"coef(summary(quantreg::rq(y ~ x + z, {tau}), se = 'ker'))[, 1:2]"
    )
    fit = classical(data, x=["x", "z"], loss="quantile", tau=tau)
    assert column(fit, "estimate") + column(fit, "std_error") == pytest.approx(expected, rel=1e-9)


def test_median_regression_agrees_with_statsmodels():
    rng = np.random.default_rng(0)
    x = rng.lognormal(size=50_000)
    y = 1 + 2 * x + rng.standard_t(2, len(x))
    expected = sm.QuantReg(y, sm.add_constant(x)).fit()
    fit = series("regression", {"x": x, "y": y}, loss="absolute")
    assert column(fit, "estimate") == pytest.approx(expected.params, rel=1e-4)


@given(
    st.lists(
        st.tuples(st.integers(0, 4), st.integers(-5, 5), st.integers(1, 4)), min_size=4, max_size=15
    ).filter(lambda rows: all(len({row[i] for row in rows}) > 1 for i in (0, 1))),
    st.sampled_from([0.1, 0.25, 0.5]),
)
def test_tied_data_reaches_the_least_loss_however_it_is_sent(rows, tau):
    x, y, k = np.array(rows, float).T.copy()
    options = {"loss": "quantile", "tau": tau}
    line = column(series("regression", {"x": x, "y": y, "k": k}, counts="k", **options), "estimate")
    residuals = y - line[0] - line[1] * x
    dual = linprog(-y, A_eq=[x**0, x], b_eq=[0, 0], bounds=np.outer(k, [tau - 1, tau]))
    assert k @ (residuals * (tau - (residuals < 0))) == pytest.approx(-dual.fun, abs=1e-10)
    expanded = {
        "x": x.repeat(k.astype(int))[::-1].copy(),
        "y": y.repeat(k.astype(int))[::-1].copy(),
    }
    assert column(series("regression", expanded, **options), "estimate") == pytest.approx(
        line, abs=1e-9
    )


@pytest.mark.parametrize("size", [4, 6000])
def test_median_regression_on_groups_gives_their_medians(size):
    y = np.random.default_rng(size).lognormal(size=(3, size))
    answer = ask(
        "regression", {"x": np.repeat(list("abc"), size).tolist(), "y": y.ravel()}, loss="absolute"
    )
    assert answer["series"][0]["points"]["fitted"] == pytest.approx(np.median(y, axis=1), rel=1e-10)
    assert "not_unique" in warning_codes(answer)


def test_huber_agrees_with_statsmodels_and_mass():
    data = houses()
    data["y"][:5] += 20
    fit = classical(data, x=["x", "z"], loss="huber")
    got = column(fit, "estimate") + column(fit, "std_error")
    terms = sm.add_constant(np.transpose([data["x"], data["z"]]))
    model = sm.RLM(data["y"], terms).fit(conv="coefs", tol=1e-13, maxiter=200)
    assert got == pytest.approx([*model.params, *model.bse], rel=1e-8)
    in_mass = in_r("coef(summary(MASS::rlm(y ~ x + z, acc = 1e-12, maxit = 200)))[, 1:2]", **data)
    assert got[:3] == pytest.approx(in_mass[:3], rel=1e-4)
    assert got[3:] == pytest.approx(in_mass[3:], rel=1e-3)


@pytest.mark.parametrize("loss", ["absolute", "huber"])
@pytest.mark.parametrize("far", [1e15, 1e100])
def test_how_far_an_outlier_lies_does_not_matter(loss, far):
    data = houses(81)
    fits = []
    for data["y"][7] in 1e3, far:
        fit = series("regression", data, loss=loss)
        fits.append(column(fit, "estimate") + column(fit, "std_error"))
    assert fits[1] == pytest.approx(fits[0], rel=1e-8)


@pytest.mark.parametrize("loss", ["absolute", "huber"])
def test_copies_of_a_row_in_one_cluster_add_no_precision(loss):
    data = {name: houses(401)[name] for name in "xy"} | {"id": np.arange(401)}
    copied = {name: values.repeat(5) for name, values in data.items()}
    once = series("regression", data, loss=loss, small_sample=False)
    clustered = series("regression", copied, loss=loss, cluster="id", small_sample=False)
    assert column(clustered, "std_error") == pytest.approx(column(once, "std_error"), rel=0.15)


@pytest.mark.parametrize("loss", ["absolute", "huber"])
@pytest.mark.parametrize("slope", [0, 0.3])
def test_where_most_rows_lie_on_one_line_it_is_the_fit_and_has_no_errors(loss, slope):
    x = np.arange(100.0)
    answer = ask("regression", {"x": x, "y": slope * x + (x % 10 == 3) * x}, loss=loss)
    (fit,) = answer["series"]
    assert column(fit, "estimate") == pytest.approx([0, slope], abs=1e-10)
    assert column(fit, "p_value") == [None, None]
    assert "tied_residuals" in warning_codes(answer)


def test_the_median_of_ratings_has_no_errors():
    x, y = np.random.default_rng(0).integers(1, 6, (2, 200))
    answer = ask("regression", {"x": x, "y": y}, loss="absolute")
    assert column(answer["series"][0], "p_value") == [None, None]
    assert "tied_residuals" in warning_codes(answer)
    textbook = ask("regression", {"x": x, "y": y}, loss="absolute", covariance="classical")
    assert "ties" in warning_codes(textbook)


@pytest.mark.parametrize(("steps", "is_significant"), [(1, False), (3, True)])
def test_medians_of_rounded_values_differ_only_by_more_than_a_step(steps, is_significant):
    y = np.rint(10 * z(5001))
    order = np.random.default_rng(0).permutation(10_002)
    data = {"x": order // 5001, "y": np.append(y, y + steps)[order]}
    row = series("regression", data, loss="absolute")["coefficients"][1]
    assert (row["estimate"], row["p_value"] < 0.05) == (pytest.approx(steps), is_significant)


def test_a_quantile_with_hardly_a_row_beyond_it_says_so():
    codes = [
        warning_codes(ask("regression", houses(n), x="g", loss="quantile", tau=0.95))
        for n in (60, 400)
    ]
    assert ["few_beyond" in each for each in codes] == [True, False]


def test_the_median_of_a_random_walk_has_serial_errors():
    y = np.random.default_rng(0).normal(size=200).cumsum()
    fit = series("regression", {"x": np.arange(200), "y": y}, loss="absolute")
    assert fit["covariance"] == "serial"
