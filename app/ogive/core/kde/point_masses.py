"""Values that hold a share of the data on their own, which no density can show.

Either a value is far commoner than those beside it, as zeros are among payments, or the data takes
only a few values, as ratings and small counts do. Then every value is a point mass.
"""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ogive.core.results import Floats, Ints, Points
from ogive.core.sample import Sample
from ogive.core.thinning import top_positions
from ogive.core.ties import distinct_values, find_ties, float_noise, rows_between

_SMALLEST_N = 20
"""Below this, ties may well be chance."""
_PROBES = (np.arange(100) + 0.5) / 100
_LEAST_SHARE = 1 / len(_PROBES)
_NEIGHBOURS = 5
_FEW_VALUES = 10
"""If the middle 98% of the data has no more, a curve would blur them or ripple at each."""


@dataclass
class PointMasses(Points):
    value: Floats
    probability: Floats


class Separated(NamedTuple):
    masses: PointMasses
    rest: Sample | None
    """The other values, if there are any."""


def unseparated(sample: Sample) -> Separated:
    return Separated(PointMasses(np.empty(0), np.empty(0)), sample)


def separate_masses(sample: Sample, budget: int) -> Separated:
    """No more than `budget` masses are taken out: the heaviest."""
    found = sample.remember(_separate, lambda found: _is_small(found, sample))
    if found is None:
        return unseparated(sample)
    values, shares = found.masses.value, found.masses.probability
    if len(values) <= budget:
        return found
    heaviest = top_positions(shares, budget)
    return _take_out(sample, *_runs(sample, values[heaviest]))


def _is_small(found: Separated | None, sample: Sample) -> bool:
    rest = found.rest if found else None
    return rest is None or (rest.w is None and np.may_share_memory(rest.x, sample.x))


def _separate(sample: Sample) -> Separated | None:
    if sample.n < _SMALLEST_N:
        return None
    probes = sample.x[sample.position_of(_PROBES * sample.n)]
    start, stop = _runs(sample, probes)
    size = rows_between(sample, start, stop)
    if size.max() < 4:
        return None
    if len(np.unique(start[1:-1])) <= _FEW_VALUES:
        bounds = distinct_values(sample)
        sizes = rows_between(sample, bounds[:-1], bounds[1:])
        if 3 * len(sizes) <= sample.n and 2 * np.count_nonzero(sizes == 1) <= len(sizes):
            return _take_out(sample, bounds[:-1], bounds[1:])
    share = (sample.mass_before(stop) - sample.mass_before(start)) / sample.n
    is_candidate = (share >= _LEAST_SHARE) & (size >= 4) & (np.diff(start, prepend=-1) > 0)
    if not is_candidate.any():
        return None
    start, stop, size = start[is_candidate], stop[is_candidate], size[is_candidate]
    usual = _usual_size(sample, start, stop)
    # Seven Poisson standard deviations rule out chance, as does a fifth of the data.
    is_mass = size >= np.maximum(4 * usual, np.minimum(usual + 7 * np.sqrt(usual), sample.n / 5))
    # Heaps at round prices are rounding, which the bandwidth allows for. A mass stands above them.
    reach = 2 * find_ties(sample).heaping
    around = _runs(sample, sample.x[start] - reach)[0], _runs(sample, sample.x[start] + reach)[1]
    is_mass &= 2 * size >= rows_between(sample, *around)
    if not is_mass.any():
        return None
    found = _take_out(sample, start[is_mass], stop[is_mass])
    if found.rest and found.rest.min == found.rest.max:  # One value is no curve either.
        return _take_out(sample, sample.run_bounds[:-1], sample.run_bounds[1:])
    return found


def _runs(sample: Sample, values: Floats) -> tuple[Ints, Ints]:
    """Where each value starts and stops in `x`."""
    x, noise = sample.x, float_noise(sample)
    return x.searchsorted(values - noise, "left"), x.searchsorted(values + noise, "right")


def _usual_size(sample: Sample, start: Ints, stop: Ints) -> Floats:
    """The median count of the next few values, on the side where that is greater."""
    x, sizes = sample.x, []
    for _ in range(_NEIGHBOURS):
        before = _runs(sample, x.take(start - 1, mode="clip"))[0]
        after = _runs(sample, x.take(stop, mode="clip"))[1]
        sizes.append([rows_between(sample, before, start), rows_between(sample, stop, after)])
        start, stop = before, after
    usual: Floats = np.sort(sizes, axis=0)[_NEIGHBOURS // 2].max(axis=0).clip(1)
    return usual


def _take_out(sample: Sample, start: Ints, stop: Ints) -> Separated:
    shares = (sample.mass_before(stop) - sample.mass_before(start)) / sample.n
    masses = PointMasses(sample.x[(start + stop - 1) // 2], shares)
    between = zip([0, *stop.tolist()], [*start.tolist(), sample.length], strict=True)
    parts = [sample.part(slice(*ends)) for ends in between if ends[0] < ends[1]]
    if not parts:
        return Separated(masses, None)
    x, w = parts[0]
    if len(parts) > 1:
        x = np.concatenate([each for each, _ in parts])
        w = None if w is None else np.concatenate([each for _, each in parts])
    return Separated(masses, Sample.like(sample, x, w, ascending=True))
