"""Short samples laid end to end, so that one NumPy call serves many groups."""

from collections.abc import Callable, Iterator, Sequence
from itertools import accumulate, groupby
from typing import Any

import numpy as np

from ogive.core.moments import VALUES_FOR_A_THREAD, moments_of_each
from ogive.core.results import Floats
from ogive.core.sample import Sample, SortedSample, interpolated_quantiles
from ogive.core.threads import each_of

_SORTED_TOGETHER = 64


class Batch:
    """Several unweighted samples, or any one sample. Each result has an item for each sample."""

    def __init__(self, samples: list[Sample]) -> None:
        self.samples = samples
        self.weighted = None if samples[0].weights is None else samples[0]
        self.bounds = np.array([0, *accumulate([sample.length for sample in samples])])
        self.starts, self.stops = self.bounds[:-1], self.bounds[1:]
        self.x = _end_to_end(samples, self.bounds.item(-1))
        """Each sample's values in ascending order."""

    def moments(self) -> Floats:
        """A row for each field of `Moments`."""
        if len(self.samples) == 1:
            return np.array(self.samples[0].moments)[:, None]
        return moments_of_each(self.x, self.bounds)

    def quantiles(self, probs: Floats) -> Floats:
        if len(self.samples) == 1:
            return self.samples[0].quantiles(probs)[None]
        starts, last = self.starts[:, None], (self.stops - self.starts - 1.0)[:, None]
        return interpolated_quantiles(probs, last, lambda at: self.x[starts + at.astype(np.int64)])

    def mass_outside(self, lows: Floats, highs: Floats) -> list[float]:
        """The weight below each low and above each high, as the response gives it."""
        if len(self.samples) == 1:
            (sample,) = self.samples
            return [sample.mass_outside(*sample.span_of(lows.item(), highs.item()))]
        x, lengths = self.x, self.stops - self.starts
        first = bisect_each(lambda at: x[at] < lows, self.starts, lengths + 1)
        beyond = bisect_each(lambda at: ~(x[at] > highs), self.starts, lengths + 1)
        return list((lengths - (beyond - first)).tolist())


def bisect_each(is_too_low: Callable[[Any], Any], first: Any, count: Any) -> Any:
    """The lowest position in `range(first, first + count)` that is not too low, or else the last.

    It takes numbers, or arrays for many searches. A finished search may test one position earlier.
    """
    most = count if isinstance(count, int) else int(count.max())
    for _ in range((most - 1).bit_length()):
        half = count // 2
        first, count = first + half * is_too_low(first + half - 1), count - half
    return first


def runs_to_batch(samples: Sequence[Sample]) -> Iterator[slice]:
    """Runs of short, plain samples, and each other sample alone."""
    can_join = [
        0 < each.length < VALUES_FOR_A_THREAD and each.weights is None and each.holds_every_value
        for each in samples
    ]
    start = 0
    for is_plain, run in groupby(can_join):
        stop = start + len(list(run))
        step = stop - start if is_plain else 1
        yield from (slice(at, at + step) for at in range(start, stop, step))
        start = stop


def _end_to_end(samples: list[Sample], length: int) -> Floats:
    first, last = samples[0], samples[-1]
    if len(samples) == 1:
        return first.x
    if isinstance(first, SortedSample) and isinstance(last, SortedSample):
        shared = first.whole[first.span.start : last.span.stop]
        if len(shared) == length:  # It is not, if a column is named twice.
            return shared
    some = [samples[at : at + _SORTED_TOGETHER] for at in range(0, len(samples), _SORTED_TOGETHER)]
    each_of(lambda part: [sample.x for sample in part], some, length)  # Two threads sort them.
    return np.concatenate([sample.x for sample in samples])
