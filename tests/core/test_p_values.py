import math

import numpy as np
import pytest

from benchmarks.fit_levels import rejection_rates
from benchmarks.null_quantiles import simulate
from ogive.core.families.table import FAMILIES
from ogive.core.fitting.distances import Distances
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.p_values import TABULATED, tabulated_p_values


@pytest.mark.parametrize("n", [15, 400])
@pytest.mark.parametrize("family", ["normal", "lognormal", "exponential"])
def test_a_true_family_is_rejected_one_time_in_twenty(family, n):
    assert rejection_rates(Estimator(FAMILIES[family]), n, 3000) == pytest.approx([5, 5], abs=1.5)


@pytest.mark.parametrize(("family", "n"), [("uniform", 15), ("pareto", 400)])
def test_the_bootstrap_holds_its_level_where_the_fit_ends_at_the_data(family, n):
    assert rejection_rates(Estimator(FAMILIES[family]), n, 800) == pytest.approx([5, 5], abs=2.3)


def test_a_skew_normal_at_its_limit_is_simulated_from_the_shape_that_n_can_tell():
    limit, inside = (FAMILIES["skew_normal"](0, 1, shape) for shape in (-100, 7))
    assert limit.bootstrap_source(15).cdf(np.zeros(1)) == pytest.approx(14 / 15, abs=0.002)
    assert (limit.bootstrap_source(400), inside.bootstrap_source(15)) == (limit, inside)


@pytest.mark.parametrize("n", [5, 9, 70])
def test_the_table_agrees_with_a_fresh_simulation_at_every_level(n):
    p = np.array([0.99, 0.9, 0.5, 0.2, 0.05, 0.01, 0.002])
    for null, (ks, ad) in simulate(np.random.default_rng(n), n, 40_000).items():
        pairs = zip(np.quantile(ks, 1 - p) / math.sqrt(n), np.quantile(ad, 1 - p), strict=True)
        got = np.array([tabulated_p_values(null, Distances(*pair), n) for pair in pairs]).T
        assert (np.abs(got - p) < 5 * np.sqrt(p * (1 - p) / 40_000) + 0.01 * p).all()


@pytest.mark.parametrize("null", sorted(set(TABULATED.values())))
@pytest.mark.parametrize("n", [5, 6, 30, 10**4, 10**15])
def test_p_falls_from_1_towards_0_as_the_distance_grows(null, n):
    found = [Distances(d / math.sqrt(n), d * d) for d in np.linspace(0, 6, 400)]
    p = np.array([tabulated_p_values(null, each, n) for each in found])
    assert (np.diff(p, axis=0) <= 0).all()
    assert (p[0].min(), p[-1].max() < 1e-15) == (1, True)
