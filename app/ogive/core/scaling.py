"""Bringing values near 1 without rounding them, so that sums of their powers stay in range."""

import math

import numpy as np

from ogive.core.results import Floats


def unit_of(values: Floats) -> float:
    """The power of two at or just below the largest size. NaN is passed over."""
    size = max(-np.fmin.reduce(values), np.fmax.reduce(values))
    return 2.0 ** (math.frexp(size)[1] - 1)
