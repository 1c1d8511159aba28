"""Mean, spread and shape, accurate at any offset and scale.

The corrected two-pass algorithm (Chan, Golub and LeVeque 1983), on values scaled by a power of
two, which is exact and keeps fourth powers from overflowing. Skewness and excess kurtosis are
G1 and G2 of Joanes and Gill (1998).
"""

import math
from functools import partial
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

from ogive.core.results import Floats, Ints
from ogive.core.threads import each_of

BLOCK = 32_768
"""Values handled at a time: temporaries stay in the cache."""
VALUES_FOR_A_THREAD = 4 * BLOCK
"""With fewer at a time, two threads would queue for the interpreter."""
_ONES = np.ones(VALUES_FOR_A_THREAD)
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
    sums_from = partial(_sums_of_block, x, w, first / total)
    if len(x) <= VALUES_FOR_A_THREAD:
        return _from_sums([first, *sums_from(0)], total, n, scale)
    parts = each_of(sums_from, range(0, len(x), VALUES_FOR_A_THREAD), len(x))
    return _from_sums([first, *map(sum, zip(*parts, strict=True))], total, n, scale)


def _sums_of_block(x: Floats, w: Floats | None, centre: float, start: int) -> list[float]:
    d = x[start : start + VALUES_FOR_A_THREAD] - centre
    d2 = d * d
    wd = d if w is None else d * w[start : start + VALUES_FOR_A_THREAD]
    wd2 = d2 if w is None else wd * d
    return [float(each) for each in (wd.dot(_ONES[: len(d)]), wd.dot(d), wd.dot(d2), wd2.dot(d2))]


def moments_of_each(x: Floats, bounds: Ints) -> Floats:
    """A row for each field of `Moments`, of ascending samples that lie between these bounds."""
    # A sample belongs to the block in which it starts.
    firsts = bounds.searchsorted(np.arange(0, len(x), VALUES_FOR_A_THREAD)).tolist()
    cuts = sorted({*firsts, len(bounds) - 1})
    blocks = [bounds[first : last + 1] for first, last in pairwise(cuts)]
    sums = np.concatenate(each_of(partial(_sums_of_each, x), blocks, len(x)), axis=1)
    n = np.diff(bounds).astype(np.float64)
    table = np.array(_from_sums(sums, n, n))
    low, high = x[bounds[:-1]], x[bounds[1:] - 1]
    size, (_, mean, std) = np.maximum(-low, high), table[:3]
    # These sums lack the scaling, and the correction that a mean far beyond the spread needs.
    is_sound = (size > 1 / _FAR) & (size < _FAR) & (np.abs(mean) < 100 * std)
    for i in (~is_sound).nonzero()[0].tolist():
        table[:, i] = moments(x[bounds[i] : bounds[i + 1]], None, n.item(i), n.item(i))
    return table


def _sums_of_each(x: Floats, bounds: Ints) -> Floats:
    """As `_from_sums` takes them. The distances themselves are taken to sum to 0."""
    x, starts, sizes = x[bounds[0] : bounds[-1]], bounds[:-1] - bounds[0], bounds[1:] - bounds[:-1]
    first = np.add.reduceat(x, starts)
    d = (first / sizes).repeat(sizes)
    d2 = np.square(np.subtract(x, d, out=d))
    s2 = np.add.reduceat(d2, starts)
    s3, s4 = (np.add.reduceat(np.multiply(each, d2, out=each), starts) for each in (d, d2))
    return np.array([first, np.zeros(len(first)), s2, s3, s4])


def _from_sums(sums: Any, total: Any, n: Any, scale: float = 1) -> Moments:
    """From the sum of the values, and those of four powers of their distances from the mean.

    Each argument holds numbers for one sample, or arrays for many.
    """
    first, s1, s2, s3, s4 = sums
    centre, shift, r2, r3, r4 = first / total, s1 / total, s2 / total, s3 / total, s4 / total
    m2 = abs(r2 - shift**2) * (r2 > shift**2)
    m3 = r3 - 3 * shift * r2 + 2 * shift**3
    m4 = r4 - 4 * shift * r3 + 6 * shift**2 * r2 - 3 * shift**4
    spread, less_1, less_2, less_3 = map(_if_positive, (m2, n - 1, n - 2, n - 3))
    std = (m2 * n / less_1) ** 0.5
    skewness = m3 / spread**1.5 * (n * less_1) ** 0.5 / less_2
    kurtosis = ((n + 1) * (m4 / spread / spread - 3) + 6) * less_1 / (less_2 * less_3)
    # The correction is rounding noise of its own unless the mean is large beside the spread.
    mean = centre + shift * (centre * centre > m2)
    return Moments(first * scale, mean * scale, std * scale, m2**0.5 * scale, skewness, kurtosis)


def _if_positive(value: Any) -> Any:
    if isinstance(value, np.ndarray):
        return np.where(value > 0, value, np.nan)
    return value if value > 0 else math.nan
