"""The estimate as a function, and a finely sampled guide to its shape."""

import math
from dataclasses import dataclass
from functools import cache, cached_property
from typing import NamedTuple

import numpy as np

from ogive.core.kde.bounds import Bounds, reflected
from ogive.core.kde.cells import cell_starts, condense, lattice_positions, linear_binning
from ogive.core.kde.kernels import Kernel
from ogive.core.kde.sums import KernelSum
from ogive.core.results import Floats
from ogive.core.sample import Sample

_NODES_PER_BANDWIDTH = 14
"""Binning and then interpolating stays within (1/14)² / 8 = 0.064% of the Gaussian peak."""
_MAX_NODES = 2**15
_PROBES_PER_BANDWIDTH = 6
_PROBE_OFFSETS = np.union1d(np.arange(-27, 28), np.arange(-54, 55, 3))
"""Close together over a bump, then out to where it is zero."""


class Guide(NamedTuple):
    x: Floats
    density: Floats
    masses: Floats
    """Between each position and the next."""
    is_accurate: bool
    """Whether interpolating it is as good as the kernel sum."""


@dataclass
class Curve:
    sample: Sample
    kernel: Kernel
    bandwidth: float
    bounds: Bounds

    def __call__(self, at: Floats) -> Floats:
        return reflected(self._sum, at, self.bounds, self._reach)

    def guide(self, low: float, high: float, budget: int) -> Guide:
        """The curve from `low` to `high`, at positions close enough to miss none of its turns."""
        step = self.bandwidth / _NODES_PER_BANDWIDTH
        if (high - low) / step < _MAX_NODES and math.ulp(max(-low, high)) < step / 1000:
            guide = self._on_lattice(low, high, step)
            if guide.is_accurate or self.kernel.is_compact:
                return guide
        return self._around_the_data(low, high, max(budget, 512))

    @property
    def _reach(self) -> float:
        return self.kernel.reach * self.bandwidth

    @cached_property
    def _sum(self) -> KernelSum:
        return KernelSum(self.sample, self.kernel, self.bandwidth)

    def _on_lattice(self, low: float, high: float, step: float) -> Guide:
        """Bins the data on a lattice that starts at `low`, and convolves it with the kernel."""
        sample, taps = self.sample, _taps(self.kernel)
        margin, inner = len(taps) // 2 + 1, math.ceil((high - low) / step)
        origin, size = low - margin * step, inner + 2 * margin + 2
        part = slice(*sample.span_of(low - self._reach, high + self._reach))
        masses = linear_binning(*lattice_positions(sample, part, origin, step), size)
        # Out here the lattice lacks some data, but it is only read where the data ends.
        nodes = np.arange(-margin, size - margin) * step + low
        open_density = np.convolve(masses, taps, "same") / (sample.n * self.bandwidth)
        x = nodes[margin : margin + inner + 1].copy()
        x[-1] = high
        density = reflected(
            lambda at: np.interp(at, nodes, open_density, 0, 0), x, self.bounds, self._reach
        )
        # A view beside a far taller peak needs more accuracy than the lattice has.
        is_accurate = not self.kernel.is_compact and density.max() >= 0.7 * open_density.max() > 0
        return Guide(x, density, trapezoids(x, density), is_accurate)

    def _around_the_data(self, low: float, high: float, count: int) -> Guide:
        """Where a lattice will not do: sums around the densest cells, and a few of the others."""
        rough_sum = KernelSum(self.sample, self.kernel, self.bandwidth, rough=True)
        centres, masses = rough_sum.cells
        first, stop = centres.searchsorted([low - self._reach, high + self._reach])
        centres, masses = centres[first:stop], masses[first:stop]
        if len(centres):
            centres, masses = condense(centres, masses, cell_starts(centres, 0, self.bandwidth))
        if len(centres) > 2 * count:
            spread = np.linspace(0, len(centres) - 1, count // 2).astype(np.int64)
            centres = centres[np.union1d(np.argpartition(-masses, count)[:count], spread)]
        # Where floats lie further apart than the bandwidth, no line can draw a bump.
        centres = centres[np.spacing(np.abs(centres)) < self.bandwidth]
        step = self.bandwidth / _PROBES_PER_BANDWIDTH
        x: Floats = np.unique((np.rint(centres / step)[:, None] + _PROBE_OFFSETS) * step)
        ends = [end for end in (low, high) if math.ulp(end) < self.bandwidth or not self._at(end)]
        if high - low < count * step:
            x = np.linspace(low, high, 2 * count)
        x = np.union1d(x[(low < x) & (x < high)], ends)
        density = reflected(rough_sum, x, self.bounds, self._reach)
        share = self.sample.mass_before(self.sample.x.searchsorted(x)) / self.sample.n
        is_gap = np.diff(x) > self.bandwidth
        return Guide(x, density, np.where(is_gap, np.diff(share), trapezoids(x, density)), False)

    def _at(self, position: float) -> float:
        return float(self(np.array([position]))[0])


def trapezoids(x: Floats, y: Floats) -> Floats:
    return (x[1:] - x[:-1]) * (y[1:] + y[:-1]) / 2


@cache
def _taps(kernel: Kernel) -> Floats:
    # Binning and interpolating add from 0 to step² / 2 to the variance: take off the middle.
    narrowed = math.sqrt(1 - 1 / (4 * _NODES_PER_BANDWIDTH**2))
    half = math.ceil(kernel.reach * _NODES_PER_BANDWIDTH)
    taps = kernel.density(np.arange(-half, half + 1) / (_NODES_PER_BANDWIDTH * narrowed))
    return taps * (_NODES_PER_BANDWIDTH / float(taps.sum()))
