"""How the data was rounded, and the interval, or cell, that each recorded value stands for."""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.ties import distinct_values, find_ties, rows_between

_MOST_CELLS = 5000
"""With more, each cell is so narrow that its probability is the density times its width."""
_NEGLIGIBLE_STEP = 0.15
"""In units of IQR / √n. A finer step moves no estimate, likelihood or p-value noticeably."""
_FEW_REPEATS = 0.02
_SIMILAR = 1.6
"""The greatest ratio of neighbouring gaps that uneven rounding leaves; at random it is about 3."""


@dataclass
class RoundingCells:
    tally: Quadrature
    """The distinct values, with their weights."""
    low: Floats
    high: Floats


class Rounding(NamedTuple):
    step: float = 0.0
    """0 for exact values. Where the steps are uneven, their median."""
    cells: RoundingCells | None = None
    """None where the step is too fine to matter to a fit."""
    is_even: bool = True

    def widths(self, x: Floats) -> Floats:
        """Of the cells at these positions."""
        if self.is_even or self.cells is None:
            return np.full(len(x), self.step)
        return np.interp(x, self.cells.tally.x, self.cells.high - self.cells.low)

    def nearest_edges(self, x: Floats) -> Floats:
        if self.cells is None:
            return x
        low, high = self.cells.low, self.cells.high
        if self.is_even:
            steps: Floats = np.rint((x - low.item(0)) / self.step)
            return steps * self.step + low.item(0)
        edges = np.union1d(low, high)
        return edges[(edges[1:] / 2 + edges[:-1] / 2).searchsorted(x)]


def rounded_to(sample: Sample, step: float) -> Rounding:
    """Where the step is known. 0 takes the values as exact."""
    if not step or len(sample.run_bounds) > _MOST_CELLS + 1:
        return Rounding(step)
    tally = _tally(sample, distinct_values(sample))
    return Rounding(step, RoundingCells(tally, tally.x - step / 2, tally.x + step / 2))


def find_rounding(sample: Sample, without_ties: bool = False) -> Rounding:
    """Values that repeat are rounded. With `without_ties`, lying on a grid is evidence enough."""
    rounding = sample.remember(_from_ties)
    if without_ties and not rounding.step and sample.min < sample.max:
        lowest = np.unique(sample.x[:50])
        return _even(sample, 1.0 if sample.is_whole else _grid_step(lowest))
    return rounding


def _from_ties(sample: Sample) -> Rounding:
    if _is_plainly_exact(sample):
        return Rounding()
    ties = find_ties(sample)
    if not (ties.step or ties.atoms):
        return Rounding()
    q1, q3 = ties.probes.item(len(ties.probes) // 4), ties.probes.item(len(ties.probes) * 3 // 4)
    is_rare = 0 < ties.step * sample.n < 2 * (q3 - q1)  # Most values have no tie.
    if is_rare and not _matters(sample, ties.step, q3 - q1):
        return Rounding()
    is_fine = 0 < _MOST_CELLS * ties.step < q3 - q1 and sample.length > _MOST_CELLS
    if is_fine or len(sample.run_bounds) > _MOST_CELLS + 1:
        start = sample.x.searchsorted(q3, "right")  # Past any mass of zeros.
        return Rounding(_grid_step(np.unique(sample.x[start : start + _MOST_CELLS])))
    bounds = distinct_values(sample)
    x = sample.x[bounds[:-1]]
    if len(x) < 3:  # One gap is no evidence of a grid, unless the values are counts.
        return _even(sample, 1.0) if len(x) == 2 and sample.is_whole else Rounding()
    step, gaps = _grid_step(x), np.diff(x)
    is_common = rows_between(sample, bounds[:-1], bounds[1:]) >= 3
    steps = _uneven_steps(gaps[is_common[1:] & is_common[:-1]])
    if not (len(steps) or step or ties.atoms):  # A small sample has few common values.
        steps = _uneven_steps(gaps)
    if len(steps) and np.mean(steps > 1.5 * step) > 0.2:
        half = np.minimum(gaps, steps.max()) / 2
        low, high = x - np.append(half[0], half), x + np.append(half, half[-1])
        cells = RoundingCells(_tally(sample, bounds), low, high)
        return Rounding(float(f"{np.median(steps):.4g}"), cells, is_even=False)
    if step or ties.atoms:
        return _even(sample, step)
    # The least gap may be the step of a grid that is not exact. Mere duplicates leave a tiny one.
    inexact = _even(sample, float(gaps.min()))
    return inexact if inexact.cells else Rounding()


def _is_plainly_exact(sample: Sample) -> bool:
    """Whether hardly any value repeats, and a step as wide as the mean gap would not matter."""
    x, n = sample.x, sample.n
    iqr = sample.value_at(3 * n // 4) - sample.value_at(n // 4)
    if _matters(sample, 2 * iqr / n, iqr):
        return False
    return bool(np.count_nonzero(x[1:] != x[:-1]) > (1 - _FEW_REPEATS) * n)


def _even(sample: Sample, step: float) -> Rounding:
    q1, _, q3 = sample.quartiles
    return rounded_to(sample, step) if _matters(sample, step, q3 - q1) else Rounding(step)


def _matters(sample: Sample, step: float, iqr: float) -> bool:
    is_coarse = step * math.sqrt(sample.effective_n) > _NEGLIGIBLE_STEP * iqr
    # A density may start at 0, or have a pole there, and then even a narrow cell matters.
    return is_coarse or 0 <= sample.min < 3 * step


def _grid_step(x: Floats) -> float:
    """The greatest step of which every gap between these ascending values is a multiple, or 0."""
    gaps = np.diff(x)
    for parts in range(1, 5) if len(gaps) > 1 else ():
        multiples = np.rint(gaps / (gaps.min() / parts))
        step = float(gaps.sum() / multiples.sum())
        if multiples.max() < 1e9 and np.abs(gaps / step - multiples).max() < 2e-3:
            short = float(f"{step:.4g}")  # 0.1, and not 0.09999999999999998.
            return short if abs(short - step) * multiples.sum() < 1e-2 * step else step
    return 0.0


def _uneven_steps(gaps: Floats) -> Floats:
    """The gaps that are like the next, if most are, as after rounding to significant digits, or a
    logarithm or change of units after rounding."""
    larger, smaller = np.maximum(gaps[1:], gaps[:-1]), np.minimum(gaps[1:], gaps[:-1])
    is_similar = larger < _SIMILAR * smaller
    return larger[is_similar] if len(larger) >= 3 and is_similar.mean() > 0.6 else gaps[:0]


def _tally(sample: Sample, bounds: Ints) -> Quadrature:
    before = sample.mass_before(bounds)
    weights = np.diff(before) if sample.w is None else np.add.reduceat(sample.w, bounds[:-1])
    middles = (before[:-1] + before[1:]) / (2 * sample.n)
    # A copy, as the sample remembers its rounding, and a cycle would keep both in memory.
    return Quadrature(sample.copy(), sample.x[bounds[:-1]], weights, weights * middles)
