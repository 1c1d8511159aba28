"""Populations like those that people bring, each with a known mean, quantiles and CDF."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cache

import numpy as np
from scipy import stats
from scipy.optimize import brentq
from scipy.special import ndtr


@dataclass(frozen=True)
class Population:
    name: str
    draw: Callable
    """From a generator and n to the values."""
    mean: float
    cdf: Callable
    quantile: Callable
    """The least value whose CDF reaches p."""


def _continuous(name, distribution, draw):
    return Population(name, draw, distribution.mean(), distribution.cdf, cache(distribution.ppf))


def _discrete(name, values, chances):
    values, chances = np.asarray(values, float), np.divide(chances, np.sum(chances))
    steps = np.append(0, chances.cumsum())

    def quantile(p):
        return values[steps[1:-1].searchsorted(p)]

    def cdf(x):
        return steps[values.searchsorted(x, "right")]

    return Population(
        name, lambda rng, n: quantile(rng.random(n)), float(values @ chances), cdf, quantile
    )


def binary(share):
    return _discrete(f"binary, {share * 100:g}%", [0, 1], [1 - share, share])


def lognormal(sigma):
    name = f"lognormal, σ = {sigma:g}"
    return _continuous(name, stats.lognorm(sigma), lambda rng, n: rng.lognormal(0, sigma, n))


def zero_heavy(share, amounts=None):
    """Revenue: `share` of the rows have an amount, and the others are 0."""
    amounts = amounts or lognormal(1)
    return Population(
        f"{1 - share:.0%} zeros",
        lambda rng, n: amounts.draw(rng, n) * (rng.random(n) < share),
        share * amounts.mean,
        lambda x: (1 - share) * (np.asarray(x) >= 0) + share * amounts.cdf(x),
        lambda p: amounts.quantile(1 - (1 - p) / share) if p > 1 - share else 0.0,
    )


NORMAL = _continuous("normal", stats.norm(), lambda rng, n: rng.normal(size=n))
EXPONENTIAL = _continuous("exponential", stats.expon(), lambda rng, n: rng.exponential(size=n))
SKEWED = lognormal(1)
VERY_SKEWED = lognormal(2)
HEAVY_TAILED = _continuous("t, 3 df", stats.t(3), lambda rng, n: rng.standard_t(3, n))
NO_VARIANCE = _continuous("Pareto(1.5)", stats.pareto(1.5), lambda rng, n: 1 + rng.pareto(1.5, n))
BINARY = binary(0.3)
RARE = binary(0.03)
COUNTS = _discrete("Poisson(2)", range(30), stats.poisson.pmf(range(30), 2))
OVERDISPERSED = _discrete(
    "overdispersed counts", range(200), stats.nbinom.pmf(range(200), 0.5, 0.2)
)
RATINGS = _discrete("ratings", range(1, 6), [7, 5, 12, 28, 48])
ROUNDED = replace(
    _discrete("", range(150, 191), np.diff(ndtr((np.arange(149.5, 191) - 170) / 2))),
    name="rounded normal",
)
ZERO_HEAVY = zero_heavy(0.4)
REVENUE = zero_heavy(0.05)

ORDINARY = [
    *(NORMAL, EXPONENTIAL, SKEWED, HEAVY_TAILED, BINARY, RARE),
    *(COUNTS, OVERDISPERSED, RATINGS, ROUNDED, ZERO_HEAVY),
]


def varied_weights(rng, n):
    """Weights that have nothing to do with the values, so any population keeps its truths."""
    return rng.lognormal(0, 0.7, n)


def heavy_rows(rng, n):
    """Each row's weight and SD: 8% of the rows carry 30% of the weight, with 3 times the SD."""
    is_heavy = rng.random(n) < 0.08
    return np.where(is_heavy, (0.3 / 0.08) / (0.7 / 0.92), 1.0), np.where(is_heavy, 3.0, 1.0)


def _mixed_cdf(x):
    return 0.7 * ndtr(x) + 0.3 * ndtr(np.divide(x, 3))


HEAVY_ROWS = Population(
    "heavy rows vary more",
    lambda rng, n: rng.normal(size=n) * np.where(rng.random(n) < 0.3, 3, 1),
    0.0,
    _mixed_cdf,
    cache(lambda p: brentq(lambda x: _mixed_cdf(x) - p, -50, 50)),
)
"""What normal values with the weights and SDs of `heavy_rows` stand for."""


def clusters(rng, n, count):
    """Each row's cluster, from 0, and its cluster's standard normal effect. Sizes are unequal."""
    shares = np.linspace(1, 3, count)
    labels = np.append(np.arange(count), rng.choice(count, n - count, p=shares / shares.sum()))
    return labels, rng.normal(size=count)[labels]
