"""Limits that the data cannot pass, and reflection at them (Schuster 1985)."""

import math
from collections.abc import Callable

import numpy as np

from ogive.core.kde.kernels import Kernel
from ogive.core.results import Floats, UndefinedError
from ogive.core.sample import Sample
from ogive.core.ties import find_ties

Bounds = tuple[float, float]
"""An open end is infinite."""
OPEN: Bounds = -math.inf, math.inf

_MAX_REFLECTIONS = 50
_WIDE_BESIDE_A_COUNT = 5
"""From this bandwidth, counting the values at a limit twice lifts the curve by under a tenth."""
_PROBES = (np.arange(500) + 0.5) / 500


def natural_bounds(sample: Sample, kernel: Kernel, bandwidth: float) -> Bounds:
    """The limits 0, 1 and 100 that the data respects although the open estimate would not."""

    def holds(limit: float) -> bool:
        beyond = _share_beyond(sample, kernel, bandwidth, limit)
        return beyond * sample.effective_n >= 3 or (sample.effective_n >= 10 and beyond >= 0.05)

    low, high = OPEN
    if sample.min >= 0:
        low = 0.0 if holds(0) else low
        high = next((top for top in (1.0, 100.0) if sample.max <= top and holds(top)), high)
    elif sample.max <= 0 and holds(0):
        high = 0.0
    return low, high


def bounds_at_masses(sample: Sample, rest: Sample, natural: Bounds, bandwidth: float) -> Bounds:
    """A point mass at an extreme, such as a timeout, is a limit to the `rest` of the values.

    A whole number stands for half a unit on either side, so its limit is there. Reflecting at the
    number itself would double its height.
    """
    low = sample.min if sample.min < rest.min else natural[0]
    high = sample.max if sample.max > rest.max else natural[1]
    is_reached = low >= rest.min - 1 or high <= rest.max + 1
    if is_reached and bandwidth < _WIDE_BESIDE_A_COUNT and find_ties(rest).step == 1:
        low = rest.min - 0.5 if rest.min == low or rest.min - 1 == low == sample.min else low
        high = rest.max + 0.5 if rest.max == high or rest.max + 1 == high == sample.max else high
    return low, high


def _share_beyond(sample: Sample, kernel: Kernel, bandwidth: float, limit: float) -> float:
    reach = kernel.reach * bandwidth
    first, stop = sample.span_of(limit - reach, limit + reach)
    if first == stop:
        return 0.0
    before, through = sample.mass_before(np.array([first, stop])).tolist()
    if through - before > len(_PROBES):  # Evenly spaced ranks stand in for many values.
        near, w = sample.x[sample.position_of(before + _PROBES * (through - before))], None
    else:
        near, w = sample.part(slice(first, stop))
    tails = kernel.tail(np.abs(near - limit) / bandwidth)
    beyond = tails.sum() * (through - before) / len(near) if w is None else tails.dot(w)
    return float(beyond) / sample.n


def reflected(
    density: Callable[[Floats], Floats], at: Floats, bounds: Bounds, reach: float
) -> Floats:
    """The open `density` at each position plus that at its mirror images, and 0 out of bounds."""
    if bounds == OPEN:
        return density(at)
    low, high = bounds
    if reach > _MAX_REFLECTIONS * (high - low):
        raise UndefinedError("bandwidth_too_wide", "The bandwidth dwarfs the span of the bounds.")
    total = density(at)
    for wall, other in (bounds, (high, low)):
        near = (np.abs(at - wall) < 2 * reach).nonzero()[0]
        if len(near):
            # With two bounds, each image is reflected again in the other.
            image, passed = wall + (wall - at[near]), 0.0
            while passed < reach:
                total[near] += density(image)
                mirror = wall + math.copysign(passed + high - low, wall - other)
                image, passed = mirror + (mirror - image), passed + high - low
    total[(at < low) | (at > high)] = 0
    return total
