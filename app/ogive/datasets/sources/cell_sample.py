"""A sample known only by cells: disjoint ranges, each with its count, mean and variance.

A cell is exact if it holds one distinct value, or only its two ends. Any other is coarse: in the
`Sample` it has its two ends, and three points between them that share the rest of its count. So
the count of values up to any position outside a coarse cell is exact, as is a rank at a cell's end.
"""

from typing import NamedTuple

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.moments import Moments, moments
from ogive.core.results import Floats, Ints, Mask
from ogive.core.sample import Sample

MOST_PARTS = 1024
"""The most parts into which one pass divides a cell."""

_CANCELLATION = 1e4
"""Sums of squares about an origin this many variances away lose up to 4 of their 16 digits."""


class Cells(NamedTuple):
    """In ascending order. `above_low` and `variance` are NaN where the engine's sums overflowed."""

    low: Floats
    high: Floats
    size: Floats
    above_low: Floats
    """The mean less `low`, which keeps more digits than the mean."""
    variance: Floats
    origin: Floats
    """The point about which the engine took its sums."""


class ReducedSample(Sample):
    """It records which cells are wanted in more detail, for the next pass to divide."""

    holds_every_value = False

    def __init__(self, cells: Cells) -> None:
        self.cells = cells
        self.is_coarse: Mask = (cells.low < cells.high) & (cells.size > 2)
        self._width = cells.high - cells.low
        values, counts = _points(cells, self.is_coarse)
        super().__init__(values, counts)
        self._ordered = values, self.weights
        self.parts = np.zeros(len(cells.low), np.int64)
        """Into how many parts each cell should be divided, if any."""
        self.cuts = cells.low.copy()
        """A position at which each cell is to be divided as well."""
        self.is_wanted = np.zeros(len(cells.low), np.bool_)
        """Cells whose single values are wanted."""
        self.is_nearby = np.zeros(len(cells.low), np.bool_)
        """Cells that may turn out to be wanted, once their neighbours are known."""

    @lazy
    def moments(self) -> Moments:
        """Two points at a cell's mean ± its SD have its first two moments."""
        cells = self.cells
        middle = self.quartiles[1] if abs(self.quartiles[1]) < 1e150 else 0.0
        mean = (cells.low - middle) + np.nan_to_num(cells.above_low)
        spread = np.sqrt(np.nan_to_num(cells.variance))
        x = np.concatenate([mean - spread, mean + spread])
        order = x.argsort(kind="stable")  # It merges the two halves, which are nearly sorted.
        found = moments(x[order], np.tile(cells.size / 2, 2)[order], self.n, self.n)
        total = found.sum + middle * self.n
        return found._replace(
            mean=found.mean + middle, sum=round(total, 0) if self.is_whole else total
        )

    @lazy
    def is_whole(self) -> bool:
        ends = np.concatenate([self.cells.low, self.cells.high])
        return bool(max(-self.min, self.max) < 2**52 and (np.rint(ends) == ends).all())

    def want_values(self, positions: Floats) -> None:
        """The values around these positions, which a quantile needs."""
        found = self._coarse_cells_at(positions)[0]
        self.is_wanted[found], self.parts[found] = True, MOST_PARTS

    def want_values_near(self, positions: Floats, anchors: Floats) -> None:
        """For positions, such as fences, that will move a little once the anchors are exact."""
        self.want_values(positions)
        slack = 0.7 * self.widest_cell_at(anchors)
        firsts = self.cells.high.searchsorted(positions - slack)
        stops = self.cells.low.searchsorted(positions + slack, "right")
        for near in map(slice, firsts, stops):
            self.is_nearby[near] = self.is_coarse[near]
        self.divide(self.is_nearby, MOST_PARTS)

    def want_counts(self, positions: Floats) -> None:
        """The counts below, at and above these positions, which a bin needs."""
        found, inside = self._coarse_cells_at(positions)
        self.cuts[found] = inside
        # A pass makes one cut in a cell. Where there are more, dividing it sets them apart.
        wanted = np.bincount(found, minlength=len(self.parts))
        self.divide(wanted > 0, 8 * wanted**2)

    def want_moments(self) -> None:
        cells = self.cells
        is_far = np.abs(cells.high - cells.origin) > _CANCELLATION**0.5 * self.moments.std
        is_unknown = np.isnan(cells.variance)
        self.divide(is_far | is_unknown, MOST_PARTS)
        self.is_wanted |= is_unknown & self.is_coarse

    def want_even_cells(self) -> None:
        """Divides the cells that hide a spike, which shows in a mean or variance far from even."""
        cells = self.cells
        offset = np.abs(cells.above_low / self._width - 0.5)
        unevenness = offset + np.abs(4 * cells.variance / self._width**2 - 1 / 3)
        self.divide(unevenness * cells.size > 1e-4 * self.n + 3 * np.sqrt(cells.size), MOST_PARTS)

    def divide(self, chosen: Mask, parts: Ints | Floats | int) -> None:
        wanted = np.where(chosen & self.is_coarse, np.clip(parts, 1, MOST_PARTS), 0)
        np.maximum(self.parts, wanted.astype(np.int64), out=self.parts)

    def widest_cell_at(self, positions: Floats) -> float:
        return float(self._width[self._coarse_cells_at(positions)[0]].max(initial=0))

    def fullest_share(self) -> float:
        return float(self.cells.size[self.is_coarse].max(initial=0) / self.n)

    def shape_errors(self) -> tuple[float, float]:
        """Bounds on the errors of skewness and kurtosis, from the moments that cells do not hold.

        In a cell of width w and variance v, |m₃| ≤ wv and m₄ ≤ w²v.
        """
        cells, std = self.cells, self.moments.population_std
        width, distance = (
            self._width / std,
            np.abs(cells.low + cells.above_low - self.moments.mean) / std,
        )
        third = (cells.size / self.n * width * (np.sqrt(cells.variance) / std) ** 2)[self.is_coarse]
        return float(third.sum()), float(third @ (4 * distance + width)[self.is_coarse])

    def _coarse_cells_at(self, positions: Floats) -> tuple[Ints, Floats]:
        found = (self.cells.low.searchsorted(positions, "right") - 1).clip(0)
        is_inside = (positions >= self.cells.low[found]) & (positions <= self.cells.high[found])
        is_inside &= self.is_coarse[found]
        return found[is_inside], positions[is_inside]


def _points(cells: Cells, is_coarse: Mask) -> tuple[Floats, Floats]:
    """The inner points keep a cell's mean and variance, as far as its range allows."""
    low, high, size, above_low, variance = (each[is_coarse] for each in cells[:5])
    width, inner = high - low, size - 2
    # Positions are shares of the width, and the ends are at 0 and 1.
    centre = np.nan_to_num(above_low / width, nan=0.5)
    square = np.nan_to_num(variance / width / width, nan=1 / 12) + centre**2
    centre = (size * centre - 1) / inner
    spread = ((size * square - 1) / inner - centre**2).clip(0)
    side = np.floor((inner + 1) / 3)
    reach = np.sqrt(spread * inner / (2 * side).clip(1))
    shares = (centre[:, None] + reach[:, None] * [-1, 0, 1]).clip(0, 1)
    between = np.minimum(low[:, None] + shares * width[:, None], high[:, None])
    has_two = cells.low < cells.high
    x = [cells.low, between.ravel(), cells.high[has_two]]
    counts = [
        np.where(has_two, 1, cells.size),
        np.stack([side, inner - 2 * side, side], 1).ravel(),
        np.ones(np.count_nonzero(has_two)),
    ]
    values, weights = np.concatenate(x), np.concatenate(counts)
    order = values.argsort(kind="stable")
    order = order[weights[order] > 0]
    return values[order], weights[order]
