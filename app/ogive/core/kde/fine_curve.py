"""The curve at positions close enough to show every peak and dip, from which to choose points.

Where the data is dense it is binned on a lattice and convolved with the kernel. Long tails
would need millions of nodes, so there the kernel is summed around the values themselves.
"""

import math
from functools import cache
from typing import NamedTuple

import numpy as np

from ogive.core.kde.bounds import reflected
from ogive.core.kde.cells import cell_masses, cell_starts, lattice_positions, linear_binning
from ogive.core.kde.curve import Curve
from ogive.core.kde.kernels import Kernel
from ogive.core.kde.sums import KernelSum
from ogive.core.results import Floats, Ints

_NODES_PER_BANDWIDTH = 14
"""Binning and then interpolating stays within (1/14)² / 8 = 0.064% of the Gaussian peak."""
_MAX_NODES = 2**15
_SPARSE_FROM = 2**12
"""On fewer nodes, finding the gaps costs more than convolving them."""
_PROBES_PER_BANDWIDTH = 6
_PROBE_OFFSETS = np.union1d(np.arange(-27, 28), np.arange(-54, 55, 3))
"""Close together over a bump, then out to where it is zero."""
_VISIBLE = 0.002
"""A share of the peak below which only a stretch's area matters."""


class FineCurve(NamedTuple):
    x: Floats
    density: Floats
    masses: Floats
    """Between each position and the next."""
    is_accurate: bool
    """Whether its densities are as good as the kernel sum's, and it has every visible bump."""
    has_gaps: bool = False


def fine_curve(curve: Curve, low: float, high: float, budget: int) -> FineCurve:
    step, count = curve.bandwidth / _NODES_PER_BANDWIDTH, max(budget, 512)
    room = max(_MAX_NODES, 16 * budget) * step
    start, stop = low, high
    if high - low > room:  # The lattice then covers only the bulk, around the median.
        start = max(min(curve.sample.quartiles[1] - room / 4, high - room / 2), low)
        stop = min(start + room / 2, high)
    if math.ulp(max(-start, stop)) > step / 1000:
        return _around_the_data(curve, low, high, count, 0)
    bulk = _on_lattice(curve, start, stop, step)
    if not (bulk.is_accurate or curve.kernel.is_compact):
        return _around_the_data(curve, low, high, count, 0)
    if (start, stop) == (low, high):
        return bulk
    peak = float(bulk.density.max())
    parts = [_around_the_data(curve, low, start, count, peak)] if low < start else []
    parts.append(bulk)
    parts += [_around_the_data(curve, stop, high, count, peak)] if stop < high else []
    # Neighbouring parts share an end.
    x = np.concatenate([parts[0].x[:1], *(part.x[1:] for part in parts)])
    density = np.concatenate([parts[0].density[:1], *(part.density[1:] for part in parts)])
    masses = np.concatenate([part.masses for part in parts])
    return FineCurve(x, density, masses, all(part.is_accurate for part in parts), has_gaps=True)


def _on_lattice(curve: Curve, low: float, high: float, step: float) -> FineCurve:
    sample, taps = curve.sample, _taps(curve.kernel)
    reach, inner = len(taps) // 2 + 1, max(math.ceil((high - low) / step - 1e-3), 1)
    # Mirror images lie up to two reaches out of view, and a tall spike matters as far.
    margin = 2 * reach
    origin, size = low - margin * step, inner + 2 * margin + 2
    part = slice(*sample.span_of(low - 2 * curve.reach, high + 2 * curve.reach))
    masses = linear_binning(*lattice_positions(sample, part, origin, step), size)
    kept = _within_reach(masses, reach, margin + 2) if size > _SPARSE_FROM else np.arange(size)
    nodes = (kept - margin) * step + low
    open_density = np.convolve(masses[kept], taps, "same") / (sample.n * curve.bandwidth)
    x = nodes[margin : -margin - 1].copy()
    x[-1] = high
    density = reflected(
        lambda at: np.interp(at, nodes, open_density, 0, 0), x, curve.bounds, curve.reach
    )
    # A view beside a far taller peak needs more accuracy than the lattice has.
    is_accurate = not curve.kernel.is_compact and density.max() >= 0.7 * open_density.max() > 0
    return FineCurve(x, density, trapezoids(x, density), is_accurate)


def _within_reach(masses: Floats, reach: int, ends: int) -> Ints:
    """The nodes, less the middles of wide gaps, which add nothing to the convolution."""
    occupied = (masses != 0).nonzero()[0]
    is_kept = np.ones(len(masses), np.bool_)
    for gap in (np.diff(occupied) > 2 * reach + 1).nonzero()[0].tolist():
        is_kept[occupied[gap] + reach + 1 : occupied[gap + 1] - reach] = False
    is_kept[:ends] = is_kept[-ends:] = True
    return is_kept.nonzero()[0]


def _around_the_data(curve: Curve, low: float, high: float, count: int, peak: float) -> FineCurve:
    """Sums around up to `count` cells that are visible beside `peak`, and a few others."""
    sample, h = curve.sample, curve.bandwidth
    rough_sum = KernelSum(sample, curve.kernel, h, rough_within=(low, high))
    centres, masses = rough_sum.cells
    if len(centres):
        centres, masses = cell_masses(centres, masses, cell_starts(centres, 0, h))
    visible = (masses > _VISIBLE * peak * sample.n * h).nonzero()[0]
    densest = visible[np.argsort(-masses[visible], kind="stable")[:count]]
    others = np.linspace(0, len(centres) - 1, min(count // 32, len(centres))).astype(np.int64)
    centres = centres[np.union1d(densest, others)]
    # Where floats lie further apart than the bandwidth, no line can draw a bump.
    centres = centres[np.spacing(np.abs(centres)) < h]
    step = h / _PROBES_PER_BANDWIDTH
    has_gaps = high - low > count * step
    probes = (np.rint(centres / step)[:, None] + _PROBE_OFFSETS).ravel() * step
    probes = probes if has_gaps else np.linspace(low, high, 2 * count)
    ends = [end for end in (low, high) if math.ulp(end) < h or not rough_sum(np.array([end]))[0]]
    x = np.union1d(probes[(low < probes) & (probes < high)], ends).astype(np.float64)
    density = reflected(rough_sum, x, curve.bounds, curve.reach)
    share = sample.mass_before(sample.x.searchsorted(x)) / sample.n
    between = np.where(np.diff(x) > h, np.diff(share), trapezoids(x, density))
    is_accurate = len(visible) <= count and density.max() < peak / 10
    return FineCurve(x, density, between, is_accurate, has_gaps)


def trapezoids(x: Floats, y: Floats) -> Floats:
    return (x[1:] - x[:-1]) * (y[1:] + y[:-1]) / 2


@cache
def _taps(kernel: Kernel) -> Floats:
    # Binning and interpolating add from 0 to step² / 2 to the variance: narrow by half of that.
    narrowed = math.sqrt(1 - 1 / (4 * _NODES_PER_BANDWIDTH**2))
    half = math.ceil(kernel.reach * _NODES_PER_BANDWIDTH)
    taps = kernel.density(np.arange(-half, half + 1) / (_NODES_PER_BANDWIDTH * narrowed))
    return taps * (_NODES_PER_BANDWIDTH / float(taps.sum()))
