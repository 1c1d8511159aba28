"""The covariance of a fit, from which every error, interval and test follows.

A direction is a combination of the fit's effects along its orthonormal columns. Each coefficient
and each fitted value is one.
"""

import math
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from typing import NamedTuple

import numpy as np
from scipy.linalg.lapack import dsyevd
from scipy.special import chdtrc, fdtrc, stdtr

from ogive.core.models.results import CovarianceKind
from ogive.core.results import Floats, HypothesisTest, Mask
from ogive.core.uncertainty.critical import t_criticals


class Spread(NamedTuple):
    errors: Floats
    df: Floats
    """Of the t distribution of each estimate over its error; infinite for the normal."""
    stride: int = 1

    def margins(self, level: float) -> Floats:
        quantiles = partial(t_criticals, level=level)
        return interpolated(quantiles, self.df, self.stride) * self.errors


class Intervals(NamedTuple):
    errors: Floats
    below: Floats
    """With `above`, how far each interval reaches from its estimate."""
    above: Floats
    p_values: Floats
    df: Floats


@dataclass
class Covariance:
    kind: CovarianceKind
    factor: Floats
    """F, such that FFᵀ is the covariance of the effects."""
    df: float
    """The most degrees of freedom that any direction has."""
    noise: float = 0.0
    """An error this small, in a direction of unit length, is rounding error in scores of 0."""
    blind: Floats | None = None
    """Directions in which one row or cluster alone decides the fit, so that none shows an error."""

    def spread(self, directions: Floats, stride: int = 1) -> Spread:
        """Of the directions in the columns of `directions`.

        Along a curve, degrees of freedom may be worked out at every `stride`-th point only.
        """
        along = self.factor.T @ directions
        errors = np.sqrt(squared_lengths(along))
        errors, df, _ = self._adjust(directions, errors, stride)
        if self.noise:
            errors[errors < self.noise * np.sqrt(squared_lengths(directions))] = np.nan
        if self.blind is not None:
            errors[self.is_blind(directions)] = np.nan
        return Spread(errors, df, stride)

    def intervals(self, estimates: Floats, directions: Floats, level: float) -> Intervals:
        errors, df, _ = spread = self.spread(directions)
        margins, t = spread.margins(level), np.where(errors > 0, estimates / errors, np.nan)
        return Intervals(errors, margins, margins.copy(), 2 * stdtr(df, -np.abs(t)), df)

    def is_blind(self, directions: Floats) -> Mask:
        if self.blind is None:
            return np.zeros(directions.shape[1], np.bool_)
        reliance = np.abs(self.blind.T @ directions).max(axis=0)
        return np.asarray(reliance > 1e-7 * np.abs(directions).max(axis=0))

    def _adjust(self, directions: Floats, errors: Floats, stride: int) -> Spread:
        return Spread(errors, np.full(len(errors), float(self.df)))

    def test(self, effects: Floats, directions: Floats) -> HypothesisTest:
        """That the fit is 0 in all of these orthonormal directions."""
        if not directions.shape[1] or not np.isfinite(self.factor).all():
            return f_test("wald_f", math.nan, 0, 0)
        if directions.shape[1] == 1:
            return wald_test(effects @ directions, spread := self.spread(directions), spread.df[0])
        along = directions.T @ self.factor
        directions = directions @ np.linalg.eigh(along @ along.T)[1]
        return self._joint_test(effects @ directions, directions)

    def _joint_test(self, estimates: Floats, directions: Floats) -> HypothesisTest:
        """Of several directions whose estimates are uncorrelated."""
        return wald_test(estimates, self.spread(directions), self.df)


def wald_test(estimates: Floats, spread: Spread, df: float) -> HypothesisTest:
    total, count = float(np.square(estimates / spread.errors).sum()), len(estimates)
    if math.isinf(df) and math.isfinite(total):
        return HypothesisTest("wald_chi_square", total, float(chdtrc(count, total)))
    return f_test("wald_f", total / count, count, df)


def f_test(method: str, f: float, numerator_df: float, df: float) -> HypothesisTest:
    if not (math.isfinite(f) and df > 0):
        return HypothesisTest(method, math.nan, math.nan)
    return HypothesisTest(method, f, float(fdtrc(numerator_df, df, f)))


def interpolated(function: Callable[[Floats], Floats], points: Floats, stride: int) -> Floats:
    """A smooth function of the points on the last axis, from every `stride`-th and the last."""
    count = points.shape[-1]
    if stride == 1 or count <= 2 * stride:
        return function(points)
    nodes, places = np.arange(0, count - 1 + stride, stride), np.arange(float(count))
    nodes[-1] = count - 1
    values = function(points[..., nodes])
    rows = [np.interp(places, nodes, row) for row in values.reshape(-1, len(nodes))]
    return np.array(rows).reshape(*values.shape[:-1], count)


def squared_lengths(columns: Floats) -> Floats:
    sums: Floats = np.einsum("ij,ij->j", columns, columns)
    return sums


def root_of(matrix: Floats) -> Floats:
    """F, such that FFᵀ is this positive semidefinite matrix."""
    if not np.isfinite(matrix).all():
        return np.full_like(matrix, np.nan)
    values, vectors, _ = dsyevd(matrix)
    root: Floats = vectors * np.sqrt(np.maximum(values, 0))
    return root
