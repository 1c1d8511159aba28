"""A large sample condensed to weighted nodes, over which a smooth function has the same sum.

The sorted values are cut into blocks. Across a narrow block a smooth function is all but a
parabola, so its sum there follows from its values at the block's ends and centre, weighted by the
sums of their Lagrange polynomials: Simpson's rule, against the data's own distribution. Wide
blocks, as in the tails, keep their values. One pass thus serves every likelihood and iteration.
"""

import math
from dataclasses import dataclass

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.moments import Moments, moments
from ogive.core.results import Floats, Mask
from ogive.core.sample import Sample

CONDENSED_FROM = 12_000
_NARROW = 0.02
_VALUES_IN_CACHE = 32_768
_LAGRANGE = np.array([[1.0, -3, 2], [0, 4, -4], [0, -1, 2]])
"""The coefficients of 1, t and t² in the polynomials of the nodes t = 0, ½ and 1."""


@dataclass
class Quadrature:
    """Σ f(xᵢ) over the sample is Σ w f(x) over the nodes, which start and end with its extremes."""

    sample: Sample
    x: Floats
    w: Floats | None
    _ranked: Floats | None = None

    @property
    def is_whole_sample(self) -> bool:
        return self._ranked is None

    @property
    def rank_weights(self) -> Floats:
        """The weights that give Σ f(xᵢ) (i − ½) / n."""
        if self._ranked is not None:
            return self._ranked
        return self.middles if self.w is None else self.w * self.middles

    @lazy
    def middles(self) -> Floats:
        """Of the ECDF's steps, where the nodes are the whole sample."""
        ranks = np.arange(0.5, len(self.x)) if self.w is None else self.w.cumsum() - self.w / 2
        return ranks / self.sample.n

    def mean(self, values: Floats) -> float:
        """The sample's mean of a function that has these values at the nodes."""
        return float(np.add.reduce(values if self.w is None else values * self.w)) / self.sample.n

    @lazy
    def moments(self) -> Moments:
        return self.sample.moments if self.is_whole_sample else self.moments_of(self.x)

    def moments_of(self, values: Floats) -> Moments:
        """The sample's moments of an increasing function that has these values at the nodes."""
        return moments(values, self.w, self.sample.n, self.sample.effective_n)


def condense(sample: Sample) -> Quadrature:
    """A small sample is its own quadrature."""
    if sample.length < CONDENSED_FROM:
        return Quadrature(sample, sample.x, sample.w)
    nodes = sample.remember(_nodes, lambda found: 12 * len(found[0]) <= sample.length)
    return Quadrature(sample, *nodes)


def _nodes(sample: Sample) -> tuple[Floats, Floats, Floats]:
    """With their weights and their rank weights."""
    x, n = sample.x, sample.length
    size = 2 ** round(math.log2(n) / 2 - 2)
    blocks = x[: n - n % size].reshape(-1, size)
    first, last = blocks[:, 0].copy(), blocks[:, -1].copy()
    is_narrow = _is_narrow(x, first, last)
    narrow = is_narrow.nonzero()[0]
    kept = (~is_narrow).nonzero()[0][:, None] * size + np.arange(size)
    kept = np.concatenate([kept.ravel(), np.arange(blocks.size, n)])
    kept_weights = np.ones(len(kept)) if sample.w is None else sample.w[kept]
    kept_ranks = kept_weights * (sample.mass_before(kept) + kept_weights / 2)

    sums = _power_sums(blocks, first, sample.w).take(narrow, axis=2)
    first, last = first[narrow], last[narrow]
    width = last - first
    unit = np.where(width > 0, width, 1.0)
    sums[:, 1] /= unit
    sums[:, 2] /= unit * unit
    weights, offsets = _LAGRANGE @ sums
    ranks = offsets + weights * sample.mass_before(narrow * size)
    return (
        np.concatenate([x[:1], first, first + width / 2, last, x[kept[1:]]]),
        np.concatenate([kept_weights[:1], weights.ravel(), kept_weights[1:]]),
        np.concatenate([kept_ranks[:1], ranks.ravel(), kept_ranks[1:]]) / sample.n,
    )


def _is_narrow(x: Floats, first: Floats, last: Floats) -> Mask:
    """Narrow beside the bulk of the data, and beside the extremes, where a support may end."""
    n, width = len(x), last - first
    bulk = np.abs(first - x[n // 2]) + (x[3 * n // 4] - x[n // 4])
    room = np.minimum(np.minimum(first - x[0], x[-1] - last), np.minimum(bulk, 1e150))
    # A width must square without underflow, and dwarf the rounding of the block's centre.
    resolved = width > 1e-150 + 1e-9 * np.abs(first)
    narrow: Mask = (width == 0) | (resolved & (width <= _NARROW * room))
    narrow[0] = narrow[-1] = False
    return narrow


def _power_sums(blocks: Floats, first: Floats, weights: Floats | None) -> Floats:
    """Σ w dᵖ and Σ w m dᵖ for p = 0, 1, 2, where d is a value less the first of its block, and m is
    the block's weight up to the middle of that value's own."""
    count, size = blocks.shape
    sums = np.empty((2, 3, count))
    step = max(_VALUES_IN_CACHE // size, 1)
    for start in range(0, count, step):
        rows = slice(start, start + step)
        d = blocks[rows] - first[rows, None]
        w = np.ones(size) if weights is None else weights[: blocks.size].reshape(-1, size)[rows]
        factors = w, w * (w.cumsum(axis=-1) - w / 2)
        squares = d * d
        for factor, out in zip(factors, sums[:, :, rows], strict=True):
            out[0] = factor.sum(axis=-1)
            out[1], out[2] = np.vecdot(d, factor), np.vecdot(squares, factor)
    return sums
