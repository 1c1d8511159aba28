"""The covariance of a fit, held as a factor so that no variance is a difference of large numbers.

Every loss has the sandwich form H⁻¹ (Σ sᵢsᵢᵀ) H⁻¹, where sᵢ is row i's score. HC3 divides each
score by 1 − leverage (MacKinnon and White 1985). Clustering first sums the scores of each cluster,
and scales by G / (G − 1) × (n − 1) / (n − p) (Cameron and Miller 2015, CR1).
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import fdtrc

from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution, triangle
from ogive.core.models.results import CovarianceKind, ModelTest
from ogive.core.models.scan import FULL_LEVERAGE, leverages
from ogive.core.results import Floats, Ints


class Influence(NamedTuple):
    """How a loss responds to the residuals, in the coordinates of the orthonormal columns."""

    scores: Floats
    """The slope of the loss at each residual."""
    bread: Floats
    """H⁻¹: the inverse of the summed curvature of the loss."""
    classical: Floats
    """A factor of the covariance that the loss has by default."""


@dataclass
class Covariance:
    factor: Floats
    """F, such that FFᵀ is the covariance of the fit along the orthonormal columns."""
    df: float
    noise: float = 0.0
    """An error this small, in a direction of unit length, is rounding error in scores of 0."""
    blind: Floats | None = None
    """Directions in which a row of leverage 1 alone decides the fit: HC3 knows nothing there."""

    def std_errors(self, directions: Floats) -> Floats:
        """Of the combinations in the columns of `directions`."""
        spread = self.factor.T @ directions
        errors: Floats = np.sqrt(np.einsum("ij,ij->j", spread, spread))
        if self.noise:
            errors[errors < self.noise * np.linalg.norm(directions, axis=0)] = np.nan
        if self.blind is not None:
            reliance = np.abs(self.blind.T @ directions).max(axis=0)
            errors[reliance > 1e-7 * np.abs(directions).max(axis=0)] = np.nan
        return errors

    def wald(self, effects: Floats, first: int) -> ModelTest:
        """The F test that the fit is 0 along every orthonormal column from `first` on."""
        tested, factor = effects[first:], self.factor[first:]
        f = math.nan
        if len(tested) and np.isfinite(factor).all():
            axes, errors, _ = np.linalg.svd(factor, full_matrices=False)
            scores = tested @ axes / errors
            f = float(scores @ scores) / len(tested) if errors[-1] > self.noise else math.nan
        if self.blind is not None or not math.isfinite(f):
            return ModelTest(math.nan, math.nan)
        return ModelTest(f, float(fdtrc(len(tested), self.df, f)))


def covariance_of(
    design: Design,
    solution: Solution,
    influence: Influence,
    kind: CovarianceKind,
    clusters: Ints | None,
) -> Covariance:
    n, rank = design.frame.effective_n, solution.rank
    if kind == "classical":
        return Covariance(influence.classical, n - rank)
    noise = 1e-11 * float(np.abs(influence.classical).max())
    if clusters is None:
        alone: list[Floats] = []
        meat = triangle(_hc3_scores(design, solution, influence.scores, alone))
        blind = np.concatenate(alone, axis=1) if alone else None
        return Covariance(influence.bread @ meat.T, n - rank, noise, blind)
    totals = _cluster_scores(design, solution, influence.scores, clusters)
    count = len(totals)
    scale = math.sqrt(count / (count - 1) * (n - 1) / (n - rank)) if count > 1 else math.nan
    return Covariance(influence.bread @ triangle([totals.T]).T * scale, count - 1, noise)


def _hc3_scores(
    design: Design, solution: Solution, scores: Floats, alone: list[Floats]
) -> Iterator[Floats]:
    """Rows of leverage 1 have no score. They are put in `alone`."""
    frame = design.frame
    for rows in design.slices():
        basis = solution.whitener.T @ design.block(rows)[:-1]
        leverage = leverages(design, basis, rows)
        scaled = scores[rows] / (1 - leverage)
        if (full := leverage > FULL_LEVERAGE).any():
            scaled[full] = 0
            alone.append(basis[:, full] / np.linalg.norm(basis[:, full], axis=0))
        if frame.weights is not None:
            scaled *= frame.weights[rows] if frame.sampled else np.sqrt(frame.weights[rows])
        yield basis * scaled


def _cluster_scores(design: Design, solution: Solution, scores: Floats, clusters: Ints) -> Floats:
    """A row for each cluster that occurs."""
    weights, rank = design.frame.weights, solution.rank
    labels, members = np.unique(clusters, return_inverse=True)
    totals = np.zeros(len(labels) * rank)
    for rows in design.slices():
        block = solution.whitener.T @ design.block(rows)[:-1]
        block *= scores[rows] if weights is None else scores[rows] * weights[rows]
        np.add.at(totals, (members[rows] * rank + np.arange(rank)[:, None]).ravel(), block.ravel())
    return totals.reshape(-1, rank)
