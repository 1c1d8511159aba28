"""One pass over the rows, for the residuals and every sum that the checks need."""

import math
from dataclasses import dataclass

import numpy as np

from ogive.core.models.design import Design, Rows
from ogive.core.models.least_squares import Solution
from ogive.core.results import Floats

FULL_LEVERAGE = 1 - 1e-10
"""Beyond this, 1 − leverage is mostly rounding error."""

RESIDUAL, CUBE, SQUARE, RESIDUAL_SQUARE, ONE = range(5)
"""The auxiliary variables: powers of the residuals and of the fitted values, and a constant."""


@dataclass
class Scan:
    residuals: Floats
    influence: Floats
    """Cook's distance times a constant; infinite for a row of leverage 1."""
    full_leverage: int
    """How many rows have leverage 1."""
    gram: Floats
    """The auxiliary variables' weighted products with each other."""
    projections: Floats
    """Their weighted products with the orthonormal columns Q."""
    steps: Floats
    """DᵀD, where D holds the differences between successive rows of Q and of the residuals."""
    step_pairs: float
    """The sum of the products of successive differences of Q."""

    @property
    def rss(self) -> float:
        return float(self.gram[RESIDUAL, RESIDUAL])


def leverages(design: Design, basis: Floats, rows: Rows) -> Floats:
    """Of each observation: a count stands for several, and a sampling weight for one."""
    frame = design.frame
    leverage: Floats = np.einsum("ij,ij->j", basis, basis)
    if frame.sampled and frame.weights is not None:
        leverage *= frame.weights[rows]
    return leverage


def scan(design: Design, solution: Solution) -> Scan:
    frame, rank = design.frame, solution.rank
    mixer, weights = _mixer(design, solution), frame.weights
    residuals, influence = np.empty(frame.length), np.empty(frame.length)
    products, steps = np.zeros((5, rank + 5)), np.zeros((rank + 1, rank + 1))
    step_pairs, full_leverage = 0.0, 0
    for rows in design.slices():
        # Two rows of overlap carry the differences across the blocks.
        overlap = min(rows.start, 2)
        reach = slice(rows.start - overlap, rows.stop)
        block = design.block(reach)
        table = np.empty((rank + 5, block.shape[1]))
        np.matmul(mixer, block, out=table[: rank + 2])
        if solution.residuals is not None:
            table[rank] = solution.residuals[reach]

        differences = table[: rank + 1, 1:] - table[: rank + 1, :-1]
        fresh = differences[:, overlap // 2 :]
        # On a few long rows, separate dot products are three times as fast as a matrix product.
        steps += np.vecdot(fresh[:, None], fresh) if rank < 8 else fresh @ fresh.T
        later = differences[:rank, 1:]
        if weights is not None and not frame.sampled:
            later = later * (weights[reach][1:-1] == 1)  # A repeated row parts the two steps.
        step_pairs += sum(np.vecdot(later, differences[:rank, :-1]).tolist())

        table = table[:, overlap:]
        residual, cube, square, residual_square, one = table[rank:]
        np.multiply(cube, cube, out=square)
        cube *= square
        np.multiply(residual, residual, out=residual_square)
        one[:] = 1
        weighted = table[rank:] if weights is None else table[rank:] * weights[rows]
        products += np.vecdot(weighted[:, None], table)
        residuals[rows] = residual

        leverage = leverages(design, table[:rank], rows)
        slack = 1 - leverage
        slack *= slack
        pull = leverage * (weighted[RESIDUAL_SQUARE] if frame.sampled else residual_square)
        np.divide(pull, slack, out=influence[rows])
        if np.maximum.reduce(leverage) > FULL_LEVERAGE:
            influence[rows][leverage > FULL_LEVERAGE] = np.inf
            full_leverage += int(np.count_nonzero(leverage > FULL_LEVERAGE))
    gram, projections = products[:, rank:], products[:, :rank]
    return Scan(residuals, influence, full_leverage, gram, projections, steps, step_pairs)


def _mixer(design: Design, solution: Solution) -> Floats:
    """Takes a block to Q, the residuals, and the fitted values (centred, and at unit length)."""
    rank, first = solution.rank, int(design.intercept)
    mixer = np.zeros((rank + 2, design.width + 1))
    mixer[:rank, :-1] = solution.whitener.T
    mixer[rank, :-1], mixer[rank, -1] = -solution.coefficients, 1
    slopes = solution.effects[first:]
    length = math.sqrt(slopes @ slopes)
    if length > 1e-14 * math.sqrt(design.frame.length):  # Less is rounding error in a flat fit.
        mixer[rank + 1, :-1] = solution.whitener[:, first:] @ slopes / length
    return mixer
