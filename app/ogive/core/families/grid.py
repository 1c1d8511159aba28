"""Where to evaluate a distribution, so that straight lines through the points show it."""

import math

import numpy as np
from scipy.special import ndtr, ndtri

from ogive.core.families.base import Family
from ogive.core.results import Floats
from ogive.core.sample import Sample

_BODY = np.array([0.0005, 0.9995])
_FARTHEST_SCORE = 7.0


def grid(model: Family, budget: int, sample: Sample | None = None) -> Floats:
    """At most `budget` ascending points that span 99.9% of the model, and the sample.

    Half are the model's quantiles, even in normal score, which follow the density however heavy
    its tails and however far an outlier. A quarter are the sample's, for its ECDF. The rest are
    even. A discrete family gets whole numbers: all of them, budget permitting.
    """
    low, high = _span(model, sample)
    if model.discrete and high - low < budget:
        return np.arange(low, high + 1)
    of_model, of_sample = (budget - 2) // 2, 0 if sample is None else (budget - 2) // 4
    even = budget - of_model - of_sample
    share = np.arange(even) / (even - 1)
    parts = [low * (1 - share) + high * share]
    first, last = ndtri(model.cdf(np.array([low, high]))).tolist()
    first, last = max(first, -_FARTHEST_SCORE), min(last, _FARTHEST_SCORE)
    # Off centre, so that a symmetric model's middle is not taken twice.
    scores = first + np.arange(0.9, of_model) * ((last - first) / (of_model + 1))
    parts.append(model.quantile(ndtr(scores)))
    if sample is not None and of_sample:
        parts.append(
            sample.x[sample.position_of(np.arange(0.5, of_sample) * (sample.n / of_sample))]
        )
    x = np.concatenate(parts)
    if model.discrete:
        x = x.round()
    x.sort()
    keep = (x >= low) & (x <= high)
    keep[1:] &= x[1:] > x[:-1]
    return x[keep]


def _span(model: Family, sample: Sample | None) -> tuple[float, float]:
    low, high = model.quantile(_BODY).tolist()
    if sample is not None:
        low, high = min(low, sample.min), max(high, sample.max)
    if not math.isfinite(high - low):
        raise OverflowError
    # A density that stops short close by, as the uniform's does, is drawn to its end.
    for end in model.support:
        is_close = 0 < max(low - end, end - high) < (high - low) / 100
        if is_close and math.isfinite(model.log_density(np.array([float(end)]))[0]):
            low, high = min(low, end), max(high, end)
    return float(low), float(high)
