"""Confidence limits for a proportion.

Wilson's (1927) limits solve (p̂ − p)² = z² p (1 − p) / n. After one or two events the lower limit
is too high, and a 95% interval covers as little as 84% (Brown, Cai and DasGupta 2001). There it
moves out to the exact binomial limit that misses 8% of the time, or in proportion at other levels.
The same goes for the upper limit after one or two failures.

Under sampling weights, n is the size that gives the design-based variance (Korn and Graubard 1998).
"""

import numpy as np
from scipy.special import betaincinv

from ogive.core.results import Floats
from ogive.core.sample import Sample
from ogive.core.uncertainty.critical import z_critical

_MOST_MISSES = 1.6
"""As a multiple of 1 − level."""
_FEW_EVENTS = 10


def proportion_limits(share: Floats, size: Floats | float, level: float) -> tuple[Floats, Floats]:
    """For each share of `size` independent trials."""
    return _lower_limit(share, size, level), 1 - _lower_limit(1 - share, size, level)


def cumulative_limits(sample: Sample, x: Floats, level: float) -> tuple[Floats, Floats, Floats]:
    """The share of the sample at or below each x, and its lower and upper limits."""
    share, for_lower, for_upper = shares_and_sizes(sample, x)
    lower = _lower_limit(share, for_lower, level)
    return share, lower, 1 - _lower_limit(1 - share, for_upper, level)


def shares_and_sizes(sample: Sample, x: Floats) -> tuple[Floats, Floats, Floats]:
    """The share at or below each x, and the effective sizes for its lower and its upper limit.

    The variance of a weighted share p is p (1 − p) ((1 − p) a + p b) / Σw, where a and b are
    Σw² / Σw among the rows counted and among the others. A rare class may have had no heavy row by
    chance, so the class that a limit enlarges gains one heavy row, of weight Σw³ / Σw², much as
    in Fay and Feuer (1997).
    """
    positions = sample.x.searchsorted(x, "right")
    mass = sample.mass_before(positions)
    share = mass / sample.n
    if not sample.sampled:
        size = np.full(len(x), float(sample.n))
        return share, size, size
    running, added = sample.remember(_squared_weights)
    masses = np.array([mass, sample.n - mass])
    squares = np.array([running[positions], running[-1] - running[positions]])
    a, b = np.divide(squares, masses, out=np.full_like(masses, added), where=squares * masses > 0)
    more_a, more_b = np.maximum((squares + added * added) / (masses + added), [a, b])
    for_lower, for_upper = (1 - share) * a + share * more_b, (1 - share) * more_a + share * b
    return share, sample.n / for_lower, sample.n / for_upper


def _squared_weights(sample: Sample) -> tuple[Floats, float]:
    """Their running sum from 0, and the weight of the added row."""
    assert sample.w is not None
    running = np.zeros(sample.length + 1)
    cubes = np.square(sample.w, out=running[1:]) @ sample.w
    running.cumsum(out=running)
    return running, float(cubes / running[-1])


def wilson_lower_limit(share: Floats, size: Floats | float, level: float) -> Floats:
    """The product of the two roots gives the lower one with no cancellation."""
    z, events = z_critical(level), share * size
    upper_root = events + z * z / 2 + z * np.sqrt(events * (1 - share) + z * z / 4)
    limit: Floats = events * share / upper_root
    return limit


def few_events_miss_rate(level: float) -> float:
    """How often the limit that follows one or two events may miss."""
    return min(_MOST_MISSES * (1 - level), 0.5)


def _lower_limit(share: Floats, size: Floats | float, level: float) -> Floats:
    limit = wilson_lower_limit(share, size, level)
    events, failures = share * size, (1 - share) * size
    if (is_few := (events > 0) & (events < _FEW_EVENTS)).any():
        exact = betaincinv(events[is_few], failures[is_few] + 1, few_events_miss_rate(level))
        limit[is_few] = np.minimum(limit[is_few], exact)
    return limit
