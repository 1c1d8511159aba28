import numpy as np
import pytest
from scipy import stats

from ogive.core.families.catalogue import FAMILIES
from ogive.core.fitting.distances import distances
from ogive.core.fitting.estimator import Estimator
from ogive.core.fitting.quadrature import Quadrature, condense
from ogive.core.sample import Sample
from tests.families import IN_SCIPY, TYPICAL, sample_of
from tests.references import plotting_positions

N = 30_011
random = np.random.default_rng(0)
AWKWARD = {
    "rounded": random.lognormal(3, 1, N).round(1) + 0.1,
    "heavy": random.lognormal(0, 4, N),
    "two clumps": np.append(random.normal(5, 0.001, N // 3), random.normal(1000, 50, N)),
    "outlier": np.append(random.normal(10, 1, N), 1e9),
    "offset": random.normal(1e6, 1, N),
    "huge": random.lognormal(0, 1, N) * 1e200,
    "tiny": random.lognormal(0, 1, N) * 1e-200,
    "million": random.weibull(1.5, 1_000_000),
}
CASES = [(name, sample_of(name, N)) for name in TYPICAL] + [
    (name, x) for x in AWKWARD.values() for name in ("normal", "lognormal", "weibull")
]


@pytest.fixture(autouse=True)
def _overflow_is_silent_as_in_the_service():
    with np.errstate(all="ignore"):
        yield


@pytest.mark.parametrize("kind", [None, "counts", "weights"])
@pytest.mark.parametrize(("family", "x"), CASES)
def test_the_condensed_sample_gives_the_whole_samples_fit(family, x, kind):
    masses = {kind: np.random.default_rng(1).geometric(0.6, len(x)) * 1.0} if kind else {}
    sample, estimator = Sample(x, **masses), Estimator(FAMILIES[family])
    short, whole = condense(sample), Quadrature(sample, sample.x, sample.w)
    got, exact = estimator.estimate(short), estimator.estimate(whole)
    model = exact.model
    misses = np.subtract(*(list(each.model.parameters.values()) for each in (got, exact)))
    assert (np.abs(misses) <= 1e-4 * np.array(exact.std_errors)).all()
    short_loglik, loglik = (len(x) * d.mean(model.log_density(d.x)) for d in (short, whole))
    assert short_loglik == pytest.approx(loglik, abs=1e-3)
    (short_ks, short_ad), (ks, ad) = distances(model, short), distances(model, whole)
    assert short_ks == pytest.approx(ks, abs=1e-12 if kind else 1e-15)
    assert short_ad == pytest.approx(ad, rel=1e-6, abs=1e-4)


def test_a_million_values_need_few_nodes_and_keep_their_mean_and_variance():
    x = AWKWARD["million"]
    data = condense(Sample(x))
    assert len(data.x) < 40_000
    assert [data.moments.mean, data.moments.std] == pytest.approx([x.mean(), x.std(ddof=1)], 1e-13)


@pytest.mark.parametrize("family", ["normal", "gamma", "t", "beta", "skew_normal"])
@pytest.mark.parametrize("n", [7, 12_289])
def test_the_distances_are_the_textbook_sums(family, n):
    x, reference = np.sort(sample_of(family, n)), IN_SCIPY[family](*TYPICAL[family])
    ks, ad = distances(FAMILIES[family](*TYPICAL[family]), condense(Sample(x)))
    middle, cdf = plotting_positions(n), reference.cdf(x)
    assert ks == pytest.approx(stats.ks_1samp(x, reference.cdf, method="asymp").statistic)
    exact = -n - 2 * (middle @ np.log(cdf) + (1 - middle) @ np.log1p(-cdf))
    assert ad == pytest.approx(exact, abs=1e-4)
