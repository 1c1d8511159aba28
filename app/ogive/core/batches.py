"""Short samples laid end to end, so that one NumPy call serves many groups."""

from collections.abc import Callable
from itertools import accumulate
from typing import Any

import numpy as np

from ogive.core.moments import VALUES_FOR_A_THREAD
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample, SortedSample, interpolated_quantiles
from ogive.core.threads import each_of

_SORTED_TOGETHER = 64


class Batch:
    """Several unweighted samples. Each result has an item for each sample."""

    def __init__(self, samples: list[Sample]) -> None:
        self.samples = samples
        self.bounds = np.array([0, *accumulate([sample.length for sample in samples])])
        self.starts, self.lengths = self.bounds[:-1], np.diff(self.bounds)
        self.x = _end_to_end(samples, self.bounds.item(-1))
        """Each sample's values in ascending order."""

    def quantiles(self, probs: Floats) -> Floats:
        starts, last = self.starts[:, None], self.lengths[:, None] - 1.0
        return interpolated_quantiles(probs, last, lambda at: self.x[starts + at.astype(np.int64)])

    def count_outside(self, lows: Floats, highs: Floats) -> Ints:
        x, starts, places = self.x, self.starts, self.lengths + 1
        first = bisect_each(lambda at: x[at] < lows, starts, places)
        beyond = bisect_each(lambda at: ~(x[at] > highs), starts, places)
        counts: Ints = self.lengths - (beyond - first)
        return counts


def bisect_each(is_too_low: Callable[[Any], Any], first: Any, count: Any) -> Any:
    """The lowest position in `range(first, first + count)` that is not too low, or else the last.

    It takes numbers, or arrays for many searches. A finished search may test one position earlier.
    """
    most = count if isinstance(count, int) else int(count.max())
    for _ in range((most - 1).bit_length()):
        half = count // 2
        first, count = first + half * is_too_low(first + half - 1), count - half
    return first


def can_be_batched(sample: Sample) -> bool:
    is_plain = sample.weights is None and sample.holds_every_value
    return is_plain and 0 < sample.length < VALUES_FOR_A_THREAD


def _end_to_end(samples: list[Sample], length: int) -> Floats:
    first, last = samples[0], samples[-1]
    if isinstance(first, SortedSample) and isinstance(last, SortedSample):
        shared = first.whole[first.span.start : last.span.stop]
        if len(shared) == length:  # It is not, if a column is named twice.
            return shared
    some = [samples[at : at + _SORTED_TOGETHER] for at in range(0, len(samples), _SORTED_TOGETHER)]
    each_of(lambda part: [sample.x for sample in part], some, length)  # Two threads sort them.
    return np.concatenate([sample.x for sample in samples])
