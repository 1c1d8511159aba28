"""The binomial and Poisson families, each with its canonical link."""

import math
from collections.abc import Callable
from typing import NamedTuple

import numpy as np
from scipy.special import expit, gammaln, xlogy

from ogive.core.models.specification import ResponseFamily
from ogive.core.results import Floats

_FARTHEST = 300.0
"""A linear predictor is held within this, so that no variance is 0 or infinite."""


class RowTerms(NamedTuple):
    residual: Floats
    """y − μ."""
    variance: Floats
    """V(μ), which is also the slope of μ."""
    cost: Floats
    """Minus the log-likelihood, less what does not depend on μ."""


class Link(NamedTuple):
    forward: Callable[[float], float]
    inverse: Callable[[Floats], Floats]
    moments: Callable[[Floats, Floats], RowTerms]
    """Of the linear predictor and y."""
    variance_slope: Callable[[Floats], Floats]
    """dV/dμ, of the linear predictor."""
    least_cost: Callable[[Floats], Floats]
    """The cost where μ = y."""
    constant_cost: Callable[[Floats], Floats]
    """What the cost leaves out."""


def _binomial_moments(linear: Floats, y: Floats) -> RowTerms:
    sign = 2 * y - 1
    # Against what was observed, so that a near-certain row keeps its digits.
    odds = np.exp(np.clip(-sign * linear, -_FARTHEST, _FARTHEST))
    total = 1 + odds
    miss = odds / total
    return RowTerms(sign * miss, miss / total, np.log(total))


def _poisson_moments(linear: Floats, y: Floats) -> RowTerms:
    linear = np.clip(linear, -_FARTHEST, _FARTHEST)
    mean = np.exp(linear)
    return RowTerms(y - mean, mean, mean - y * linear)


LINKS: dict[ResponseFamily, Link] = {
    "binomial": Link(
        lambda mean: math.log(mean) - math.log1p(-mean),
        expit,
        _binomial_moments,
        lambda linear: -np.tanh(linear / 2),
        np.zeros_like,
        np.zeros_like,
    ),
    "poisson": Link(
        math.log,
        np.exp,
        _poisson_moments,
        np.ones_like,
        lambda y: y - xlogy(y, y),
        lambda y: gammaln(y + 1),
    ),
}
