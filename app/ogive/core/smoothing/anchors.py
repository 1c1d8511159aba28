"""Choosing the values of x at which to compute a curve that is drawn straight between them."""

from collections.abc import Callable

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.scaling import unit_of

_EVERY_VALUE_UP_TO = 512
_TAIL = 32
_TOLERANCE = 0.001
"""As a share of the curve's range."""
_MOST_ANCHORS = 4096


def first_anchors(along: Sample, span: float) -> Ints:
    """Positions in x: every distinct value, or some even in x and as many even in rank.

    Those even in rank keep a far value or a long tail from straightening the bulk of the curve.
    In the tails, where one row can bend the curve, they close up to every value.
    """
    starts = along.run_bounds[:-1]
    count = int(min(max(12 / span, 48), 1024))
    if len(starts) <= max(_EVERY_VALUE_UP_TO, 2 * count):
        return starts
    x, shares = along.x, np.arange(count + 1) / count
    grid = along.min * (1 - shares) + along.max * shares
    by_value = x.searchsorted(grid).clip(max=len(x) - 1)
    tail = np.append(np.arange(_TAIL), np.floor(np.geomspace(_TAIL, along.n / count + _TAIL, 12)))
    ranks = np.concatenate([np.floor(shares * (along.n - 1)), tail, along.n - 1 - tail])
    # Where a step of the grid falls in a gap, the curve needs an anchor on each side of it.
    is_gap = x[by_value] - x[by_value - 1] > along.max / count - along.min / count
    chosen = by_value, by_value[is_gap] - 1, along.position_of(np.append(ranks, along.n) + 0.5), [0]
    return np.unique(x.searchsorted(x[np.concatenate(chosen)]))


def refine(x: Floats, anchors: Ints, fit: Callable[[Ints], Floats]) -> tuple[Ints, Floats]:
    """Adds an anchor amid each two, and again on both sides of any that was off their line."""
    fitted = fit(anchors)
    left, right = anchors[:-1], anchors[1:]
    while len(left) and len(anchors) < _MOST_ANCHORS:
        check_deadline()
        first = x.searchsorted(x[left], "right")
        left, first, right = (each[first < right] for each in (left, first, right))
        if not len(left):
            break
        middle = x.searchsorted((x[left] + x[right]) / 2).clip(first, right - 1)
        middle = x.searchsorted(x[middle])
        heights = fit(middle)
        errors = np.abs(heights - np.interp(x[middle], x[anchors], fitted))
        allowed = _TOLERANCE * np.ptp(fitted) + 1e-12 * np.abs(heights)
        if len(x) <= _MOST_ANCHORS and (errors > 3 * allowed).any():
            # So rough a curve may also bend between anchors that agree.
            every_value = np.unique(x, return_index=True)[1]
            return every_value, fit(every_value)
        is_off, adds_detail = errors > allowed, errors > allowed / 1000
        places = anchors.searchsorted(middle[adds_detail])
        anchors = np.insert(anchors, places, middle[adds_detail])
        fitted = np.insert(fitted, places, heights[adds_detail])
        left = np.column_stack([left, middle])[is_off].ravel()
        right = np.column_stack([middle, right])[is_off].ravel()
    return anchors, fitted


def simplify(x: Floats, y: Floats, budget: int) -> Ints:
    """The positions of `budget` points, dropping first those nearest to their neighbours' line."""
    x, kept = x / unit_of(x), np.arange(len(x))
    while (excess := len(kept) - budget) > 0:
        before, each, after = kept[:-2:2], kept[1:-1:2], kept[2::2]
        share = (x[each] - x[before]) / (x[after] - x[before])
        errors = np.abs(y[before] + share * (y[after] - y[before]) - y[each])
        dropped = errors.argsort(kind="stable")[: min(excess, len(each) // 4 + 1)]
        kept = np.delete(kept, 2 * dropped + 1)
    return kept
