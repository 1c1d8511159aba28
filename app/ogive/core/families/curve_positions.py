"""Where to evaluate a distribution, so that straight lines through the points show it."""

import math
from functools import lru_cache

import numpy as np

from ogive.core.families.base import Family
from ogive.core.results import Floats
from ogive.core.sample import Sample

_BODY = np.array([0.0005, 0.9995])
_FARTHEST_SCORE = 7.0
_NOTHING = np.empty(0)


def landmarks(sample: Sample, budget: int) -> Floats:
    """Its extremes and, for its ECDF, a quarter of the budget in even quantiles between them."""
    steps = (budget - 2) // 4 + 1
    x = sample.x[sample.position_of(np.arange(steps + 1.0) * (sample.n / steps))]
    x[0], x[-1] = sample.min, sample.max  # Even if they weigh next to nothing.
    return x


def curve_positions(model: Family, budget: int, observed: Floats = _NOTHING) -> Floats:
    """At most `budget` ascending points that span 99.9% of the model, and a sample's landmarks.

    Half are the model's quantiles, even in normal score, which follow the density however heavy
    its tails and however far an outlier. The rest are even. A discrete family gets whole numbers:
    all of them, budget permitting.
    """
    low, high = _span(model, observed)
    if model.discrete and high - low < budget:
        return np.arange(low, high + 1)
    ends, inner = np.array([low, high]), observed[1:-1]
    even, of_model = _shares(budget, len(inner))
    first, last = model.scores(ends).tolist()
    first, last = max(first, -_FARTHEST_SCORE), min(last, _FARTHEST_SCORE)
    quantiles = model.at_scores(first + (last - first) * of_model)
    x = np.concatenate([ends, low + (high - low) * even, quantiles, inner])
    if model.discrete:
        x = x.round()
    x.sort()
    x = x[x.searchsorted(low) : x.searchsorted(high, "right")]
    is_new = x[1:] > x[:-1]
    return x if np.count_nonzero(is_new) == len(is_new) else np.append(x[:1], x[1:][is_new])


@lru_cache(maxsize=4)
def _shares(budget: int, taken: int) -> tuple[Floats, Floats]:
    """Between 0 and 1: of the span, and of the model's normal scores."""
    of_model = (budget - 2) // 2
    even = budget - 2 - of_model - taken
    return (
        np.arange(1, even + 1) / (even + 1),
        np.arange(0.9, of_model) / (of_model + 1),  # Off centre, so no middle is taken twice.
    )


def _span(model: Family, observed: Floats) -> tuple[float, float]:
    low, high = model.quantile(_BODY).tolist()
    if len(observed):
        low, high = min(low, observed.item(0)), max(high, observed.item(-1))
    if not math.isfinite(high - low):
        raise OverflowError
    # A density that ends just outside that span, as the uniform's does, is drawn to its end.
    for end in filter(math.isfinite, model.support):
        is_close = 0 < max(low - end, end - high) < (high - low) / 100
        if is_close and math.isfinite(model.log_density(np.array([float(end)]))[0]):
            low, high = min(low, end), max(high, end)
    return float(low), float(high)
