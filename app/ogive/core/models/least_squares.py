"""Least squares by Householder QR, a block of rows at a time.

On long data whose columns are far from parallel, R is the Cholesky factor of XᵀX, which is then as
accurate and much quicker. Where rounding could show in the answer, one step of iterative refinement
follows, with residuals and their products in extended precision (Björck 1996, "Numerical Methods
for Least Squares Problems": the corrected seminormal equations).
"""

import math
from collections.abc import Iterable
from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from scipy.linalg.lapack import dgeqrf, dpotrf, dtrtri

from ogive.core.deadline import check_deadline
from ogive.core.models.design import Design, Rows, products
from ogive.core.models.extended import Extended
from ogive.core.results import Floats, UndefinedError

_EPSILON = 2.0**-52
_ALIASED = 1e-11
"""A term is aliased if earlier ones give it to this share of its length."""
_WELL_CONDITIONED = 30
_ILL_CONDITIONED = 100
_CLOSE_FIT = 1e-4


@dataclass
class Solution:
    """A fit in the design's working units."""

    whitener: Floats
    """R⁻¹, with a row of zeros for each aliased term: X R⁻¹ has orthonormal columns."""
    coefficients: Floats
    aliased: list[int]
    null_space: Floats
    """For each aliased term, a column of coefficients that changes no fitted value."""
    effects: Floats
    """Qᵀy: the least-squares fit along each orthonormal column."""
    correction: Floats | None = None
    """Further digits of the coefficients."""
    residuals: Floats | None = None
    """Given where y − Xβ in plain arithmetic would not do."""
    exact: bool = False
    """The residuals were no more than rounding in the input, and are taken as 0."""
    root_weights: Floats | None = None
    """Of a generalised model: rows are multiplied by these before they are whitened."""

    @property
    def rank(self) -> int:
        return len(self.effects)

    def basis(self, design: Design, rows: Rows) -> Floats:
        """The orthonormal columns at these rows, transposed."""
        basis: Floats = self.whitener.T @ design.block(rows)[:-1]
        if self.root_weights is not None:
            basis *= self.root_weights[rows]
        return basis


def _triangle(blocks: Iterable[Floats]) -> Floats:
    """The square R of a QR factorisation. Each block holds some rows, transposed, and is spoilt."""
    stack: list[Floats] = []
    for block in blocks:
        check_deadline()
        size = len(block)
        factor = np.zeros((size, size))
        packed = dgeqrf(block.T, lwork=32 * size, overwrite_a=True)[0][:size]
        factor[: len(packed)] = packed
        factor *= _upper_ones(size)
        stack.append(factor)
        if len(stack) * size > 4096:
            stack = [_triangle([np.concatenate(stack).T])]
    return stack[0] if len(stack) == 1 else _triangle([np.concatenate(stack).T])


@lru_cache(maxsize=16)
def _upper_ones(size: int) -> Floats:
    return np.tri(size).T


def _factor(design: Design) -> Floats:
    """R, for the columns and y."""
    weights, slices = design.frame.weights, design.slices()

    def block(rows: slice) -> Floats:
        plain = design.block(rows)
        return plain if weights is None else plain * np.sqrt(weights[rows])

    if len(slices) > 1:
        gram = np.sum(design.over_slices(lambda rows: products(each := block(rows), each)), axis=0)
        factor, failed = dpotrf(gram)
        lengths = np.sqrt(gram.diagonal())
        if not failed and factor[-1, -1] > 10 * _CLOSE_FIT * lengths[-1]:
            inflation = lengths[:-1] @ np.abs(dtrtri(factor[:-1, :-1])[0])
            if inflation.max() < _WELL_CONDITIONED:
                return np.asarray(factor)
    return _triangle(map(block, slices))


def least_squares(design: Design, refine: bool = True) -> Solution:
    weights, factor = design.frame.weights, _factor(design)
    lengths = np.hypot.reduce(factor, axis=0)
    rounding = _EPSILON * (lengths + design.offsets() * math.sqrt(design.frame.n))
    noise = (_ALIASED * lengths + rounding)[:-1]
    columns, y = factor[:-1, :-1], factor[:-1, -1]
    whitener, singular = dtrtri(columns)
    if singular or not (noise @ np.abs(whitener)).max() < 1:
        solution = _without_aliased(columns, y, noise)
    else:
        solution = Solution(whitener, whitener @ y, [], whitener[:, :0], y)
    unexplained = abs(factor[-1, -1])
    if solution.aliased:
        unexplained = math.hypot(unexplained, *(y - columns @ solution.coefficients))
    inflation = (lengths[:-1] @ np.abs(solution.whitener)).max()
    floor = rounding[-1] + rounding[:-1] @ np.abs(solution.coefficients)
    is_close = unexplained <= max(_CLOSE_FIT * lengths[-1], 2 * floor)
    # Going back from centred powers to plain ones cancels digits, however good the fit.
    if refine and (is_close or inflation > _ILL_CONDITIONED or design.degree > 1):
        residuals = _refine(design, solution)
        weighted = residuals if weights is None else residuals * weights
        solution.exact = math.sqrt(weighted @ residuals) <= floor / 2
        solution.residuals = np.zeros_like(residuals) if solution.exact else residuals
    return solution


def _without_aliased(columns: Floats, y: Floats, noise: Floats) -> Solution:
    """Gram–Schmidt on the columns of R, passing over each that the earlier ones already give."""
    size = len(columns)
    basis, whitener, null_space = np.zeros((3, size, size))
    rank, aliased = 0, list[int]()
    for term, column in enumerate(columns.T):
        rest, recipe = column.copy(), np.eye(1, size, term)[0]
        for _ in range(2):  # The second pass restores orthogonality.
            shares = basis[:rank] @ rest
            rest -= shares @ basis[:rank]
            recipe -= shares @ whitener[:rank]
        length = math.sqrt(rest @ rest)
        if length > noise @ np.abs(recipe):
            basis[rank], whitener[rank] = rest / length, recipe / length
            rank += 1
        else:
            null_space[term] = recipe
            aliased.append(term)
    if not rank:
        raise UndefinedError("constant", "Every predictor is 0, and there is no intercept.")
    effects, whitener = basis[:rank] @ y, whitener[:rank].T
    return Solution(whitener, whitener @ effects, aliased, null_space[aliased].T, effects)


def _refine(design: Design, solution: Solution) -> Floats:
    """Sets the solution's correction, and returns the residuals that go with it."""
    weights = design.frame.weights
    residuals = np.empty(design.frame.length)
    signed = Extended(np.append(-solution.coefficients, 1)[:, None])
    highs, lows = [], []
    for rows in design.slices():
        check_deadline()
        block = design.extended_block(rows)
        errors = block.times(signed).total(0)
        residuals[rows] = errors.high
        if weights is not None:
            errors = errors.times(Extended(weights[rows]))
        high, low = block.times(errors).total(1)
        highs.append(high)
        lows.append(low)
    gradient = Extended(np.array(highs), np.array(lows)).total(0).high[:-1]
    solution.correction = solution.whitener @ (gradient @ solution.whitener)
    for rows in design.slices():
        residuals[rows] -= solution.correction @ design.block(rows)[:-1]
    return residuals
