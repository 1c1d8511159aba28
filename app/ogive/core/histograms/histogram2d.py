"""Counts in the cells of a grid: a scatter plot whose size does not grow with the data."""

from dataclasses import dataclass
from typing import Any

import numpy as np

from ogive.core.histograms.bins import Binning, bin_widths
from ogive.core.moments import BLOCK
from ogive.core.observations import Frame
from ogive.core.results import Floats, Ints, Note, Points, Result
from ogive.core.threads import both


@dataclass
class GridCells(Points):
    x_left: Floats
    x_right: Floats
    y_bottom: Floats
    y_top: Floats
    count: Floats
    density: Floats
    """count / (n × the cell's area); per unit of the logarithm along a log scale."""


@dataclass
class GridCounts(Result):
    x_width: float | None
    """In ln x on a log scale; null where the bins are uneven."""
    y_width: float | None
    x_period: str | None
    """The length of calendar bins, such as `5m`; null for any others."""
    y_period: str | None
    outside: float
    """How many rows lie outside the grid."""
    points: GridCells
    """The occupied cells, ordered by x and then by y."""


def histogram2d(frame: Frame, across: Binning, up: Binning, x_log: bool, y_log: bool) -> GridCounts:
    x, y = frame["x"].values, frame["y"].values
    # Each axis has a bin more at both ends, for the values beyond its edges.
    shape = len(across.edges) + 1, len(up.edges) + 1
    cells = np.empty(frame.length, np.int64)

    def locate(rows: range) -> None:
        for start in rows[::BLOCK]:
            block = slice(start, min(start + BLOCK, rows.stop))
            cells[block] = _bin_of(x[block], across, x_log) * shape[1] + _bin_of(
                y[block], up, y_log
            )

    half = frame.length // 2
    both(lambda: locate(range(half)), lambda: locate(range(half, frame.length)), frame.length)
    masses: Any = np.bincount(cells, frame.weights, shape[0] * shape[1]).reshape(shape)
    masses = masses.astype(float if frame.sampled else int)
    i, j = masses[1:-1, 1:-1].nonzero()
    count = masses[i + 1, j + 1]
    density = count / frame.n / bin_widths(across.edges, x_log)[i] / bin_widths(up.edges, y_log)[j]
    notes = []
    if (is_lost := np.isinf(density) | (density == 0)).any():
        density[is_lost] = np.nan
        notes.append(Note("out_of_range", "The density is beyond what float64 can hold.", "points"))
    masses[1:-1, 1:-1] = 0
    left, right, bottom, top = across.edges[i], across.edges[i + 1], up.edges[j], up.edges[j + 1]
    points = GridCells(left, right, bottom, top, count, density)
    periods = across.period, up.period
    return GridCounts(across.width, up.width, *periods, masses.sum().item(), points, notes=notes)


def _bin_of(values: Floats, binning: Binning, log: bool) -> Ints:
    """From 1; 0 is below the first edge. Arithmetic gives a guess, which the edges then check."""
    edges = binning.edges
    last = np.nextafter(edges[-1], np.inf) if binning.is_closed else edges[-1]
    limits = np.concatenate([[-np.inf], edges[:-1], [last, np.inf]])
    at, (low, high) = (np.log(each) if log else each for each in (values, edges[[0, -1]]))
    guess: Ints = ((at - low) * ((len(edges) - 1) / (high - low)) + 1).astype(np.int64)
    guess.clip(0, len(edges), out=guess)
    wrong = (values < limits.take(guess)) | (values >= limits[1:].take(guess))
    guess[wrong] = limits[1:-1].searchsorted(values[wrong], "right")
    return guess
