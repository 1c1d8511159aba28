"""Tukey's (1977) fences, beyond which a value is an outlier."""

from typing import NamedTuple

from ogive.core.sample import Sample

TUKEY_COEF = 1.5


class Fences(NamedTuple):
    low: float
    high: float
    first: int
    stop: int
    """The slice of the sorted values that lies within them."""


def fences(sample: Sample, coef: float) -> Fences:
    """`coef` interquartile ranges beyond the quartiles.

    Decimals and logarithms are rounded, so a fence that all but meets a value is moved out to it.
    """
    q1, _, q3 = sample.quartiles
    reach = 2 * (coef * (q3 / 2 - q1 / 2))  # Halves cannot overflow.
    low, high = q1 - reach, q3 + reach
    noise = min(1e-14 * max(-low, high), 1e-9 * reach)
    first, stop = sample.span_of(low - noise, high + noise)
    return Fences(min(low, sample.x.item(first)), max(high, sample.x.item(stop - 1)), first, stop)
