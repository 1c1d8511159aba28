"""Where to evaluate a distribution, so that straight lines through the points show it."""

import math
from functools import lru_cache

import numpy as np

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
    even, of_model, of_sample = _shares(budget, sample is not None)
    first, last = model.scores(np.array([low, high])).tolist()
    first, last = max(first, -_FARTHEST_SCORE), min(last, _FARTHEST_SCORE)
    parts = [
        np.array([low, high]),
        low + (high - low) * even,
        model.at_scores(first + (last - first) * of_model),
    ]
    if sample is not None:
        parts.append(sample.x[sample.position_of(of_sample * sample.n)])
    x = np.concatenate(parts)
    if model.discrete:
        x = x.round()
    x.sort()
    x = x[x.searchsorted(low) : x.searchsorted(high, "right")]
    is_new = x[1:] > x[:-1]
    return x if np.count_nonzero(is_new) == len(is_new) else np.append(x[:1], x[1:][is_new])


@lru_cache(maxsize=4)
def _shares(budget: int, has_sample: bool) -> tuple[Floats, Floats, Floats]:
    """Between 0 and 1: of the span, of the model's normal scores, and of the sample."""
    of_model, of_sample = (budget - 2) // 2, (budget - 2) // 4 if has_sample else 0
    even = budget - 2 - of_model - of_sample
    return (
        np.arange(1, even + 1) / (even + 1),
        np.arange(0.9, of_model) / (of_model + 1),  # Off centre, so no middle is taken twice.
        np.arange(0.5, of_sample) / of_sample,
    )


def _span(model: Family, sample: Sample | None) -> tuple[float, float]:
    low, high = model.quantile(_BODY).tolist()
    if sample is not None:
        low, high = min(low, sample.min), max(high, sample.max)
    if not math.isfinite(high - low):
        raise OverflowError
    # A density that stops short close by, as the uniform's does, is drawn to its end.
    for end in filter(math.isfinite, model.support):
        is_close = 0 < max(low - end, end - high) < (high - low) / 100
        if is_close and math.isfinite(model.log_density(np.array([float(end)]))[0]):
            low, high = min(low, end), max(high, end)
    return float(low), float(high)
