"""Ranks of values that may be tied, weighted or missing."""

import numpy as np

from ogive.core.results import Floats, Ints


def dense_ranks(column: Floats) -> Ints:
    """From 0, with ties equal and no rank skipped; −1 where the value is missing."""
    ranks, present = np.full(len(column), -1), ~np.isnan(column)
    ranks[present] = np.unique(column[present], return_inverse=True)[1]
    return ranks


def mid_ranks(ranks: Ints, weights: Floats | None) -> Floats:
    """From dense ranks: the weight below each value plus half of its ties'. NaN where missing."""
    masses = np.bincount(ranks + 1, weights, minlength=1)
    middles: Floats = masses.cumsum() - masses / 2
    middles[0] = np.nan
    return middles.take(ranks + 1)
