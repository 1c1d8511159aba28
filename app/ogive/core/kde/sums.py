"""The kernel sum f(t) = Σ wᵢ K((t − xᵢ) / h) / (n h), at any positions."""

import numpy as np

from ogive.core.kde.cells import cell_masses, cell_starts
from ogive.core.kde.kernels import Kernel
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample

_CELLS_PER_BANDWIDTH = 24
"""Keeps the error of condensing below 0.05% of the peak for every kernel."""
_GAUSSIAN_REACH = 8.0
_POSITIONS_AT_ONCE = 256


class KernelSum:
    """Each position visits only the cells within its reach, so its cost does not grow with n.

    With `rough_within` it is quicker, but holds only in that range, and to 0.4% of the peak there.
    """

    def __init__(
        self,
        sample: Sample,
        kernel: Kernel,
        bandwidth: float,
        rough_within: tuple[float, float] | None = None,
    ) -> None:
        self._n, self._kernel, self._bandwidth = sample.n, kernel, bandwidth
        self._reach = bandwidth * (kernel.reach if kernel.is_compact else _GAUSSIAN_REACH)
        part, width = slice(None), bandwidth / _CELLS_PER_BANDWIDTH
        self._batch = _POSITIONS_AT_ONCE * (8 if rough_within and not kernel.is_compact else 1)
        if rough_within:
            low, high = rough_within
            part, width = slice(*sample.span_of(low - self._reach, high + self._reach)), 4 * width
        self._x, self._w = sample.part(part)
        self.cells = self._x, self._x
        if len(self._x):
            self._starts = cell_starts(self._x, 0.0, width)
            self.cells = cell_masses(self._x, self._w, self._starts)

    def __call__(self, at: Floats) -> Floats:
        order = at.argsort()
        total = np.empty(len(at))
        for start in range(0, len(at), self._batch):
            batch = order[start : start + self._batch]
            total[batch] = self._sum(at[batch])
        return total / self._n / self._bandwidth

    def _sum(self, at: Floats) -> Floats:
        centres, masses = self._cut_at_corners(at) if self._kernel.is_compact else self.cells
        first = centres.searchsorted(at - self._reach, "left")
        sizes = centres.searchsorted(at + self._reach, "right") - first
        cells = ranges(first, sizes)
        terms = self._kernel.density((at.repeat(sizes) - centres[cells]) / self._bandwidth)
        terms *= masses[cells]
        return np.where(sizes > 0, np.add.reduceat(np.append(terms, 0), sizes.cumsum() - sizes), 0)

    def _cut_at_corners(self, at: Floats) -> tuple[Floats, Floats]:
        """Cells split where a kernel jumps or bends, so that it is smooth within each one."""
        x, w = self._x, self._w
        corners = np.concatenate([at - self._reach, at, at + self._reach])
        cuts = np.union1d(x.searchsorted(corners, "left"), x.searchsorted(corners, "right"))
        first, stop = cuts[0], cuts[-1]
        if first == stop:
            return x[:0], x[:0]
        within = self._starts[self._starts.searchsorted(first) : self._starts.searchsorted(stop)]
        starts = np.union1d(cuts[:-1], within) - first
        return cell_masses(x[first:stop], None if w is None else w[first:stop], starts)


def ranges(starts: Ints, sizes: Ints) -> Ints:
    """`arange(start, start + size)` for each pair, joined."""
    stops = sizes.cumsum()
    joined: Ints = np.arange(stops[-1]) + (starts - stops + sizes).repeat(sizes)
    return joined
