"""Mean, spread and shape, accurate at any offset and scale.

The corrected two-pass algorithm (Chan, Golub and LeVeque 1983), on values scaled by a power of
two, which is exact and keeps fourth powers from overflowing. Skewness and excess kurtosis are
G1 and G2 of Joanes and Gill (1998).
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.results import Floats, Ints

BLOCK = 32_768
"""Values handled at a time: temporaries stay in the cache."""
_ONES = np.ones(BLOCK)
_FAR = 2.0**100
"""Values beyond this, or all within its inverse, are scaled first."""


class Moments(NamedTuple):
    """NaN marks what the sample is too small or too flat to define."""

    sum: float
    mean: float
    std: float
    """Divides by n − 1."""
    population_std: float
    """Divides by n."""
    skewness: float
    kurtosis: float


def moments(x: Floats, w: Floats | None, total: float, n: float) -> Moments:
    """Of ascending `x`, whose weights sum to `total` and have the effective size `n`."""
    low, high = x.item(0), x.item(-1)
    if low == high:
        return Moments(low * total, low, 0.0 if n > 1 else math.nan, 0.0, math.nan, math.nan)
    size = max(-low, high)
    scale = 1.0 if 1 / _FAR < size < _FAR else 2.0 ** (math.frexp(size)[1] - 1)
    if scale != 1:
        x = x / scale
    first = float(np.add.reduce(x if w is None else x * w))
    centre = first / total
    s1 = s2 = s3 = s4 = 0.0
    for start in range(0, len(x), BLOCK):
        d = x[start : start + BLOCK] - centre
        d2 = d * d
        wd = d if w is None else d * w[start : start + BLOCK]
        wd2 = d2 if w is None else wd * d
        s1 += float(wd.dot(_ONES[: len(wd)]))
        s2 += float(wd.dot(d))
        s3 += float(wd.dot(d2))
        s4 += float(wd2.dot(d2))
    return _from_sums([first, s1, s2, s3, s4], total, n, scale)


def moments_of_each(x: Floats, bounds: Ints) -> list[Moments]:
    """Of several unweighted samples, each ascending, that lie end to end between these bounds."""
    starts, sizes = bounds[:-1], np.diff(bounds)
    first = np.add.reduceat(x, starts)
    d = (first / sizes).repeat(sizes)
    s1 = np.add.reduceat(np.subtract(x, d, out=d), starts)
    d2 = d * d
    s2 = np.add.reduceat(d2, starts)
    s3, s4 = (np.add.reduceat(np.multiply(each, d2, out=each), starts) for each in (d, d2))
    low, high = x[starts], x[bounds[1:] - 1]
    size = np.maximum(-low, high)
    is_ordinary = (low < high) & (size > 1 / _FAR) & (size < _FAR)
    rows = np.array([first, s1, s2, s3, s4]).T.tolist()
    return [
        _from_sums(sums, n, n) if is_usable else moments(x[start : start + n], None, n, n)
        for sums, is_usable, start, n in zip(
            rows, is_ordinary.tolist(), starts.tolist(), sizes.tolist(), strict=True
        )
    ]


def _from_sums(sums: list[float], total: float, n: float, scale: float = 1) -> Moments:
    """From the sum of the values, and of four powers of their distances from the mean."""
    first, s1, s2, s3, s4 = sums
    centre, shift, r2, r3, r4 = first / total, s1 / total, s2 / total, s3 / total, s4 / total
    m2 = max(r2 - shift**2, 0.0)
    m3 = r3 - 3 * shift * r2 + 2 * shift**3
    m4 = r4 - 4 * shift * r3 + 6 * shift**2 * r2 - 3 * shift**4
    std = skewness = kurtosis = math.nan
    if n > 1:
        std = math.sqrt(m2 * n / (n - 1))
    if n > 2 and m2:
        skewness = m3 / m2**1.5 * math.sqrt(n * (n - 1)) / (n - 2)
    if n > 3 and m2:
        kurtosis = ((n + 1) * (m4 / m2 / m2 - 3) + 6) * (n - 1) / ((n - 2) * (n - 3))
    # The correction is rounding noise of its own unless the mean is large beside the spread.
    mean = centre + shift if centre * centre > m2 else centre
    return Moments(
        first * scale, mean * scale, std * scale, math.sqrt(m2) * scale, skewness, kurtosis
    )
