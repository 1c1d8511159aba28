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
    """Where only some values were rounded, as prices are: the width rounded to one value."""
    atoms: tuple[slice, ...] = ()
    """Runs of `x` far commoner than the values beside them, such as the zeros among payments."""


def find_ties(sample: Sample) -> Ties:
    x = sample.x
    values = x[sample.position_of(_PROBES * sample.n)]
    noise = float_noise(sample)
    start, stop = x.searchsorted(values - noise, "left"), x.searchsorted(values + noise, "right")
    size = rows_between(sample, start, stop)
    if size.max() == 1 or stop[0] - start[0] == sample.length:
        return Ties(values)

    below, above = x.take(start - 1, mode="clip"), x.take(stop, mode="clip")
    outer = x.searchsorted(below - noise, "left"), x.searchsorted(above + noise, "right")
    is_atom = size >= _ATOM_OVER_NEIGHBOURS * (rows_between(sample, *outer) - size)
    runs = dict(zip(start[is_atom].tolist(), stop[is_atom].tolist(), strict=True))
    atoms = tuple(slice(*run) for run in runs.items())
    if atoms and (outer[1] - outer[0])[is_atom][0] == sample.length:
        return Ties(values, atoms=atoms)  # One common value and a stray or two show no grid.

    down = np.where(start > 0, values - below, np.inf)
    nearest = np.minimum(down, np.where(stop < sample.length, above - values, np.inf))
    gaps = sorted(dict(zip(start.tolist(), nearest.tolist(), strict=True)).values())
    spacing = values[1:] - values[:-1]
    widths = np.minimum(spacing[1:], spacing[:-1]) * (size[1:-1] - 1) * len(values) / sample.n
    widths.sort()
    return Ties(values, gaps[(len(gaps) - 1) // 2], widths.item(len(widths) * 7 // 8), atoms)


def float_noise(sample: Sample) -> float:
    """Values this close are equal. Arithmetic blurs the last digits: 0.1 + 0.2 is to be 0.3."""
    return sample.remember(_float_noise)


def _float_noise(sample: Sample) -> float:
    low, high = sample.x[sample.position_of(_PROBES[[0, -1]] * sample.n)].tolist()
    return float(min(1e-12 * max(-low, high), 1e-6 * (high - low)))


def distinct_values(sample: Sample) -> Ints:
    """Where each distinct value starts in `x`, then its length. Float noise is no difference."""
    bounds = sample.run_bounds
    is_new = np.diff(sample.x[bounds[:-1]]) > float_noise(sample)
    return bounds if is_new.all() else bounds[np.concatenate([[True], is_new, [True]])]


def rows_between(sample: Sample, start: Ints, stop: Ints) -> Floats | Ints:
    """The observations in each slice of `x`. Counts count, and sampling weights do not."""
    is_counted = sample.w is not None and not sample.sampled
    return sample.mass_before(stop) - sample.mass_before(start) if is_counted else stop - start
