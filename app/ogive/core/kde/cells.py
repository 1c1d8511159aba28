"""Sorted values condensed to narrow cells, each a mass at its centre of gravity.

A smooth function's sum over the cells differs from its sum over the values by at most
width² / 8 times its second derivative, and there are few cells however large n is.
"""

import math

import numpy as np

from ogive.core.moments import BLOCK
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample

_MAX_LATTICE_INDEX = 2.0**44


def cell_starts(x: Floats, origin: float, width: float) -> Ints:
    """Where each occupied cell, from origin + k × width, starts in `x`."""
    low, high = (x.item(0) - origin) / width, (x.item(-1) - origin) / width
    if high - low < len(x) / 8 and max(-low, high) < _MAX_LATTICE_INDEX:
        # Few cells: looking up their edges beats visiting every value.
        edges = np.arange(math.floor(low), math.floor(high) + 2) * width + origin
        starts = x.searchsorted(edges)
        starts[0], starts[-1] = 0, len(x)
        return starts[:-1][starts[1:] > starts[:-1]]
    if len(x) > 2 * BLOCK:  # A long tail need not slow the dense bulk.
        half = len(x) // 2
        halves = cell_starts(x[:half], origin, width), cell_starts(x[half:], origin, width) + half
        return np.concatenate(halves)
    cells = np.floor((x - origin) / width)
    return np.concatenate([[0], (cells[1:] - cells[:-1] != 0).nonzero()[0] + 1])


def cell_masses(x: Floats, w: Floats | None, starts: Ints) -> tuple[Floats, Floats]:
    """The centre and mass of each slice of `x`."""
    stops = np.concatenate([starts[1:], [len(x)]])
    masses = (stops - starts).astype(np.float64) if w is None else np.add.reduceat(w, starts)
    centres = np.add.reduceat(x if w is None else x * w, starts) / masses
    return np.minimum(np.maximum(centres, x[starts]), x[stops - 1]), masses


def lattice_positions(
    sample: Sample, part: slice, origin: float, step: float
) -> tuple[Floats, Floats | None]:
    """Positions in steps from `origin`, and their masses, condensed where that saves time."""
    x, w = sample.part(part)
    if len(x) > 4000:
        x, w = cell_masses(x, w, cell_starts(x, origin, step))
    return (x - origin) / step, w


def linear_binning(positions: Floats, masses: Floats | None, size: int) -> Floats:
    """Shares each mass between the two nodes around its position, from 0 to `size` − 1.

    Wand (1994), "Fast computation of multivariate kernel estimators".
    """
    left = positions.astype(np.int64)
    share = positions - left
    moved = np.bincount(left, share if masses is None else share * masses, size)
    nodes = np.subtract(np.bincount(left, masses, size), moved, dtype=np.float64)
    nodes[1:] += moved[:-1]
    return nodes
