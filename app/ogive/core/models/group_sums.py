"""The columns whose coefficients vary by group, and each group's sums over its rows."""

from collections.abc import Sequence

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.codings import Numeric
from ogive.core.models.design import Design, products
from ogive.core.models.least_squares import Solution
from ogive.core.models.reml import GroupSums
from ogive.core.results import Floats, Ints, UndefinedError


class RandomColumns:
    """Z: a constant and each random slope's predictor, centred and scaled to unit variance."""

    def __init__(self, design: Design, slopes: Sequence[int]) -> None:
        self.design, self.count = design, len(slopes) + 1
        self.names = ["intercept", *(design.predictors[index].name for index in slopes)]
        self._rows = [design.terms[index].columns.start for index in slopes]
        self._means, self._stds = np.zeros((2, len(slopes), 1))
        self.to_callers = np.eye(self.count)
        """Takes effects on these columns to effects on the predictors, in the data's units."""
        for k, index in enumerate(slopes):
            coding, weights = design.codings[index], design.frame.weights
            assert isinstance(coding, Numeric)
            if coding.low == coding.high:
                raise UndefinedError("constant", "A random slope needs a predictor that varies.")
            working = design.predictors[index].values * 2.0**-coding.exponent - coding.offset
            mean = np.average(working, weights=weights)
            std = np.sqrt(np.average((working - mean) ** 2, weights=weights))
            self._means[k], self._stds[k] = mean, std
            self.to_callers[0, k + 1] = -(mean + coding.offset) / std
            self.to_callers[k + 1, k + 1] = 2.0**-coding.exponent / std
        self.to_callers *= 2.0**design.response.exponent

    def of(self, block: Floats) -> Floats:
        return np.vstack([np.ones(block.shape[1]), (block[self._rows] - self._means) / self._stds])


def group_sums(design: Design, start: Solution, columns: RandomColumns, members: Ints) -> GroupSums:
    """For the orthonormal columns of least squares, with its residuals in place of y."""
    frame, rank, count = design.frame, start.rank, columns.count
    mixer = np.zeros((rank + 1, design.width + 1))
    mixer[:rank, :-1] = start.whitener.T
    mixer[rank, :-1], mixer[rank, -1] = -start.coefficients, 1
    totals = np.zeros((count, count + rank + 1, members.max() + 1))
    for rows in design.slices():
        check_deadline()
        block = design.block(rows)
        z = columns.of(block)
        table = np.vstack([z, mixer @ block])
        for sums, left in zip(
            totals, z if frame.weights is None else z * frame.weights[rows], strict=True
        ):
            for total, column in zip(sums, left * table, strict=True):
                np.add.at(total, members[rows], column)
    by_group = totals.transpose(2, 0, 1)
    values, axes = np.linalg.eigh(by_group[..., :count])
    # A group with too few distinct rows for all its effects has fewer axes.
    roots = np.sqrt(np.where(values > 1e-11 * values[:, -1:], values, 0))[..., None]
    inverse_roots = np.where(roots > 0, 1 / roots, 0)
    between = inverse_roots * (axes.mT @ by_group[..., count:])
    own_fits = (axes @ (inverse_roots * between)).transpose(1, 2, 0).copy()

    def left_over(rows: slice) -> Floats:
        block = design.block(rows)
        table = mixer @ block
        for z, fits in zip(columns.of(block), own_fits, strict=True):
            table -= z * fits.take(members[rows], axis=1)
        return products(table if frame.weights is None else table * frame.weights[rows], table)

    within = np.sum(design.over_slices(left_over), axis=0)
    return GroupSums(roots * axes.mT, between, within, frame.n - rank)
