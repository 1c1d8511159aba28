"""Short samples laid end to end, so that one NumPy call serves many groups."""

from bisect import bisect_left, bisect_right
from collections.abc import Callable, Sequence
from itertools import accumulate, chain, repeat
from typing import TypeVar

import numpy as np

from ogive.core.moments import Moments, moments_of_each
from ogive.core.results import Floats
from ogive.core.sample import Sample, interpolated_quantiles
from ogive.core.threads import each_of

T = TypeVar("T")

_MOST_VALUES = 400_000
"""With fewer, two threads would spend their time queueing for the interpreter."""


class Batch:
    """Several unweighted samples, or any one sample. Each result has an item for each sample."""

    def __init__(self, samples: list[Sample]) -> None:
        self.samples = samples
        self.weighted = None if samples[0].weights is None else samples[0]
        parts = [sample.x for sample in samples]
        self.x = np.concatenate(parts) if len(parts) > 1 else parts[0]
        """Each sample's values in ascending order."""
        self.bounds = np.array([0, *accumulate(map(len, parts))])
        self.starts, self.stops = self.bounds[:-1], self.bounds[1:]

    def moments(self) -> list[Moments]:
        if len(self.samples) == 1:
            return [self.samples[0].moments]
        return moments_of_each(self.x, self.bounds)

    def quantiles(self, probs: Floats) -> Floats:
        if len(self.samples) == 1:
            return self.samples[0].quantiles(probs)[None]
        starts, last = self.starts[:, None], (self.stops - self.starts - 1.0)[:, None]
        return interpolated_quantiles(probs, last, lambda at: self.x[starts + at.astype(np.int64)])

    def mass_outside(self, lows: Floats, highs: Floats) -> list[float]:
        """The weight below each low and above each high, as the response gives it."""
        x, starts, stops = repeat(self.x.data), self.starts.tolist(), self.stops.tolist()
        first = map(bisect_left, x, lows.tolist(), starts, stops)
        beyond = map(bisect_right, x, highs.tolist(), starts, stops)
        if self.weighted:
            return [self.weighted.mass_outside(*first, *beyond)]
        return [a - i + j - b for i, a, b, j in zip(starts, first, beyond, stops, strict=True)]


def in_batches(measure: Callable[[Batch], list[T]], samples: Sequence[Sample]) -> list[T]:
    """A result for each sample, in order. Two threads share the batches, and their sorting."""
    lists: list[list[Sample]] = []
    room = 0
    for sample in samples:
        size = (
            sample.length if sample.weights is None and sample.holds_every_value else _MOST_VALUES
        )
        if size > room:
            lists.append([])
            room = _MOST_VALUES
        lists[-1].append(sample)
        room -= size
    if len(lists) == 1:
        return measure(Batch(lists[0]))
    total = sum(sample.length for sample in samples)
    return [*chain(*each_of(lambda some: measure(Batch(some)), lists, total))]
