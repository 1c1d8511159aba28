import numpy as np
import pytest
from scipy import stats

from tests.service import series

HEAVY = np.random.default_rng(5).lognormal(0, 2, 50_000)


def test_missing_values_are_not_in_the_denominator():
    got = series("ecdf", [1, 2, 3, None])
    assert (got["points"]["p"], got["missing"]) == ([1 / 3, 2 / 3, 1], 1)


@pytest.mark.parametrize("values", [HEAVY[:512], HEAVY.clip(0, 400).round()])
def test_distinct_values_within_the_budget_all_come_back(values):
    got, expected = series("ecdf", values), stats.ecdf(values).cdf
    assert got["points"]["x"] == expected.quantiles.tolist()
    assert got["points"]["p"] == pytest.approx(expected.probabilities)
    assert got["max_error"] == 0


@pytest.mark.parametrize("budget", [2, 3, 9, 100, 512])
@pytest.mark.parametrize("values", [HEAVY, HEAVY.round(), HEAVY[:600]])
def test_thinning_keeps_exact_points_and_states_its_error(values, budget):
    got, true = series("ecdf", values, max_points=budget), stats.ecdf(values).cdf
    x, p = np.array(got["points"]["x"]), np.array(got["points"]["p"])
    assert (x[0], x[-1], len(x) <= budget) == (values.min(), values.max(), True)
    assert p == pytest.approx(true.evaluate(x))
    gap = (true.probabilities - p[x.searchsorted(true.quantiles, "right") - 1]).max()
    assert got["max_error"] == pytest.approx(gap)
    assert gap <= 2 / budget


def test_thinning_follows_the_tail():
    p = np.array(series("ecdf", HEAVY)["points"]["p"])
    assert np.count_nonzero(p > 0.999) > 20


def test_the_band_is_dkw():
    points = series("ecdf", list(range(100)), at=[49, -1, 99], level=0.9)["points"]
    margin = np.sqrt(np.log(20) / 200)
    assert points["p"] == [0.5, 0, 1]
    assert points["lower"] == pytest.approx([0.5 - margin, 0, 1 - margin])
    assert points["upper"] == pytest.approx([0.5 + margin, margin, 1])


@pytest.mark.parametrize("view", [(50, 200), (1e7, 1e8)])
def test_a_view_spends_its_points_there(view):
    points = series("ecdf", HEAVY, range=view)["points"]
    assert (points["x"][0], points["x"][-1]) == view
    assert points["p"] == pytest.approx(stats.ecdf(HEAVY).cdf.evaluate(points["x"]))


def test_a_pointwise_band_confirms_an_objective_that_the_simultaneous_one_cannot():
    data, options = {"ms": [120, 900], "k": [299_838, 162]}, {"counts": "k", "at": [300]}
    got = series("ecdf", data, band="pointwise", **options)
    expected = stats.binomtest(299_838, 300_000).proportion_ci(method="wilson")
    assert got["points"]["lower"] + got["points"]["upper"] == pytest.approx(expected, rel=1e-12)
    assert series("ecdf", data, **options)["points"]["lower"][0] < 0.999 < expected.low


@pytest.mark.parametrize("band", ["simultaneous", "pointwise"])
def test_heavy_rows_in_one_tail_widen_the_band_beyond_kishs(band):
    x = np.arange(2000.0)
    data, options = {"x": x, "w": np.where(x < 1990, 1, 80)}, {"band": band, "at": [1989]}
    design, kish = (
        series("ecdf", data, weights="w", weighted_variance=each, **options)["points"]
        for each in ("design", "kish")
    )
    assert design["p"][0] - design["lower"][0] > 1.3 * (kish["p"][0] - kish["lower"][0])


def test_a_log_scale_changes_no_step():
    assert series("ecdf", HEAVY, scale="log") == series("ecdf", HEAVY)
