import math
from contextlib import suppress

import numpy as np
import pytest

from benchmarks.null_quantiles import simulate
from ogive.core.families.catalogue import FAMILIES
from ogive.core.fitting.distances import Distances, distances
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.p_values import (
    TABULATED,
    Bootstrap,
    bootstrap_p_values,
    large_sample_p_values,
    tabulated_p_values,
)
from ogive.core.fitting.quadrature import condense
from ogive.core.fitting.rounding import Rounding
from ogive.core.results import UndefinedError
from ogive.core.sample import Sample
from tests.families import TYPICAL


@pytest.mark.parametrize("family", TYPICAL)
def test_a_bootstrap_sample_is_refitted_as_the_data_was(family):
    """With one replicate, a calibrated p is ½ or 1 with equal chances. The calibration study
    tries the 5% level itself, which takes twenty times the fits."""
    estimator, truth = Estimator(FAMILIES[family]), FAMILIES[family](*TYPICAL[family])
    random, p_values = np.random.default_rng(1), []
    for seed in range(60 if family in ("t", "skew_normal") else 200):
        data = condense(Sample(truth.draw(random, 40)))
        with np.errstate(all="ignore"), suppress(UndefinedError):
            model = estimator.estimate(data).model
            found = distances(model, data)
            p_values += [
                bootstrap_p_values(estimator, model, Rounding(), found, 40, Bootstrap(1, seed))
            ]
    share = np.mean(np.array(p_values) == 0.5, axis=0)
    assert share == pytest.approx([0.5, 0.5], abs=3 * 0.5 / math.sqrt(len(p_values)))


@pytest.mark.parametrize("family", ["normal", "lognormal", "exponential"])
def test_the_large_sample_null_agrees_with_the_table(family):
    model, sample = FAMILIES[family](*TYPICAL[family]), Sample(np.arange(1000.0))
    for ks, ad in (0.6, 0.3), (0.8, 0.6), (1.0, 1.0):
        found = Distances(ks / math.sqrt(1000), ad)
        expected = tabulated_p_values(TABULATED[family, "mle"], found, 1000)
        got = large_sample_p_values(model, sample, Rounding(), found)
        assert got == pytest.approx(expected, rel=0.1)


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
