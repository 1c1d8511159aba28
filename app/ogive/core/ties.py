"""What tied values say about how the data was recorded: its rounding, and its point masses."""

from typing import NamedTuple

import numpy as np

from ogive.core.sample import Sample

_PROBES = (np.arange(48) + 0.5) / 48
_ATOM_OVER_NEIGHBOURS = 8


class Ties(NamedTuple):
    step: float
    """The step to which the data was rounded; 0 where the probed values do not repeat."""
    heaping: float
    """The same where only some values were rounded, as prices are: the stretch a heap drains."""
    atoms: list[slice]
    """Runs of `x` far commoner than the values beside them, such as the zeros among payments."""


def find_ties(sample: Sample) -> Ties:
    """Looks only at the values at a few dozen quantiles, so its cost does not grow with n."""
    x, length = sample.x, sample.length
    values = x[sample.position_of(_PROBES * sample.n)]
    start, stop = x.searchsorted(values, "left"), x.searchsorted(values, "right")
    counted = sample.w is not None and not sample.sampled
    size = sample.mass_before(stop) - sample.mass_before(start) if counted else stop - start
    if size.max() == 1 or sample.min == sample.max:
        return Ties(0.0, 0.0, [])

    below, above = x[np.maximum(start - 1, 0)], x[np.minimum(stop, length - 1)]
    outer_start, outer_stop = x.searchsorted(below, "left"), x.searchsorted(above, "right")
    if counted:
        around = sample.mass_before(outer_stop) - sample.mass_before(outer_start) - size
    else:
        around = outer_stop - outer_start - size
    gaps, atoms = {}, {}
    columns = (values, below, above, start, stop, size >= _ATOM_OVER_NEIGHBOURS * around)
    for value, low, high, first, last, is_atom in zip(*(c.tolist() for c in columns), strict=True):
        gaps[first] = min(value - low or high - value, high - value or value - low)
        if is_atom:
            atoms[first] = slice(first, last)
    step = sorted(gaps.values())[(len(gaps) - 1) // 2]
    if x[x.searchsorted(sample.min, "right")] == sample.max:
        # Two values, however far apart, show no grid beyond that of the whole numbers.
        step = 1.0 if sample.is_whole else 0.0
    spacing = values[1:] - values[:-1]
    drained = np.minimum(spacing[1:], spacing[:-1]) * (size[1:-1] - 1) * len(values) / sample.n
    drained.sort()
    return Ties(step, drained.item(len(drained) * 7 // 8), list(atoms.values()))
