"""The mean or median of x and of y in bins of x that hold equal shares of the data."""

from itertools import pairwise

import numpy as np

from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.scaling import unit_of


def binned(along: Sample, y: Floats, bins: int, median: bool) -> tuple[Floats, Floats]:
    """`y` is in the order of `along.x`. Equal values of x share a bin."""
    x, w, bounds = along.x, along.w, _bounds(along, bins)
    if median:
        parts = [slice(*pair) for pair in pairwise(bounds.tolist())]
        at, fitted = (
            np.array(
                [
                    Sample.like(along, v[part], w if w is None else w[part]).quartiles[1]
                    for part in parts
                ]
            )
            for v in (x, y)
        )
        return at, fitted
    unit = unit_of(x[[0, -1]])
    return _means(x / unit, w, bounds) * unit, _means(y, w, bounds)


def _bounds(along: Sample, bins: int) -> Ints:
    """A bin for each value of x if they are so few; otherwise, cuts at the gaps nearest to even."""
    runs = along.run_bounds
    if len(runs) - 1 <= bins:
        return runs
    before = along.mass_before(runs)
    middles = (before[:-1] + before[1:]) / 2
    # The nudge settles a run whose middle is on a cut, whichever way the weights have rounded.
    cuts = np.arange(bins + 1) * (along.n / bins) * (1 + 1e-13)
    return runs.take(np.unique(middles.searchsorted(cuts)))


def _means(values: Floats, w: Floats | None, bounds: Ints) -> Floats:
    """Summed from each bin's first value, so that equal values give that value exactly."""
    starts, lengths = bounds[:-1], np.diff(bounds)
    first = values[starts]
    offsets = values - first.repeat(lengths)
    masses = lengths if w is None else np.add.reduceat(w, starts)
    means: Floats = first + np.add.reduceat(offsets if w is None else offsets * w, starts) / masses
    return means
