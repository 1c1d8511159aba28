"""Choosing which of many ordered observations to return, and how many each stands for."""

import numpy as np
from scipy.special import ndtr, ndtri

from ogive.core.results import Floats, Ints

_KEPT_AT_EACH_END = 10


def ranks_keeping_tails(n: int, budget: int) -> Ints:
    """At most `budget` ascending ranks from 0 to n − 1, with the ten at each end.

    The rest are even in normal score, which spaces them evenly along a normal QQ plot.
    """
    if n <= budget:
        return np.arange(n)
    ends = min(_KEPT_AT_EACH_END, budget // 2)
    inner = budget - 2 * ends
    if not inner:
        return np.concatenate([np.arange(ends), np.arange(n - ends, n)])
    # Each step is one rank plus a share of the slack, so that no rank is taken twice.
    even = (np.arange(inner) + 0.5) / inner
    reach = float(ndtri(ends / n))
    share = (ndtr(reach * (1 - 2 * even)) - ends / n) / (1 - 2 * ends / n)
    middle = ends + np.arange(inner) + (share * (n - budget) + 0.5).astype(np.int64)
    return np.concatenate([np.arange(ends), middle, np.arange(n - ends, n)])


def nearest_rank_bounds(ranks: Ints, n: int) -> Ints:
    """Cuts 0 to n into a run for each ascending rank: the ranks that are nearest to it.

    Run i is from `bounds[i]` up to `bounds[i + 1]`, so the differences are the points' weights.
    """
    if not len(ranks):
        return np.zeros(1, np.int64)
    return np.concatenate([[0], (ranks[:-1] + ranks[1:]) // 2 + 1, [n]])


def top_positions(scores: Floats, budget: int) -> Ints:
    """The ascending positions of the highest scores. Of equal scores, the earlier are kept."""
    if len(scores) <= budget:
        return np.arange(len(scores))
    return np.sort(np.argsort(-scores, kind="stable")[:budget])
