"""The standard error of a mean, or of any estimate that is nearly a mean of influence values.

With u the rows' influence values less their mean, the variance is n / (n − 1) · Σ (w u)² / (Σ w)².
That is the linearised, or design-based, variance of a sample drawn with replacement (Binder 1983),
as in R's `survey`. Without weights it is s² / n. Kish's effective size gives the same only where
the weights have nothing to do with the spread of u.
"""

import math
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.moments import BLOCK
from ogive.core.observations import Observations
from ogive.core.results import Floats
from ogive.core.sample import Sample
from ogive.core.scaling import unit_of

WeightedVariance = Literal["design", "kish"]


class WeightedMeanError(NamedTuple):
    linearised: float
    unbiased: float
    """With each residual scaled for its leverage (Bell and McCaffrey 2002)."""
    skewness: float
    """Of the mean."""


def weighted_mean_error(sample: Sample) -> WeightedMeanError:
    """With h the shares of the weight, a residual's variance is 1 − 2h + Σh² times a value's."""
    assert sample.w is not None
    n, unit = sample.n, unit_of(sample.x[[0, -1]])
    sums = np.zeros(3)
    for start in range(0, sample.length, BLOCK):
        x, w = sample.x[start : start + BLOCK], sample.w[start : start + BLOCK]
        terms = (x / unit - sample.moments.mean / unit) * w
        squares = terms * terms
        shrinkage = 1 + 1 / sample.effective_n - w * (2 / n)
        sums += terms @ terms, terms @ (terms / shrinkage), squares @ terms
    linearised, unbiased = np.sqrt(sums[:2] / (n * (n - 1), n * n)) * unit
    return WeightedMeanError(float(linearised), float(unbiased), float(sums[2] / sums[0] ** 1.5))


def standard_error_of_mean(sample: Sample, variance: WeightedVariance = "design") -> float:
    if sample.sampled and variance == "design":
        return sample.remember(weighted_mean_error).linearised
    return sample.moments.std / math.sqrt(sample.effective_n)


def standard_error(influence: Floats, data: Observations, weights: Floats | None = None) -> float:
    """For a mean, `influence` is the values. Give `weights` if the rows were reordered."""
    if data.n < 2:
        return math.nan
    weights, unit = data.weights if weights is None else weights, unit_of(influence)
    u = influence / unit
    u -= u[0]  # Equal values give exactly 0.
    u -= u.mean() if weights is None else u @ weights / data.n
    weighted = u if weights is None else u * weights
    squares = float(weighted @ (weighted if data.sampled else u))
    return math.sqrt(squares / data.n / (data.n - 1)) * unit


def degrees_of_freedom(data: Observations) -> float:
    """Satterthwaite's (1946), for that variance: n − 1, or (Σ w²)² / Σ w⁴ − 1 and at least 1."""
    if data.weights is None or not data.sampled:
        return data.n - 1.0
    blocks = (np.square(data.weights[at : at + BLOCK]) for at in range(0, data.length, BLOCK))
    fourth_powers = sum(float(squares @ squares) for squares in blocks)
    return max((data.n**2 / data.effective_n) ** 2 / fourth_powers - 1, 1.0)
