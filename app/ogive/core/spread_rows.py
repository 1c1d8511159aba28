"""Choosing rows that look like all of them, and finding the extreme ones, without a sort."""

from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ogive.core.observations import Observations
from ogive.core.results import Floats, Ints

_CANDIDATES_PER_ROW = 16


class ShownRows(NamedTuple):
    rows: Ints
    """Ascending positions."""
    weight: Floats
    """The number of observations that each stands for."""


def every_row(data: Observations) -> ShownRows:
    weight = np.ones(data.length) if data.weights is None else data.weights
    return ShownRows(np.arange(data.length), weight)


def thinned_rows(data: Observations, extremes: Ints, budget: int, along: Floats) -> ShownRows:
    """The `extremes`, which stand for themselves, and a fair sample that stands for the rest.

    The sample is taken at even steps through a larger one sorted by `along`, a value for each row
    (Neyman's double sampling, 1938). So even the tails of `along` get their true weight. The
    weights total n, unless the extremes use up the budget.
    """
    extremes = distinct_rows(extremes)
    own = np.ones(len(extremes)) if data.weights is None else data.weights[extremes]
    count = budget - len(extremes)
    if count <= 0:
        return ShownRows(extremes, own)
    candidates = spread_rows(data, min(_CANDIDATES_PER_ROW * budget, 2 * data.length))
    candidates = candidates[~np.isin(candidates, extremes, kind="table")]
    if not len(candidates):
        return ShownRows(extremes, own)
    steps = ((np.arange(count) + 0.5) * (len(candidates) / count)).astype(np.int64)
    fair, times = np.unique(candidates[along[candidates].argsort()[steps]], return_counts=True)
    rows = np.concatenate([extremes, fair])
    weight = np.concatenate([own, times * ((data.n - own.sum()) / count)])
    order = rows.argsort()
    return ShownRows(rows[order], weight[order])


def spread_rows(data: Observations, count: int) -> Ints:
    """About `count` ascending positions, one from each equal share of the weight.

    The place within each share is pseudo-random, so that a period in the rows cannot hide.
    A heavy row may come more than once.
    """
    shares = _jittered(count)
    if data.weights is None:
        return (shares * data.length).astype(np.int64)
    return data.weights.cumsum()[:-1].searchsorted(shares * data.n, "right")


@lru_cache(maxsize=8)
def _jittered(count: int) -> Floats:
    return (np.arange(count) + np.random.default_rng(0).random(count)) / count


def largest(values: Floats, count: int) -> Ints:
    """The positions of the `count` largest values, in no particular order."""
    # The count-th largest of a subset is a floor that few of all the values reach.
    subset = values[:: max(int((len(values) / count) ** 0.5), 1)]
    candidates = (values >= np.partition(subset, -count)[-count]).nonzero()[0]
    chosen: Ints = candidates[values[candidates].argpartition(-count)[-count:]]
    return chosen


def distinct_rows(*positions: Ints) -> Ints:
    """The union, ascending."""
    rows = np.concatenate(positions)
    rows.sort()
    return rows.compress(np.append(True, rows[1:] != rows[:-1]))
