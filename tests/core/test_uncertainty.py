import numpy as np
import pytest
from scipy import stats

from ogive.core.sample import Sample
from ogive.core.uncertainty.proportion import cumulative_limits, proportion_limits
from ogive.core.uncertainty.quantile import quantile_limits, size_for_both_limits
from ogive.core.uncertainty.standard_error import degrees_of_freedom, standard_error

X = np.random.default_rng(0).lognormal(size=500)


def test_the_standard_error_of_plain_or_counted_values_is_the_textbooks():
    counts = np.arange(500) % 3 + 1
    assert standard_error(X, Sample(X)) == pytest.approx(stats.sem(X))
    counted = Sample(X, counts.astype(float))
    assert standard_error(X, counted) == pytest.approx(stats.sem(X.repeat(counts)))
    assert degrees_of_freedom(counted) == counts.sum() - 1


@pytest.mark.parametrize(("events", "n"), [(0, 50), (4, 20), (10, 20), (290, 300), (30, 30)])
def test_a_proportions_limits_are_wilsons(events, n):
    expected = stats.binomtest(events, n).proportion_ci(method="wilson")
    assert np.ravel(proportion_limits(np.array([events / n]), n, 0.95)) == pytest.approx(expected)


@pytest.mark.parametrize("n", [10, 20, 30, 100, 1000])
def test_no_true_proportion_is_covered_less_than_92_percent_of_the_time(n):
    events, p = np.arange(n + 1), np.geomspace(1e-5, 0.5, 400)[:, None]
    lower, upper = proportion_limits(events / n, n, 0.95)
    coverage = (stats.binom.pmf(events, n, p) * ((lower <= p) & (p <= upper))).sum(axis=1)
    assert coverage.min() >= 0.92


def test_a_weighted_share_of_many_rows_has_the_design_based_error():
    x = np.random.default_rng(1).normal(size=50_000)
    sample = Sample(x, weights=np.where(x > 1, 9.0, 1.0))
    _, lower, upper = cumulative_limits(sample, np.array([1.0]), 0.95)
    assert upper - lower == pytest.approx(3.92 * standard_error(1.0 * (x <= 1), sample), rel=1e-3)


@pytest.mark.parametrize("p", [0.001, 0.1, 0.5, 0.99, 0.999])
def test_a_quantiles_limits_agree_with_scipy(p):
    got = quantile_limits(Sample(X), np.array([p]), 0.95)
    expected = stats.quantile_test(X, p=p).confidence_interval(0.95)
    assert [*got.lower, *got.upper] == pytest.approx(list(expected), nan_ok=True)


def test_a_two_sided_p99_needs_368_values():
    assert size_for_both_limits(0.99, 0.95) == 368
    uppers = [quantile_limits(Sample(X[:n]), np.array([0.99]), 0.95).upper[0] for n in (367, 368)]
    assert np.isnan(uppers).tolist() == [True, False]
