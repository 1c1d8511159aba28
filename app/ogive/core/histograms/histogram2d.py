"""Counts in the cells of a grid: a scatter plot whose size does not grow with the data."""

from dataclasses import dataclass

import numpy as np

from ogive.core.histograms.bins import Binning
from ogive.core.moments import BLOCK
from ogive.core.observations import Frame
from ogive.core.results import Floats, Ints, Note, Points, Result


@dataclass
class GridCells(Points):
    x_left: Floats
    x_right: Floats
    y_bottom: Floats
    y_top: Floats
    count: Floats
    density: Floats
    """count / (n × the cell's area)."""


@dataclass
class GridCounts(Result):
    x_width: float | None
    y_width: float | None
    points: GridCells
    """The occupied cells, ordered by x and then by y."""


def histogram2d(frame: Frame, across: Binning, up: Binning) -> GridCounts:
    """The edges must span the data. Along each axis bins are [a, b), the last one closed."""
    x, y = frame["x"].values, frame["y"].values
    height = len(up.edges) - 1
    cells = np.empty(frame.length, np.int64)
    for start in range(0, frame.length, BLOCK):
        rows = slice(start, start + BLOCK)
        cells[rows] = _bin_of(x[rows], across.edges) * height + _bin_of(y[rows], up.edges)
    masses = np.bincount(cells, frame.weights)
    occupied = masses.nonzero()[0]
    i, j = np.divmod(occupied, height)
    left, right, bottom, top = across.edges[i], across.edges[i + 1], up.edges[j], up.edges[j + 1]
    count = masses[occupied]
    density = count / frame.n / (right - left) / (top - bottom)
    notes = []
    if (is_lost := np.isinf(density) | (density == 0)).any():
        density[is_lost] = np.nan
        notes.append(Note("out_of_range", "The density is beyond what float64 can hold.", "points"))
    points = GridCells(
        left, right, bottom, top, count.astype(float if frame.sampled else int), density
    )
    return GridCounts(across.width, up.width, points, notes=notes)


def _bin_of(values: Floats, edges: Floats) -> Ints:
    """Arithmetic gives a guess, and the edges as returned have the last word."""
    last = len(edges) - 2
    guess: Ints = ((values - edges[0]) * ((last + 1) / (edges[-1] - edges[0]))).astype(np.int64)
    guess.clip(0, last, out=guess)
    wrong = (values < edges[guess]) | (values >= edges[1:][guess])
    guess[wrong] = edges[1:-1].searchsorted(values[wrong], "right")
    return guess
