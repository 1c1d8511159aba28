"""Mean, spread and shape, accurate at any offset and scale.

The corrected two-pass algorithm (Chan, Golub and LeVeque 1983), on values scaled by a power of
two, which is exact and keeps fourth powers from overflowing. Skewness and excess kurtosis are
G1 and G2 of Joanes and Gill (1998).
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.results import Floats

BLOCK = 32_768
"""Values handled at a time: temporaries stay in the cache."""
_ONES = np.ones(BLOCK)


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
    exponent = math.frexp(max(-low, high))[1]
    scale = 1.0 if abs(exponent) < 100 else 2.0 ** (exponent - 1)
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
    shift, r2, r3, r4 = s1 / total, s2 / total, s3 / total, s4 / total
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
