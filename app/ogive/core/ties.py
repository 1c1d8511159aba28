"""What tied values say about how the data was recorded: its rounding, and its point masses."""

from typing import NamedTuple

import numpy as np

from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample

_PROBES = (np.arange(48) + 0.5) / 48
_ATOM_OVER_NEIGHBOURS = 8


class Ties(NamedTuple):
    probes: Floats
    """The values at a few dozen even quantiles. Only these are looked at, however large n is."""
    step: float = 0.0
    """The step to which the data was rounded; 0 where the probed values do not repeat."""
    heaping: float = 0.0
    """The same where only some values were rounded, as prices are: the stretch a heap drains."""
    atoms: tuple[slice, ...] = ()
    """Runs of `x` far commoner than the values beside them, such as the zeros among payments."""


def find_ties(sample: Sample) -> Ties:
    x = sample.x
    values = x[sample.position_of(_PROBES * sample.n)]
    low, high = values.item(0), values.item(-1)
    # Arithmetic leaves noise in the last digits: 0.1 + 0.2 is to count as 0.3.
    noise = min(1e-12 * max(-low, high), 1e-6 * (high - low))

    def rows_between(start: Ints, stop: Ints) -> Floats | Ints:
        is_counted = sample.w is not None and not sample.sampled
        return sample.mass_before(stop) - sample.mass_before(start) if is_counted else stop - start

    start, stop = x.searchsorted(values - noise, "left"), x.searchsorted(values + noise, "right")
    size = rows_between(start, stop)
    if size.max() == 1 or stop[0] - start[0] == sample.length:
        return Ties(values)

    below, above = x.take(start - 1, mode="clip"), x.take(stop, mode="clip")
    outer = x.searchsorted(below - noise, "left"), x.searchsorted(above + noise, "right")
    is_atom = size >= _ATOM_OVER_NEIGHBOURS * (rows_between(*outer) - size)
    runs = dict(zip(start[is_atom].tolist(), stop[is_atom].tolist(), strict=True))
    atoms = tuple(slice(*run) for run in runs.items())
    if atoms and (outer[1] - outer[0])[is_atom][0] == sample.length:
        return Ties(values, atoms=atoms)  # One common value and a stray or two show no grid.

    down = np.where(start > 0, values - below, np.inf)
    nearest = np.minimum(down, np.where(stop < sample.length, above - values, np.inf))
    gaps = sorted(dict(zip(start.tolist(), nearest.tolist(), strict=True)).values())
    spacing = values[1:] - values[:-1]
    drained = np.minimum(spacing[1:], spacing[:-1]) * (size[1:-1] - 1) * len(values) / sample.n
    drained.sort()
    return Ties(values, gaps[(len(gaps) - 1) // 2], drained.item(len(drained) * 7 // 8), atoms)
