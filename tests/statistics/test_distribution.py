import math
from typing import get_args

import numpy as np
import pytest
from scipy import integrate, stats

from ogive.core.families.catalogue import FAMILIES, FamilyName
from tests.families import IN_SCIPY, TYPICAL, named
from tests.references import in_r
from tests.service import ask, client, refusal, series

MEMBERS = [
    *TYPICAL.items(),
    ("gamma", (0.4, 3)),
    ("gamma", (500, 3)),
    ("weibull", (0.6, 2)),
    ("weibull", (25, 2)),
    ("skew_normal", (0, 1, -8)),
    ("skew_normal", (0, 1, 0.5)),
    ("beta", (0.5, 0.7)),
    ("beta", (300, 40)),
    ("poisson", (12_345.6,)),
    ("binomial", (5000, 0.01)),
    ("negative_binomial", (0.3, 0.001)),
]


def member(family, values, **options):
    return series("distribution", family=family, parameters=named(family, values), **options)


def test_the_options_name_every_family_in_the_table():
    assert list(get_args(FamilyName)) == list(FAMILIES) == list(TYPICAL)


@pytest.mark.parametrize(("family", "values"), MEMBERS)
def test_agrees_with_scipy(family, values):
    model, probs = IN_SCIPY[family](*values), [0.5, 1e-6, 0.01, 0.3, 0.9, 0.999999]
    at = [*model.ppf(probs), -7.5, 2.5]
    got = member(family, values, at=at, probs=probs)
    density = model.pmf if got["discrete"] else model.pdf
    assert got["points"]["x"] == at
    assert got["points"]["pdf"] == pytest.approx(density(at), rel=1e-9, abs=1e-300)
    assert got["points"]["cdf"] == pytest.approx(model.cdf(at), rel=1e-8, abs=1e-300)
    assert got["quantiles"]["value"] == pytest.approx(model.ppf(probs), rel=1e-8)
    moments = [got[name] for name in ("mean", "variance", "skewness", "kurtosis")]
    assert moments == pytest.approx([float(each) for each in model.stats("mvsk")], rel=1e-8)


@pytest.mark.parametrize(("family", "values"), MEMBERS)
def test_the_points_enclose_all_but_the_far_tails(family, values):
    got = member(family, values)
    x, pdf, cdf = map(np.array, got["points"].values())
    assert 2 <= len(x) <= 512
    assert (np.diff(x) > 0).all()
    assert cdf[-1] >= 0.999
    if got["discrete"]:
        assert (x % 1 == 0).all()
        assert len(x) > 256 or pdf.sum() >= 0.999
    else:
        assert np.trapezoid(pdf, x) == pytest.approx(1, abs=0.005)


@pytest.mark.parametrize(("family", "values"), TYPICAL.items())
def test_draws_follow_the_distribution_and_the_seed(family, values):
    draws = member(family, values, draws=20_000, seed=3)["draws"]
    at = np.unique(draws)[:: 1 if FAMILIES[family].discrete else 100]
    gaps = np.searchsorted(np.sort(draws), at, "right") / 20_000 - IN_SCIPY[family](*values).cdf(at)
    assert np.abs(gaps).max() < 0.012
    few = [member(family, values, draws=20, seed=seed)["draws"] for seed in (3, 3, 4)]
    assert few[0] == few[1] != few[2]


def test_between_includes_both_ends_and_may_be_open():
    def chance(*between):
        return member("binomial", (4, 0.5), between=between)["probability"]

    assert [chance(1, 2), chance(2, 2), chance(0.5, 2.5), chance(3, None), chance(None, -1)] == (
        pytest.approx([10 / 16, 6 / 16, 10 / 16, 5 / 16, 0])
    )


def test_far_tails_keep_their_digits():
    got = member("normal", (0, 1), between=[20, None])["probability"]
    assert got == pytest.approx(stats.norm.sf(20), rel=1e-12, abs=0)
    for shape, z in (5, -0.55), (5, -0.7), (5, -4), (0.3, -9), (0.3, -12), (90, -0.1):
        exact, _ = integrate.quad(stats.skewnorm(shape).pdf, z - 3, z, epsabs=0, epsrel=1e-11)
        got = member("skew_normal", (0, 1, shape), at=[z], probs=[exact])
        assert got["points"]["cdf"] == pytest.approx([exact], rel=1e-8, abs=0)
        assert got["quantiles"]["value"] == pytest.approx([z])


def test_huge_parameters_keep_their_digits():
    got = [
        member("poisson", (1e14,), at=[1e14 + 1e7]),
        member("binomial", (1e12, 0.001), at=[1e9 + 1e4]),
        member("gamma", (1e13, 1), at=[1e13 + 1e6]),
    ]
    expected = in_r("c(dpois(1e14+1e7, 1e14), dbinom(1e9+1e4, 1e12, .001), dgamma(1e13+1e6, 1e13))")
    assert [each["points"]["pdf"][0] for each in got] == pytest.approx(expected, rel=1e-7, abs=0)


@pytest.mark.parametrize("mean", [3e5, 1e7, 1e12])
def test_the_far_tails_of_a_large_poisson_and_gamma_agree_with_r(mean):
    k = round(mean + 5 * mean**0.5)
    above, low = in_r("c(ppois(k - 1, m, lower.tail = FALSE), qgamma(1e-9, m))", k=[k], m=[mean])
    got = member("poisson", (mean,), between=[k, None])["probability"]
    assert got == pytest.approx(above, rel=1e-7, abs=0)
    got = member("gamma", (mean, 1), probs=[1e-9])["quantiles"]["value"]
    assert got == pytest.approx([low], abs=1e-5 * mean**0.5)


def test_a_discrete_quantile_inverts_the_cdf_at_its_steps():
    cdf = member("poisson", (4.5,), at=list(range(15)))["points"]["cdf"]
    assert member("poisson", (4.5,), probs=cdf)["quantiles"]["value"] == list(range(15))


@pytest.mark.parametrize(("family", "values"), TYPICAL.items())
def test_the_quantiles_at_0_and_1_are_the_ends_of_the_support(family, values):
    ends = [end if math.isfinite(end) else None for end in IN_SCIPY[family](*values).support()]
    assert member(family, values, probs=[0, 1])["quantiles"]["value"] == ends


def test_moments_that_do_not_exist_are_null_with_a_warning():
    answer = ask("distribution", family="t", parameters=named("t", (1, 1, 2)))
    assert (answer["series"][0]["mean"], answer["series"][0]["std"]) == (1, None)
    fields = {warning["field"] for warning in answer["warnings"]}
    assert fields == {"std", "variance", "skewness", "kurtosis"}


def test_categories_may_be_text():
    got = series("distribution", family="categorical", parameters={"b": 3, "a": 1}, draws=4000)
    assert got["points"] == {"x": ["b", "a"], "pdf": [0.75, 0.25], "cdf": [0.75, 1]}
    assert got["draws"].count("a") == pytest.approx(1000, abs=90)
    assert got["mean"] is None


def test_categories_that_are_numbers_have_moments_and_quantiles():
    die = {str(face): 1 for face in (6, 5, 4, 3, 2, 1)}
    got = series("distribution", family="categorical", parameters=die, between=[2, 3], max_points=2)
    assert [got["mean"], got["variance"], got["probability"]] == pytest.approx(
        [3.5, 35 / 12, 1 / 3]
    )
    assert got["quantiles"]["value"] == [1, 2, 3, 5, 6]
    assert len(got["points"]["x"]) == 2


def test_options_may_come_in_the_query():
    query = {"parameters": '{"mu": 0, "sigma": 1}', "between": "0,"}
    (got,) = client.post("/v1/distribution", params=query).json()["series"]
    assert (got["column"], got["n"], got["probability"]) == (None, 0, 0.5)


@pytest.mark.parametrize(
    ("family", "parameters", "options", "mend"),
    [
        ("normal", {"mean": 0, "sd": 1}, {}, "mu, sigma"),
        ("normal", {"mu": 0, "sigma": 0}, {}, "sigma above 0"),
        ("normal", {"mu": 0, "sigma": 1}, {"between": [2, 1]}, "ascending"),
        ("normal", {"mu": 0, "sigma": 1}, {"draws": 10**9}, "OGIVE_MAX_BINS"),
        ("poisson", {"lambda": 1e30}, {}, "10^15"),
        ("binomial", {"n": 2.5, "p": 0.5}, {}, "whole n"),
        ("uniform", {"min": 1, "max": 1}, {}, "min below max"),
        ("categorical", {"a": -1, "b": 2}, {}, "none below 0"),
        ("categorical", {"a": 1}, {"probs": [0.5]}, "numbers"),
    ],
)
def test_a_refusal_names_the_mend(family, parameters, options, mend):
    assert mend in refusal("distribution", family=family, parameters=parameters, **options)
