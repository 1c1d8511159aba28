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
from scipy.special import chdtrc, fdtrc, stdtrit

from ogive.core.models.results import CovarianceKind
from ogive.core.results import Floats, HypothesisTest


class Spread(NamedTuple):
    errors: Floats
    df: Floats
    """Of the t distribution of each estimate over its error; infinite for the normal."""
    stride: int = 1

    def margins(self, level: float) -> Floats:
        quantiles = partial(t_quantiles, level=level)
        return interpolated(quantiles, self.df, self.stride) * self.errors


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
        errors = np.sqrt(np.einsum("ij,ij->j", along, along))
        errors, df, _ = self._adjust(directions, errors, stride)
        if self.noise:
            errors[errors < self.noise * np.linalg.norm(directions, axis=0)] = np.nan
        if self.blind is not None:
            reliance = np.abs(self.blind.T @ directions).max(axis=0)
            errors[reliance > 1e-7 * np.abs(directions).max(axis=0)] = np.nan
        return Spread(errors, df, stride)

    def _adjust(self, directions: Floats, errors: Floats, stride: int) -> Spread:
        return Spread(errors, np.full(len(errors), float(self.df)))

    def _joint(self, directions: Floats, spread: Spread) -> tuple[float, float]:
        """What to multiply a Wald F by, and its denominator's degrees of freedom."""
        return 1.0, self.df

    def wald(self, effects: Floats, directions: Floats) -> HypothesisTest:
        """The test that the fit is 0 in all of these orthonormal directions."""
        count, f, df = directions.shape[1], math.nan, self.df
        if count and np.isfinite(self.factor).all():
            if count > 1:  # Turn them so that their estimates are uncorrelated.
                along = directions.T @ self.factor
                directions = directions @ np.linalg.eigh(along @ along.T)[1]
            spread = self.spread(directions)
            scale, df = self._joint(directions, spread) if count > 1 else (1.0, spread.df[0])
            scores = effects @ directions / spread.errors
            f = scale * float(scores @ scores) / count
        if not (math.isfinite(f) and df > 0):
            return HypothesisTest("wald_f", math.nan, math.nan)
        if math.isinf(df):
            return HypothesisTest("wald_chi_square", f * count, float(chdtrc(count, f * count)))
        return HypothesisTest("wald_f", f, float(fdtrc(count, df, f)))


def t_quantiles(df: Floats | float, level: float) -> Floats:
    """How many standard errors a two-sided interval reaches."""
    return -np.asarray(stdtrit(df, (1 - level) / 2), np.float64)


def interpolated(function: Callable[[Floats], Floats], points: Floats, stride: int) -> Floats:
    """A smooth function of the points on the last axis, from every `stride`-th and the last."""
    count = points.shape[-1]
    if stride == 1 or count <= 2 * stride:
        return function(points)
    nodes = np.append(np.arange(0, count - 1, stride), count - 1)
    values = function(points[..., nodes])
    rows = [np.interp(np.arange(count), nodes, row) for row in np.atleast_2d(values)]
    return np.reshape(rows, (*values.shape[:-1], count))


def root_of(matrix: Floats) -> Floats:
    """F, such that FFᵀ is this positive semidefinite matrix."""
    if not np.isfinite(matrix).all():
        return np.full_like(matrix, np.nan)
    values, vectors = np.linalg.eigh(matrix)
    root: Floats = vectors * np.sqrt(np.maximum(values, 0))
    return root
