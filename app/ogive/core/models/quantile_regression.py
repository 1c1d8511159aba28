"""Quantile regression: the fit that minimises Σ w ρ(y − Xβ), where ρ(r) = r (τ − [r < 0]).

The linear programme is solved by a primal–dual interior point method, after rows that lie plainly
above or below the fit have been merged (Portnoy and Koenker 1997).
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.covariance import squared_lengths
from ogive.core.models.interior_point import Programme, interior_point
from ogive.core.observations import Frame
from ogive.core.results import Floats
from ogive.core.scaling import typical_size
from ogive.core.spread_rows import distinct_rows, spread_rows

_ON_THE_FIT = 1e-7
"""A residual below this share of a typical one marks a row through which the fit passes."""


class QuantileFit(NamedTuple):
    coefficients: Floats
    unique: bool


def quantile_fit(frame: Frame, basis: Floats, y: Floats, start: Floats, tau: float) -> QuantileFit:
    """Where many fits are equally good, the middle of two opposite ones, as for a median."""
    # Least squares is the better start unless an outlier has carried it off.
    start = min(start, 0 * start, key=lambda fit: typical_size(y - fit @ basis))
    rest = y - start @ basis
    scale = typical_size(rest)
    weights = np.ones(frame.length) if frame.weights is None else frame.weights
    whole = Programme(basis, rest / scale, weights, tau)
    fit, rank = _solve(frame, whole, np.zeros(len(basis)))
    if rank < len(basis):
        # A slight tilt of the loss, in a direction that favours no edge, picks out one corner.
        direction = np.sqrt(np.arange(len(basis)) + math.pi) / math.sqrt(len(basis))
        tilt = 1e-4 * min(tau, 1 - tau) * math.sqrt(frame.n) / frame.length * direction
        fit = (_solve(frame, whole, tilt)[0] + _solve(frame, whole, -tilt)[0]) / 2
    return QuantileFit(start + scale * fit, rank == len(basis))


def _solve(frame: Frame, whole: Programme, tilt: Floats) -> tuple[Floats, int]:
    """The best fit, moved exactly on to the rows that it touches, and the rank of those rows."""
    fit = _by_merging(frame, whole, tilt)
    residuals = whole.y - fit @ whole.basis
    touched = np.abs(residuals) < _ON_THE_FIT
    step, _, rank, _ = np.linalg.lstsq(whole.basis[:, touched].T, residuals[touched], rcond=1e-10)
    return fit + step, int(rank)


def _by_merging(frame: Frame, whole: Programme, tilt: Floats) -> Floats:
    basis, y, _, tau = whole
    size = int(max((len(basis) * frame.length) ** (2 / 3), 2000))
    if 4 * size > frame.length:
        return interior_point(whole, tilt)
    pilot = spread_rows(frame, size)
    fit = interior_point(Programme(basis[:, pilot], y[pilot], np.ones(size), tau), 0 * tilt)
    # The pilot's error at a row is in proportion to the root of the row's leverage.
    distance = (y - fit @ basis) / (np.sqrt(squared_lengths(basis)) + 1e-300)
    nearness = np.abs(distance)
    near = np.zeros(0, np.int64)
    while 2 * size < frame.length:
        near = distinct_rows(near, (nearness <= np.partition(nearness, size)[size]).nonzero()[0])
        for _ in range(3):
            check_deadline()
            side = np.sign(distance)
            side[near] = 0
            fit = interior_point(whole.merged(side), tilt)
            strays = (side * (y - fit @ basis) < -_ON_THE_FIT / 100).nonzero()[0]
            if not len(strays):
                return fit
            if len(strays) > size:
                break
            near = distinct_rows(near, strays)
        size *= 2
    return interior_point(whole, tilt)
