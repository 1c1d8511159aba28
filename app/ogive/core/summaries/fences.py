"""Tukey's (1977) fences, beyond which a value is an outlier."""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.sample import Sample, Value

TUKEY_COEF = 1.5


class Fences(NamedTuple):
    low: float
    high: float
    first: int
    stop: int
    """The slice of the sorted values that lies within them."""


def fences(sample: Sample, coef: float) -> Fences:
    """`coef` interquartile ranges beyond the quartiles, or at a value within rounding of that."""
    q1, _, q3 = sample.quartiles
    reach = _reach(q1, q3, coef)
    return _around(sample, q1 - reach, q3 + reach, sample.span_of(*outlier_limits(q1, q3, coef)))


def outlier_limits(q1: Value, q3: Value, coef: float) -> tuple[Value, Value]:
    """A little beyond the fences, as decimals are rounded."""
    reach = _reach(q1, q3, coef)
    low, high = q1 - reach, q3 + reach
    noise: Value = np.fmin(1e-14 * np.maximum(-low, high), 1e-9 * reach)
    return low - noise, high + noise


def _reach(q1: Value, q3: Value, coef: float) -> Value:
    return 2 * (coef * (q3 / 2 - q1 / 2))  # Halves cannot overflow.


def log_fences(sample: Sample, coef: float) -> Fences:
    """The fences in ln x: a factor of (q3 / q1)^coef beyond the quartiles."""
    q1, _, q3 = sample.quartiles
    log_reach = coef * (math.log(q3) - math.log(q1))
    low, high = np.exp([math.log(q1) - log_reach, math.log(q3) + log_reach]).tolist()
    low, high = (min(low, q1), max(high, q3)) if log_reach else (q1, q3)
    noise = min(1e-14 * (1 + abs(math.log(q3)) + log_reach), 1e-9 * log_reach)
    return _around(sample, low, high, sample.span_of(low * (1 - noise), high * (1 + noise)))


def _around(sample: Sample, low: float, high: float, span: tuple[int, int]) -> Fences:
    first, stop = span
    return Fences(min(low, sample.x.item(first)), max(high, sample.x.item(stop - 1)), first, stop)
