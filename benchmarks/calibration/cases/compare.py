"""n is the size of the level that is compared. The reference is as large, or ten times as large."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, ndtr, ndtri, stdtrit

from benchmarks.calibration import populations as of
from benchmarks.calibration.case import Case, covers, keeps_level

SIZES = 10, 30, 100, 1000
DECILES = np.arange(1, 10) / 10
BASE = {"x": ["x"], "factor": "g"}


def _table(reference, *levels, **columns):
    sizes = [len(each) for each in (reference, *levels)]
    return {
        "x": np.concatenate([reference, *levels]),
        "g": np.arange(len(sizes)).repeat(sizes),
    } | columns


def _alike(measure, has_ratio=True, rows=True):
    """The checks where the levels come from one population."""
    checks = [
        keeps_level(f"test of {measure}", "p_value", also=["adjusted_p_value"]),
        covers(f"difference of {measure}", "difference.lower", 0),
    ]
    checks += [covers(f"ratio of {measure}", "ratio.lower", 1)] * has_ratio
    return checks + _rows_alike() * rows


def _rows_alike():
    return [covers("superiority", "superiority.lower", 0.5), covers("deciles", "points.lower", 0)]


def _kind(population):
    return "proportions" if population.name.startswith("binary") else "means"


def _same(population, times, options=None, measure=None, weighted=False, **settings):
    def draw(rng, n):
        table = _table(population.draw(rng, n * times), population.draw(rng, n))
        return table | ({"w": of.varied_weights(rng, n * (times + 1))} if weighted else {})

    name = f"{population.name}, 1 to {times}" + ", weighted" * weighted
    options = BASE | (options or {}) | ({"weights": "w"} if weighted else {})
    checks = _alike(measure or _kind(population), bool(population.mean > 0.5), rows=not measure)
    return Case(name, draw, checks, options, **{"sizes": SIZES, "may_decline_below": 30} | settings)


def _doubled(population, options=None, measure="means", of_population=None):
    def draw(rng, n):
        return _table(population.draw(rng, n), 2 * population.draw(rng, n))

    difference = population.mean if of_population is None else of_population
    checks = [
        covers(f"difference of {measure}", "difference.lower", difference, excused_by="heavy_tail"),
        covers(f"ratio of {measure}", "ratio.lower", 2, excused_by="heavy_tail"),
        covers("deciles", "points.lower", np.array([population.quantile(p) for p in DECILES])),
    ]
    name = f"{population.name}, doubled"
    return Case(
        name,
        draw,
        checks,
        BASE | (options or {}),
        SIZES,
        np.inf if population is of.VERY_SKEWED else 100,
    )


def _welch_width(table):
    levels = [table["x"][table["g"] == g] for g in (0, 1)]
    variances = np.array([each.var(ddof=1) / len(each) for each in levels])
    df = variances.sum() ** 2 / (variances**2 / [len(each) - 1 for each in levels]).sum()
    return 2 * stdtrit(df, 0.975) * np.sqrt(variances.sum())


def _normal(spread, times):
    def draw(rng, n):
        return _table(rng.normal(10, 1, n * times), rng.normal(11, spread, n))

    checks = [
        covers("difference of means", "difference.lower", 1, textbook=_welch_width),
        covers("ratio of means", "ratio.lower", 1.1),
        covers("superiority", "superiority.lower", ndtr(1 / np.hypot(1, spread))),
        covers("deciles", "points.lower", 1 + (spread - 1) * ndtri(DECILES)),
    ]
    name = f"normal, SDs {spread:g} and 1, 1 to {times}"
    return Case(name, draw, checks, BASE, (10, 50, 1000), quick=50 if spread == 3 else None)


def _unlike(rng, n):
    return _table(rng.normal(of.SKEWED.mean, 1, 10 * n), of.SKEWED.draw(rng, n))


def _skewed_gains(rng, n):
    before = rng.normal(10, 3, n)
    return _table(before, before + of.SKEWED.draw(rng, n), id=np.tile(np.arange(n), 2))


def _shares(first, second):
    def draw(rng, n):
        return _table(*(1.0 * (rng.random(n) < share) for share in (first, second)))

    checks = [
        covers("difference of proportions", "difference.lower", second - first),
        covers("ratio of proportions", "ratio.lower", second / first),
    ]
    return Case(f"binary, {first:.0%} and {second:.0%}", draw, checks, BASE, SIZES, 100)


def _heavy_rows(rng, n):
    weights, spread = of.heavy_rows(rng, 2 * n)
    return _table(*(rng.normal(size=2 * n) * spread).reshape(2, n), w=weights)


def _clustered(count, treated, outcome, measure, options=None):
    """`treated` of the clusters are at the level; with None, every cluster is at both."""

    def draw(rng, n):
        labels, effects = of.clusters(rng, n, count)
        g = rng.integers(0, 2, n) if treated is None else rng.permutation(count)[labels] < treated
        effects += (
            g * rng.normal(0, 0.5, count)[labels] - (1 - g) * rng.normal(0, 0.5, count)[labels]
        )
        return {"x": outcome(rng, effects), "g": g.astype(int), "c": labels}

    name = f"{outcome.__name__[1:]}, {'all' if treated is None else treated} of {count} clusters"
    options = BASE | {"cluster": "c"} | (options or {})
    checks = _alike(f"{measure}, clustered", has_ratio=False)
    return Case(name, draw, checks, options, (10 * count,), np.inf if count < 40 else 0)


def _gaussian(rng, effects):
    return effects + rng.normal(size=len(effects))


def _skewed(rng, effects):
    return np.exp(_gaussian(rng, effects) * 0.7)


def _binary(rng, effects):
    return 1.0 * (rng.random(len(effects)) < expit(effects - 2.5))


def _paired(outcome, measure, options=None):
    def draw(rng, n):
        effects = np.tile(rng.normal(0, 1.5, n), 2)
        return _table(*outcome(rng, effects).reshape(2, n), id=np.tile(np.arange(n), 2))

    checks = _alike(f"{measure}, paired", has_ratio=outcome is _skewed)
    options = BASE | {"paired": "id"} | (options or {})
    return Case(f"{outcome.__name__[1:]} pairs", draw, checks, options, SIZES[:3], 100)


def _with_covariate(outcome, measure):
    def draw(rng, n):
        effects = rng.normal(0, 1.5, 4 * n)
        x = outcome(rng, effects)
        if outcome is _gaussian:  # The slopes differ, and the means do not.
            x[3 * n :] += effects[3 * n :]
        return _table(x[: 3 * n], x[3 * n :], z=outcome(rng, effects))

    checks = _alike(f"{measure}, with a covariate", has_ratio=False, rows=False)
    options = BASE | {"covariate": "z"}
    return Case(f"{outcome.__name__[1:]}, 1 to 3", draw, checks, options, SIZES, 30)


def _visits(rng, n):
    visits = rng.geometric(0.2, 3 * n)
    clicks = rng.binomial(visits, rng.beta(1, 5, 3 * n))
    return _table(clicks[n:], clicks[:n], d=np.roll(visits, -n))


def _four_levels(population, options=None, spreads=(1, 1, 1, 1)):
    def draw(rng, n):
        sizes = zip((3 * n, n, n, 2 * n), spreads, strict=True)
        return _table(*(population.draw(rng, size) * spread for size, spread in sizes))

    checks = [keeps_level("test of all levels", "omnibus.p_value")]
    name = f"{population.name}, four levels" + ", medians" * bool(options)
    return Case(name, draw, checks, BASE | (options or {}), SIZES[:3], 30)


MEDIAN, P95 = {"measure": "median"}, {"measure": "quantile", "prob": 0.95}
ONE_TO_TEN = [of.SKEWED, of.HEAVY_TAILED, of.BINARY, of.OVERDISPERSED, of.RATINGS, of.ZERO_HEAVY]

CASES = [
    *(_normal(spread, times) for spread, times in ((1, 1), (3, 10), (0.3, 10))),
    *(_same(each, 10) for each in ONE_TO_TEN),
    _same(of.RARE, 10, quick=30),
    *(_same(each, 10, may_decline_below=100) for each in (of.REVENUE, of.VERY_SKEWED)),
    *(_same(each, 1) for each in (of.SKEWED, of.ROUNDED)),
    _same(of.REVENUE, 1, sizes=(10, 30, 100, 10_000)),
    *(_doubled(each) for each in (of.EXPONENTIAL, of.SKEWED, of.ZERO_HEAVY, of.VERY_SKEWED)),
    *(_shares(*each) for each in ((0.02, 0.08), (0.3, 0.9))),
    *(_same(each, 3, weighted=True, sizes=SIZES[:3]) for each in (of.SKEWED, of.BINARY, of.RARE)),
    Case(
        "heavy rows vary more, weighted",
        _heavy_rows,
        _alike("means", False),
        BASE | {"weights": "w"},
        SIZES,
        30,
    ),
    *(_same(each, 3, MEDIAN, "medians", sizes=SIZES[:3]) for each in (of.SKEWED, of.RATINGS)),
    _same(of.SKEWED, 3, MEDIAN, "medians", weighted=True, sizes=(10, 30, 300)),
    _same(of.SKEWED, 1, P95, "p95", sizes=SIZES, may_decline_below=100),
    _doubled(of.SKEWED, MEDIAN, "medians", 1),
    *(
        _clustered(count, treated, _gaussian, "means")
        for count, treated in ((20, 2), (20, 10), (8, None))
    ),
    *(_clustered(count, treated, _skewed, "means") for count, treated in ((40, 8), (40, None))),
    *(
        _clustered(count, treated, _binary, "proportions")
        for count, treated in ((20, 4), (100, 50), (20, None))
    ),
    *(_clustered(40, treated, _skewed, "medians", MEDIAN) for treated in (15, None)),
    Case(
        "lognormal against normal, 1 to 10",
        _unlike,
        [covers("difference of means", "difference.lower", 0)],
        BASE,
        SIZES[:3],
    ),
    Case(
        "lognormal gains",
        _skewed_gains,
        [covers("difference of means, paired", "difference.lower", of.SKEWED.mean)],
        BASE | {"paired": "id"},
        SIZES[:3],
    ),
    _paired(_skewed, "means"),
    _paired(_binary, "proportions"),
    _paired(_gaussian, "medians", MEDIAN),
    _with_covariate(_gaussian, "means"),
    _with_covariate(_skewed, "means"),
    _with_covariate(_binary, "proportions"),
    Case(
        "clicks for each visit",
        _visits,
        _alike("ratios of sums"),
        BASE | {"denominator": "d"},
        SIZES,
        30,
    ),
    _four_levels(of.NORMAL, spreads=(1, 3, 1, 2)),
    *(_four_levels(each) for each in (of.SKEWED, of.RATINGS, of.RARE, of.REVENUE)),
    _four_levels(of.SKEWED, MEDIAN),
]
CASES = [replace(case, effort=0.5) for case in CASES]
