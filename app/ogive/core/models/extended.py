"""Arrays held to about 32 digits, each value the unevaluated sum of two floats.

The error-free sum of Knuth and product of Dekker (1971), and the summation by extraction of Rump,
Ogita and Oishi (2008). Unlike `longdouble`, they are the same on every platform.
"""

from typing import NamedTuple

import numpy as np

from ogive.core.results import Floats

_SPLITTER = 2.0**27 + 1


class Extended(NamedTuple):
    high: Floats
    low: Floats | float = 0.0

    def times(self, other: "Extended") -> "Extended":
        product = self.high * other.high
        (a, b), (c, d) = _halves(self.high), _halves(other.high)
        error = ((a * c - product) + a * d + b * c) + b * d
        return Extended(product, error + (self.high * other.low + self.low * other.high))

    def total(self, axis: int) -> "Extended":
        # Adding and removing a large power of two leaves leading parts whose sum is exact.
        bound = np.abs(self.high).max(axis, keepdims=True) * (2 * self.high.shape[axis])
        grid = np.ldexp(1.0, np.frexp(bound)[1])
        leading = (self.high + grid) - grid
        return exact_sum(leading.sum(axis), (self.high - leading + self.low).sum(axis))


def exact_sum(a: Floats, b: Floats | float) -> Extended:
    total = a + b
    from_b = total - a
    return Extended(total, (a - (total - from_b)) + (b - from_b))


def _halves(a: Floats) -> tuple[Floats, Floats]:
    scaled = a * _SPLITTER
    upper = scaled - (scaled - a)
    return upper, a - upper
