import numpy as np
import pytest
from scipy import optimize
from statsmodels.tools.numdiff import approx_hess3

from tests.families import IN_SCIPY, sample_of
from tests.references import z
from tests.service import ask, series, warning_codes

rng = np.random.default_rng(4)


def ranking(x, **options):
    return ask("fit", x, family="all", max_points=2, **options)["series"]


@pytest.mark.parametrize(
    ("family", "step"),
    [
        *(("normal", 2), ("lognormal", 2), ("exponential", 3), ("gamma", 3), ("weibull", 1.5)),
        *(("t", 2), ("skew_normal", 1), ("beta", 0.1), ("uniform", 0.7), ("pareto", 0.3)),
    ],
)
def test_the_estimate_is_the_peak_of_the_rounded_likelihood(family, step):
    x = np.round(sample_of(family, 5000) / step) * step
    values, counts = np.unique(x, return_counts=True)

    def loss(parameters):
        cdf = IN_SCIPY[family](*parameters).cdf([values - step / 2, values + step / 2])
        return -counts @ np.log(np.maximum(cdf[1] - cdf[0], 1e-300) / step)

    got = series("fit", x, family=family)
    found = np.array(list(got["parameters"].values()))
    assert (got["resolution"], got["loglik"]) == (step, pytest.approx(-loss(found)))
    best = optimize.minimize(loss, found, method="Nelder-Mead", options={"maxfev": 40})
    assert loss(found) <= best.fun + 0.01
    if family not in ("uniform", "pareto"):
        errors = np.sqrt(np.linalg.inv(approx_hess3(found, loss)).diagonal())
        assert list(got["std_errors"].values()) == pytest.approx(errors, rel=0.01)


@pytest.mark.parametrize(
    ("x", "best"),
    [
        (rng.poisson(0.5, 5000), "poisson"),
        (rng.lognormal(1, 0.6, 1000).round().clip(1), "lognormal"),
        (rng.lognormal(0.5, 1, 1000).round(), "lognormal"),
        ([float(f"{value:.2g}") for value in rng.lognormal(2, 1, 2000)], "lognormal"),
        (rng.beta(0.8, 2, 1000).round(2), "beta"),
        (rng.integers(1, 7, 600), "uniform"),
        (rng.random(500) < 0.15, "binomial"),
    ],
    ids=["counts", "rounded", "rounded to 0", "two digits", "percentages", "dice", "0/1"],
)
def test_the_true_family_leads_on_rounded_data(x, best):
    fits = ranking(np.asarray(x, float))
    true = next(each for each in fits if each["family"] == best)
    assert true["aic"] < fits[0]["aic"] + 2
    assert true["ad"]["p_value"] > 0.01


def test_the_uniform_has_no_lead_on_peaked_ratings():
    fits = ranking({"x": [1, 2, 3, 4, 5], "k": [50, 100, 200, 100, 50]}, counts="k")
    aic = {each["family"]: each["aic"] for each in fits}
    assert aic["uniform"] > aic["normal"] + 10


def test_fine_rounding_leaves_the_textbook_estimate():
    x = (170 + 7 * z(1000)).round()
    got = series("fit", x, family="normal")
    assert list(got["parameters"].values()) == pytest.approx([x.mean(), x.std()], rel=1e-12)
    assert got["ks"]["p_value"] > 0.9
    exact = series("fit", x, family="normal", resolution=0)
    assert (exact["resolution"], exact["ks"]["p_value"] < 0.05) == (None, True)
    assert got["loglik"] == pytest.approx(exact["loglik"], abs=0.1)


def test_a_wrong_family_is_still_rejected_on_rounded_data():
    answer = ask("fit", rng.gamma(12, 1, 1000).round(), family="normal")
    assert answer["series"][0]["ad"]["p_value"] < 0.001
    assert "no_family_fits" in warning_codes(answer)


def test_true_zeros_are_not_taken_for_rounded_ones():
    x = (rng.lognormal(3, 1, 2000) * (rng.random(2000) < 0.4)).round(2)
    assert series("fit", x, family="lognormal")["reason"]["code"] == "outside_support"


def test_duplicated_rows_are_not_rounding():
    assert series("fit", sample_of("normal", 200).repeat(2), family="normal")["resolution"] is None


def test_the_bootstrap_rounds_its_samples_too():
    x = (sample_of("gamma", 400) / 2).round() * 2
    got = series("fit", x, family="gamma", bootstrap=39)["ks"]
    assert (got["method"], got["p_value"] > 0.1) == ("bootstrap", True)
