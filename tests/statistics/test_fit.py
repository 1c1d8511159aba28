import math

import numpy as np
import pytest
from scipy import optimize, stats
from statsmodels.tools.numdiff import approx_hess3

from ogive.core.families.catalogue import FAMILIES
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.quadrature import condense
from ogive.core.sample import Sample
from tests.families import IN_SCIPY, TYPICAL, sample_of, scipy_loglik
from tests.references import in_r, plotting_positions, reference_file, z
from tests.service import ask, refusal, series, warning_codes

REGULAR = [name for name in TYPICAL if name not in ("uniform", "pareto", "binomial")]
CONTINUOUS = [name for name in TYPICAL if not FAMILIES[name].discrete]


def values_of(fitted, field="parameters"):
    return list(fitted[field].values())


def test_the_lognormal_has_no_shift():
    got = series("fit", [8, 9, 10, 11, 12], family="lognormal")
    assert got["parameters"] == pytest.approx({"mu": 2.292411, "sigma": 0.143319}, abs=1e-6)


def test_king_county_prices_are_lognormal_rather_than_normal():
    best, other = ask("fit", reference_file("classic/king_county.csv"), x="price")["series"]
    assert best["parameters"] == pytest.approx({"mu": 13.047817, "sigma": 0.526672}, abs=1e-6)
    assert (best["family"], other["aic"] - best["aic"] > 10_000) == ("lognormal", True)


@pytest.mark.parametrize("family", REGULAR)
def test_the_estimate_is_the_likelihoods_peak_and_the_errors_its_curvature(family):
    x = sample_of(family, 300)
    got = series("fit", x, family=family)
    found, k = values_of(got), len(TYPICAL[family])

    def loss(values):
        return -scipy_loglik(family, values, x)

    assert got["loglik"] == pytest.approx(-loss(found), rel=1e-11)
    assert [got["aic"], got["bic"]] == pytest.approx(
        2 * loss(found) + k * np.array([2, np.log(300)])
    )
    best = optimize.minimize(loss, found, method="Nelder-Mead", options={"maxfev": 100})
    assert loss(found) <= best.fun + 1e-9
    errors = np.sqrt(np.linalg.inv(approx_hess3(np.array(found), loss)).diagonal())
    assert values_of(got, "std_errors") == pytest.approx(errors, rel=1e-3)


def test_the_uniform_and_pareto_end_at_the_data():
    x = sample_of("pareto", 200)
    shape, _, scale = stats.pareto.fit(x, floc=0)
    assert values_of(series("fit", x, family="pareto")) == pytest.approx([shape, scale])
    assert values_of(series("fit", x, family="uniform")) == [x.min(), x.max()]


@pytest.mark.parametrize("seed", range(4))
def test_the_binomials_n_is_the_likeliest_whole_number(seed):
    x = sample_of("binomial", 60, seed=seed)
    n = max(range(int(x.max()), 200), key=lambda n: scipy_loglik("binomial", (n, x.mean() / n), x))
    assert values_of(series("fit", x, family="binomial")) == pytest.approx([n, x.mean() / n])


def test_known_trials_cost_no_parameter():
    got = series("fit", [0, 0, 9, 3], family="binomial", trials=10)
    assert (values_of(got), got["aic"]) == ([10, 0.3], 2 - 2 * got["loglik"])
    assert "trials" in series("fit", [0, 0, 9, 3], family="binomial")["reason"]["message"]
    assert "binomial" in refusal("fit", [1, 2], trials=10)


@pytest.mark.parametrize("family", [name for name in TYPICAL if name != "binomial"])
def test_the_method_of_moments_matches_the_moments(family):
    x = sample_of(family, 400)
    found = values_of(series("fit", x, family=family, method="moments"))
    if family == "lognormal":
        family, x = "normal", np.log(x)
    mean, variance, skewness, kurtosis = IN_SCIPY[family](*found).stats("mvsk")
    assert mean == pytest.approx(x.mean())
    assert len(found) == 1 or variance == pytest.approx(x.var(ddof=1))
    assert family != "skew_normal" or skewness == pytest.approx(stats.skew(x, bias=False))
    assert family != "t" or kurtosis == pytest.approx(stats.kurtosis(x, bias=False))


@pytest.mark.parametrize(
    ("family", "method"),
    [
        *((name, "moments") for name in ("gamma", "weibull", "skew_normal", "uniform", "binomial")),
        *((name, "mle") for name in ("uniform", "pareto", "binomial")),
    ],
)
def test_standard_errors_are_the_spread_of_repeated_estimates(family, method):
    values = (30, 0.5) if family == "binomial" else None
    estimator, random = Estimator(FAMILIES[family], method), np.random.default_rng(0)
    truth = FAMILIES[family](*(values or TYPICAL[family]))
    # An extreme's spread is long-tailed, so it takes more runs, and no large sample, to measure.
    runs, n = (4000, 200) if method == "mle" and family != "binomial" else (800, 2000)
    with np.errstate(all="ignore"):
        fits = [estimator.estimate(condense(Sample(truth.draw(random, n)))) for _ in range(runs)]
    spread = np.std([list(each.model.parameters.values()) for each in fits], axis=0)
    claimed = np.mean([each.std_errors for each in fits], axis=0)
    assert claimed == pytest.approx(spread, rel=0.08)


def test_all_ranks_the_families_and_gives_reasons_last():
    fits = ask("fit", sample_of("negative_binomial", 2000), family="all")["series"]
    order = [(bool(each["reason"]), each["aic"] or 0) for each in fits]
    assert (order, fits[0]["family"]) == (sorted(order), "negative_binomial")
    assert {each["family"] for each in fits} == set(FAMILIES)
    reasons = {each["family"]: each["reason"]["code"] for each in fits if each["reason"]}
    assert reasons == {"beta": "outside_support", "binomial": "overdispersed"}


@pytest.mark.parametrize(("source", "low", "high"), [("normal", 0, 0.25), ("uniform", 0.75, 1)])
def test_ends_fitted_to_the_extremes_earn_no_lead(source, low, high):
    data = {"x": sample_of(source, 4000), "g": np.arange(4000) // 20}
    fits = ask("fit", data, by="g", family=["normal", "uniform"], max_points=2)["series"]
    assert low <= np.mean([each["family"] == "uniform" for each in fits[::2]]) <= high


def test_a_warning_says_when_no_family_fits():
    two_peaks = np.append(z(300) + 10, z(300) + 16)
    assert "no_family_fits" in warning_codes(ask("fit", two_peaks, family="all"))
    assert "no_family_fits" not in warning_codes(ask("fit", sample_of("gamma", 600), family="all"))


@pytest.mark.parametrize(("family", "x"), [("t", np.arange(50.0)), ("skew_normal", np.exp(z(50)))])
def test_a_shape_that_runs_to_its_limit_is_reported(family, x):
    answer = ask("fit", x, family=family)
    assert "at_limit" in warning_codes(answer)
    assert values_of(answer["series"][0], "std_errors")[2] is None


@pytest.mark.parametrize(("family", "source"), [("t", "normal"), ("skew_normal", "skew_normal")])
def test_the_search_does_not_stall_on_small_samples(family, source):
    estimator = Estimator(FAMILIES[family])
    for x in sample_of(source, 2400).reshape(-1, 8):
        with np.errstate(all="ignore"):
            assert estimator.estimate(condense(Sample(x))).model.scale > 0


def test_a_t_that_would_collapse_onto_a_tie_has_no_fit():
    assert series("fit", [10] * 9 + [25], family="t")["reason"]["code"] == "no_maximum"


@pytest.mark.parametrize("family", ["lognormal", "gamma"])
def test_a_large_offset_leaves_the_likelihood_at_its_normal_limit(family):
    normal, other = (series("fit", 1e9 + z(40), family=name) for name in ("normal", family))
    assert other["loglik"] == pytest.approx(normal["loglik"], abs=1e-3)


@pytest.mark.parametrize("family", [name for name in CONTINUOUS if name != "beta"])
@pytest.mark.parametrize("scale", [1e200, 1e-200])
def test_the_unit_changes_nothing_but_the_jacobian(family, scale):
    x = sample_of(family, 100)
    plain, scaled = (series("fit", x * unit, family=family) for unit in (1, scale))
    assert scaled["loglik"] + 100 * math.log(scale) == pytest.approx(plain["loglik"])
    assert scaled["ad"]["statistic"] == pytest.approx(plain["ad"]["statistic"], rel=1e-5)
    assert None not in values_of(scaled, "std_errors")


def test_the_p_value_allows_for_the_fit():
    got = series("fit", -np.log1p(-plotting_positions(50)), family="normal")
    assert got["ks"]["p_value"] == pytest.approx(0.004, abs=0.001)


@pytest.mark.parametrize(("n", "df"), [(12, 2), (60, 4), (300, 8)])
def test_the_normal_tests_agree_with_rs_nortest(n, df):
    x = sample_of("t", n, (0, 1, df), seed=1)
    got = series("fit", x, family="normal", method="moments")
    ks, ks_p, ad, ad_p = in_r("c(nortest::lillie.test(x)[1:2], nortest::ad.test(x)[1:2])", x=x)
    assert [got["ks"]["statistic"], got["ad"]["statistic"]] == pytest.approx([ks, ad])
    assert [got["ks"]["p_value"], got["ad"]["p_value"]] == pytest.approx([ks_p, ad_p], rel=0.15)


def test_a_far_outlier_leaves_a_squared_finite_and_right():
    x = np.append(z(5000), 1e9)
    got = series("fit", x, family="normal")
    model, middle = stats.norm(*values_of(got)), plotting_positions(len(x))
    exact = -len(x) - 2 * (middle @ model.logcdf(x) + (1 - middle) @ model.logsf(x))
    assert [got["ad"]["statistic"], got["ad"]["p_value"]] == pytest.approx([exact, 0])


@pytest.mark.parametrize("family", ["gamma", "weibull", "uniform", "poisson"])
def test_large_sample_p_values_agree_with_the_bootstrap(family):
    x = sample_of(family, 150, seed=3)
    default, simulated = (series("fit", x, family=family, bootstrap=b) for b in (None, 399))
    assert (default["ad"]["method"], simulated["ad"]["method"]) == ("durbin", "bootstrap")
    for test in "ks", "ad":
        assert default[test]["p_value"] == pytest.approx(simulated[test]["p_value"], abs=0.08)


def test_advice_on_a_fit_by_moments_works_when_followed():
    request = {"family": "gamma", "method": "moments"}
    x = sample_of("gamma", 60)
    assert "bootstrap=999" in ask("fit", x, **request)["warnings"][0]["message"]
    assert series("fit", x, bootstrap=19, **request)["ks"]["p_value"] >= 0.05


def test_the_bootstrap_is_seeded():
    x = sample_of("gamma", 60)
    runs = [series("fit", x, family="gamma", bootstrap=199, seed=seed)["ad"] for seed in (1, 1, 2)]
    assert runs[0] == runs[1] != runs[2]
    assert series("fit", x, family="pareto", bootstrap=99)["ad"]["p_value"] == 0.01


def test_bootstrap_samples_that_have_no_fit_are_replaced():
    x = [1, 2, 2, 3, 3, 4, 4, 5, 7, 10]  # Barely overdispersed, so many samples are not.
    p = series("fit", x, family="negative_binomial", bootstrap=96)["ad"]["p_value"]
    assert p * 97 == pytest.approx(round(p * 97))


def test_the_bootstrap_is_bounded_over_the_whole_request(configure):
    many = {"x": [1, 2], "k": [1e9, 1e9]}
    assert "BOOTSTRAP" in refusal("fit", many, counts="k", family="gamma", bootstrap=19)
    configure(max_bootstrap_values=50_000)
    data = {"x": z(30), "g": np.arange(30) % 3}
    assert "BOOTSTRAP" in refusal("fit", data, by="g", family="uniform", bootstrap=19)


def test_the_curve_follows_the_data_where_the_model_does_not():
    x = np.append(z(900), z(100) + 1e4)
    ecdf = series("fit", x, family="normal")["points"]["ecdf"]
    assert np.diff(ecdf).max() <= 0.01


@pytest.mark.parametrize("budget", [2, 194, 512])
def test_the_curve_spans_values_of_next_to_no_weight(budget):
    data = {"x": [-500, 1, 2, 3, 1000], "w": [1e-20, 0.2, 1, 1, 1e-20]}
    x = series("fit", data, weights="w", family="normal", max_points=budget)["points"]["x"]
    assert (x[0], x[-1]) == (-500, 1000)


def test_a_lognormal_blurred_by_rounding_does_not_outrank_the_normal():
    assert ask("fit", 1.7e15 + np.arange(25))["series"][0]["family"] == "normal"


@pytest.mark.parametrize("family", TYPICAL)
def test_counts_equal_repeated_rows(family):
    x, counts = sample_of(family, 150), np.arange(150) % 4 + 1
    counted = series("fit", {"x": x, "k": counts}, counts="k", family=family)
    repeated = series("fit", np.repeat(x, counts), family=family)
    for field in ("parameters", "std_errors", "bic"):
        assert counted[field] == pytest.approx(repeated[field], rel=1e-7)
    for test in ("ks", "ad"):
        assert counted[test]["statistic"] == pytest.approx(repeated[test]["statistic"], rel=1e-7)
    for name, values in counted["points"].items():
        assert values == pytest.approx(repeated["points"][name], rel=1e-7)


def test_weights_give_estimates_and_an_order_but_no_likelihood():
    x, w = sample_of("lognormal", 200), np.arange(200) % 5 + 1.0
    answer = ask("fit", {"x": x, "w": w}, weights="w")
    best = answer["series"][0]
    assert best["parameters"]["mu"] == pytest.approx(np.average(np.log(x), weights=w))
    assert (best["loglik"], best["aic"]) == (None, None)
    assert {each["field"] for each in answer["warnings"]} == {"loglik", "aic", "bic"}
    kish = series(
        "fit", {"x": x, "w": w}, weights="w", family="lognormal", weighted_variance="kish"
    )
    assert kish["std_errors"]["mu"] == pytest.approx(
        best["parameters"]["sigma"] * (w @ w) ** 0.5 / w.sum()
    )


def test_errors_by_moments_on_rounded_values_use_each_rows_own_weight():
    x, w = sample_of("gamma", 300).round(), np.where(np.arange(300) % 12, 1.0, 5.0)
    ask_for = {"weights": "w", "family": "exponential", "method": "moments"}
    rounded, exact = (series("fit", {"x": x, "w": w}, resolution=r, **ask_for) for r in (1, 0))
    assert rounded["std_errors"] == pytest.approx(exact["std_errors"])


@pytest.mark.parametrize("n", [300, 20_000])
@pytest.mark.parametrize(
    ("family", "method"),
    [("normal", "mle"), ("normal", "moments"), ("exponential", "mle"), ("exponential", "moments")],
)
def test_errors_under_weights_are_design_based(family, method, n):
    w = np.where(np.arange(n) % 12, 1.0, 5.0)
    x = sample_of("gamma", n) * np.sqrt(w)
    got = series("fit", {"x": x, "w": w}, weights="w", family=family, method=method)
    mean = np.average(x, weights=w)
    error = np.linalg.norm(w * (x - mean)) / w.sum() * math.sqrt(n / (n - 1))  # As R's svymean.
    expected = error if family == "normal" else error / mean**2
    assert values_of(got, "std_errors")[0] == pytest.approx(expected, rel=2e-3)


@pytest.mark.parametrize(
    ("family", "x"),
    [
        ("t", np.append(z(200), 1e5)),
        ("normal", np.append(z(200), 1e5)),
        ("lognormal", np.append(np.exp(z(2000)), 1e12)),
        ("lognormal", np.exp(3 * z(500))),
        ("pareto", 1 / plotting_positions(500)),
    ],
)
def test_lines_through_the_curve_show_the_density(family, x):
    got = series("fit", x, family=family)
    grid, pdf, cdf, ecdf = map(np.array, got["points"].values())
    model, middles = IN_SCIPY[family](*values_of(got)), (grid[1:] + grid[:-1]) / 2
    assert np.abs((pdf[1:] + pdf[:-1]) / 2 - model.pdf(middles)).max() < 0.01 * pdf.max()
    assert np.trapezoid(pdf, grid) == pytest.approx(1, abs=0.01)
    assert cdf == pytest.approx(model.cdf(grid))
    assert ecdf == pytest.approx((x <= grid[:, None]).mean(axis=1))
    assert (grid[0] <= x.min(), ecdf[-1]) == (True, 1)


@pytest.mark.parametrize("family", TYPICAL)
def test_a_fit_goes_to_distribution_and_qq_unchanged(family):
    x = sample_of(family, 80)
    got = series("fit", x, family=family)
    model = {"family": got["family"], "parameters": got["parameters"]}
    assert (
        series("distribution", at=got["points"]["x"], **model)["points"]["pdf"]
        == got["points"]["pdf"]
    )
    given, fitted = series("qq", x, **model), series("qq", x, family=family)
    assert given["points"]["theoretical"] == fitted["points"]["theoretical"]
