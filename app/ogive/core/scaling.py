"""Sizes by which to bring values near 1, so that sums and tolerances work at any scale."""

import math

import numpy as np

from ogive.core.results import Floats


def unit_of(values: Floats) -> float:
    """The power of two at or just below the largest size. NaN is passed over."""
    size = max(-np.fmin.reduce(values), np.fmax.reduce(values))
    return 2.0 ** (math.frexp(size)[1] - 1)


def typical_size(values: Floats) -> float:
    """Roughly the median size of the values that are not 0; 1 if there are none."""
    sizes = np.abs(values[values != 0])
    few = np.sort(sizes[:: len(sizes) // 999 + 1])
    return float(few[(len(few) - 1) // 2]) if len(few) else 1.0
