"""Poisson and binomial terms that stay accurate for any size of argument (Loader 2000).

Written with ln Γ, they are small differences of huge numbers. Here the large parts of Stirling's
formula are cancelled by hand. The gamma, beta and negative binomial are made of the same terms.
"""

import math

import numpy as np
from scipy.special import gammaln, xlogy

from ogive.core.results import Floats

_SERIES_FROM = 30


def log_poisson(k: Floats | float, mean: Floats | float) -> Floats:
    """ln(meanᵏ exp(−mean) / k!), for any real k ≥ 0."""
    direct = np.asarray(xlogy(k, mean) - mean - gammaln(k + 1.0))
    if np.max(k, initial=0) < _SERIES_FROM:
        return direct
    large = np.maximum(k, _SERIES_FROM)
    inverse = 1 / (large * large)
    stirling_error = (1 / 12 - inverse * (1 / 360 - inverse * (1 / 1260 - inverse / 1680))) / large
    saddle = -large * divergence(mean, large) - stirling_error - np.log(math.tau * large) / 2
    return np.where(np.less(k, _SERIES_FROM), direct, saddle)


def log_binomial(successes: Floats | float, failures: Floats | float, p: Floats | float) -> Floats:
    """The logarithm of the binomial mass, for any real numbers of successes and failures."""
    n = successes + failures
    return log_poisson(successes, n * p) + log_poisson(failures, n * (1 - p)) - log_poisson(n, n)


def divergence(x: Floats | float, centre: Floats | float) -> Floats:
    """r − 1 − ln r for r = x / centre, without the loss near r = 1."""
    u = np.subtract(x, centre) / centre
    series = u * u * (1 / 2 - u * (1 / 3 - u * (1 / 4 - u / 5)))
    return np.where(np.abs(u) < 1e-3, series, u - np.log(np.divide(x, centre)))
