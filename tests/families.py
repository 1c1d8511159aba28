"""Members of each family, beside SciPy's."""

import math

import numpy as np
from scipy import stats

from ogive.core.families.catalogue import FAMILIES

IN_SCIPY = {
    "normal": stats.norm,
    "lognormal": lambda mu, sigma: stats.lognorm(sigma, scale=math.exp(mu)),
    "exponential": lambda rate: stats.expon(scale=1 / rate),
    "gamma": lambda shape, rate: stats.gamma(shape, scale=1 / rate),
    "weibull": lambda shape, scale: stats.weibull_min(shape, scale=scale),
    "t": lambda location, scale, df: stats.t(df, location, scale),
    "skew_normal": lambda location, scale, shape: stats.skewnorm(shape, location, scale),
    "beta": stats.beta,
    "uniform": lambda low, high: stats.uniform(low, high - low),
    "pareto": lambda shape, scale: stats.pareto(shape, scale=scale),
    "poisson": stats.poisson,
    "binomial": stats.binom,
    "negative_binomial": stats.nbinom,
}
TYPICAL = {
    "normal": (3, 2),
    "lognormal": (1, 0.7),
    "exponential": (0.25,),
    "gamma": (2.5, 0.5),
    "weibull": (1.7, 3),
    "t": (1, 2, 5),
    "skew_normal": (1, 2, 3),
    "beta": (2, 5),
    "uniform": (-1, 4),
    "pareto": (5, 2),
    "poisson": (4.5,),
    "binomial": (12, 0.6),
    "negative_binomial": (2.5, 0.3),
}


def named(family, values):
    return dict(zip(FAMILIES[family].parameter_names(), values, strict=True))


def sample_of(family, n, values=None, seed=0):
    model = IN_SCIPY[family](*(values or TYPICAL[family]))
    return model.rvs(n, random_state=np.random.default_rng(seed)).astype(float)


def scipy_loglik(family, values, x):
    model = IN_SCIPY[family](*values)
    return (model.logpmf if FAMILIES[family].discrete else model.logpdf)(x).sum()
