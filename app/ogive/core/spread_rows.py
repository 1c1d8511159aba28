"""Choosing rows that look like all of them, and finding the extreme ones, without a sort."""

from functools import lru_cache

import numpy as np

from ogive.core.observations import Observations
from ogive.core.results import Floats, Ints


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
