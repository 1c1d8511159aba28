"""One pass over the rows of a fit, for its residuals and the sums that its errors need."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from ogive.core.models.covariance import squared_lengths
from ogive.core.models.design import Design, Rows, products
from ogive.core.models.least_squares import Solution
from ogive.core.results import Floats, Ints

FULL_LEVERAGE = 1 - 1e-10
"""Beyond this, 1 − leverage is mostly rounding error."""

_SAMPLED_PER_TERM = 2000
_MOST_SAMPLED = 20_000

BlockSums = Callable[[Floats, Floats, Floats | None], Floats]
"""From a block's orthonormal columns, residuals and weights to some sums over its rows."""


class RowSample(NamedTuple):
    """Rows drawn with a chance in proportion to their leverage: all of them, in a short frame."""

    basis: Floats
    residuals: Floats
    leverage: Floats
    copies: Floats
    """How many observations each stands for. A sampling weight is part of the basis instead."""


@dataclass
class Scan:
    residuals: Floats
    """Pearson's, in a generalised model."""
    influence: Floats
    """Cook's distance times a constant; infinite for a row of leverage 1."""
    rss: float
    cubes: float
    """The sum of the cubes of the residuals."""
    meat: Floats
    """Σ ssᵀ, where s is a row's score over 1 − leverage. A row of leverage 1 has none."""
    full_leverage: Ints
    """The rows of leverage 1."""
    sample: RowSample
    measured: Floats


def leverages(design: Design, basis: Floats, rows: Rows) -> Floats:
    """Of each observation: a count stands for several, and a sampling weight for one."""
    frame = design.frame
    leverage = squared_lengths(basis)
    if frame.sampled and frame.weights is not None:
        leverage *= frame.weights[rows]
    return leverage


def scan(
    design: Design,
    solution: Solution,
    scores: Floats | None = None,
    measure: BlockSums | None = None,
) -> Scan:
    """`scores` holds the slope of the loss at each residual, where that is not the residual."""
    frame, rank = design.frame, solution.rank
    residuals = np.empty(frame.length) if solution.residuals is None else solution.residuals
    influence = np.empty(frame.length)
    mixer = np.zeros((rank + 1, design.width + 1))
    mixer[:rank, :-1] = solution.whitener.T
    mixer[rank, :-1], mixer[rank, -1] = -solution.coefficients, 1

    def visit(rows: slice) -> tuple[Floats, Floats, Floats, Ints, Floats]:
        if solution.residuals is None:
            mixed = mixer @ design.block(rows)
            basis, residuals[rows] = mixed[:rank], mixed[rank]
        else:
            basis = solution.basis(design, rows)
        residual = residuals[rows]
        weights = None if frame.weights is None else frame.weights[rows]
        squares = residual * residual if weights is None else residual * residual * weights
        moments = np.array([np.add.reduce(squares), squares @ residual])
        measured = measure(basis, residual, weights) if measure else np.zeros(0)

        leverage = leverages(design, basis, rows)
        pull = (residual if scores is None else scores[rows]) / (1 - leverage)
        pull *= pull
        full = np.zeros(0, np.int64)
        if np.maximum.reduce(leverage) > FULL_LEVERAGE:
            full = (leverage > FULL_LEVERAGE).nonzero()[0]
            pull[full] = 0
        if frame.sampled and weights is not None:
            pull *= weights
        np.multiply(pull, leverage, out=influence[rows])
        influence[rows][full] = np.inf

        counts = None if frame.sampled else weights
        picks, chances = draw_by_leverage(
            leverage if counts is None else leverage * counts, frame.length, rank
        )
        drawn = np.empty((rank + 3, len(picks)))
        drawn[:rank] = basis.take(picks, axis=1) * (
            weights[picks] if frame.sampled and weights is not None else 1
        )
        drawn[rank:] = (
            residual[picks],
            leverage[picks],
            (1 if counts is None else counts[picks]) / chances,
        )
        basis *= np.sqrt(pull if weights is None else pull * weights)
        return moments, products(basis, basis), measured, full + rows.start, drawn

    parts = list(zip(*design.over_slices(visit), strict=True))
    (rss, cubes), meat, measured = (sum(each[1:], each[0]) for each in parts[:3])
    full, drawn = np.concatenate(parts[3]), np.concatenate(parts[4], axis=1)
    sample = RowSample(drawn[:rank], *drawn[rank:])
    return Scan(residuals, influence, float(rss), float(cubes), meat, full, sample, measured)


def draw_by_leverage(leverage: Floats, total: int, rank: int) -> tuple[Ints, Floats]:
    """Poisson sampling from some of `total` rows or clusters: positions, and their chances."""
    if total <= _SAMPLED_PER_TERM:
        return np.arange(len(leverage)), np.ones(len(leverage))
    per_term = min(_SAMPLED_PER_TERM, max(_MOST_SAMPLED // rank, 40))
    picks = (leverage > _thresholds(len(leverage), per_term)).nonzero()[0]
    return picks, np.minimum(leverage[picks] * per_term, 1)


@lru_cache(maxsize=4)
def _thresholds(count: int, per_term: int) -> Floats:
    return np.random.default_rng(0).random(count) / per_term
