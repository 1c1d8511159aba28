from benchmarks.calibration.case import Case, covers
from benchmarks.calibration.families import shared_cases, true_family
from benchmarks.calibration.populations import NORMAL, RATINGS, ROUNDED, SKEWED, varied_weights


def _band(label):
    return [covers(label, "points.lower", lambda series: series["points"].sample, at_once=True)]


def _known(name, parameters, **settings):
    values, options = tuple(parameters.values()), {"parameters": parameters}
    return true_family(name, _band("band, known model"), values, options=options, **settings)


def _two_samples(population, share=1, weighted=False, **settings):
    """The reference has `share` times n values."""

    def draw(rng, n):
        total = n + round(share * n)
        table = {"x": population.draw(rng, total), "g": (rng.permutation(total) < n).astype(int)}
        return table | ({"w": varied_weights(rng, total)} if weighted else {})

    options = {"x": ["x"], "by": ["g"], "reference": "0"} | ({"weights": "w"} if weighted else {})
    label = f"{population.name}, reference of {share:g} n" + ", weighted" * weighted
    return Case(label, draw, _band("band, two samples"), options, may_decline_below=30, **settings)


_HEIGHTS = {"mu": 170, "sigma": 7}
CASES = [
    *shared_cases(_band("band, fitted model"), {}),
    _known("normal", _HEIGHTS, quick=100),
    _known("normal", _HEIGHTS, step=1),
    _known("normal", _HEIGHTS, weighted=True),
    _known("exponential", {"rate": 0.05}, step=1),
    _known("poisson", {"lambda": 4.5}, effort=0.5),
    _two_samples(NORMAL, quick=200),
    _two_samples(SKEWED, 0.2, sizes=(10, 30, 100, 1000)),
    _two_samples(SKEWED, 10, sizes=(10, 100, 1000)),
    _two_samples(ROUNDED),
    _two_samples(RATINGS),
    _two_samples(NORMAL, weighted=True, sizes=(10, 30, 100, 1000)),
]
