"""Restricted maximum likelihood for random effects in one grouping column.

A group's rows have the covariance σ²V, where V = I + ZΛΛᵀZᵀ and Λ is lower triangular. With β and
σ profiled out (Bates, Mächler, Bolker and Walker 2015), the deviance is

    Σ log det V + log det XᵀV⁻¹X + (n − p) (1 + log(2π rss / (n − p)))

Write each group's Z as UR, with U orthonormal. Then [X y]ᵀV⁻¹[X y] is W + Σ Tᵀ(I + RΛΛᵀRᵀ)⁻¹T,
where T = Uᵀ[X y] and W holds the products of what U leaves. So no step after the first reads a row.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, UndefinedError

_MOST_STEPS = 200
_NUDGE = 1e-5


class ProfiledFit(NamedTuple):
    """The best β and σ for some Λ."""

    parameters: Floats
    """The lower triangle of Λ."""
    deviance: float
    gradient: Floats
    effects: Floats
    variance: float
    precision: Floats
    """XᵀV⁻¹X."""
    pulls: Floats
    """ZᵀV⁻¹(y − Xβ), for each group."""
    curvatures: Floats
    """ZᵀV⁻¹Z, for each group."""


@dataclass
class GroupSums:
    factors: Floats
    """R, for each group."""
    between: Floats
    """T, for each group."""
    within: Floats
    df: float

    def lower_triangle(self, parameters: Floats) -> Floats:
        triangle = np.zeros(self.factors.shape[1:])
        triangle[np.tril_indices(len(triangle))] = parameters
        return triangle

    def spare_variation(self) -> float:
        """The share of y's variation that neither the columns nor each group's own fit explain."""
        products, crossed = self.within[:-1, :-1], self.within[:-1, -1]
        explained = crossed @ np.linalg.pinv(products + 1e-13 * np.eye(len(crossed))) @ crossed
        spare = self.within[-1, -1] - explained
        spare *= spare > 1e-11 * self.within[-1, -1]
        return float(spare / (self.within[-1, -1] + np.square(self.between[..., -1]).sum()))

    def first_guess(self) -> Floats:
        """Independent effects, each about as large as the groups' differences beside the noise."""
        size = min(self.spare_variation() ** -0.5 / 2, 1e8)
        count = self.factors.shape[1]
        return size * np.eye(count)[np.tril_indices(count)]

    def profile(self, parameters: Floats) -> ProfiledFit:
        check_deadline()
        triangle, width = self.lower_triangle(parameters), len(self.within)
        loadings = self.factors @ triangle
        root = np.linalg.cholesky(np.eye(len(triangle)) + loadings @ loadings.mT).astype(np.float64)
        z, table = _forward_solve(root, self.factors), _forward_solve(root, self.between)
        sums = self.within + table.reshape(-1, width).T @ table.reshape(-1, width)
        precision = sums[:-1, :-1]
        inverse = np.linalg.inv(precision)
        effects = inverse @ sums[:-1, -1]
        rss = float(sums[-1, -1] - effects @ sums[:-1, -1])
        deviance = 2 * np.log(root.diagonal(axis1=1, axis2=2)).sum()
        deviance += np.linalg.slogdet(precision)[1] + self.df * (
            1 + np.log(math.tau * rss / self.df)
        )

        crossed, curvatures = z.mT @ table, z.mT @ z
        pulls = crossed @ np.append(-effects, 1)
        slope = curvatures.sum(axis=0) - self.df / rss * pulls.T @ pulls
        slope -= np.einsum("gik,gjk->ij", crossed[..., :-1] @ inverse, crossed[..., :-1])
        gradient = (2 * slope @ triangle)[np.tril_indices(len(triangle))]
        return ProfiledFit(
            parameters,
            float(deviance),
            gradient,
            effects,
            rss / self.df,
            precision,
            pulls,
            curvatures,
        )


def _forward_solve(lower: Floats, right: Floats) -> Floats:
    """For all groups at once: on such small matrices, ten times as fast as LAPACK on each."""
    solved = right.copy()
    for row in range(lower.shape[1]):
        for earlier in range(row):
            solved[:, row] -= lower[:, row, earlier, None] * solved[:, earlier]
        solved[:, row] /= lower[:, row, row, None]
    return solved


class RemlOptimum(NamedTuple):
    profile: ProfiledFit
    hessian: Floats
    """Of the deviance, in the parameters."""
    slopes: Floats
    """Of the covariance of the effects, σ²(XᵀV⁻¹X)⁻¹, in each parameter."""


def _derivatives(sums: GroupSums, centre: ProfiledFit) -> RemlOptimum:
    hessian, slopes = [], []
    for index, value in enumerate(centre.parameters.tolist()):
        nudge = _NUDGE * max(abs(value), 0.1) * np.eye(len(centre.parameters))[index]
        up, down = sums.profile(centre.parameters + nudge), sums.profile(centre.parameters - nudge)
        high, low = (each.variance * np.linalg.inv(each.precision) for each in (up, down))
        hessian.append((up.gradient - down.gradient) / (2 * nudge[index]))
        slopes.append((high - low) / (2 * nudge[index]))
    return RemlOptimum(centre, (np.array(hessian) + np.transpose(hessian)) / 2, np.array(slopes))


def minimise(sums: GroupSums, start: Floats) -> RemlOptimum:
    """Newton's method. Where the deviance curves down, the sign of the curvature is turned."""
    current = sums.profile(start)
    for _ in range(_MOST_STEPS):
        if not np.isfinite(current.gradient).all():
            break
        optimum = _derivatives(sums, current)
        size = np.maximum(np.abs(current.parameters), 0.1)
        values, axes = np.linalg.eigh(optimum.hessian * np.outer(size, size))
        pull = (current.gradient * size) @ axes
        lengths = -pull / np.maximum(np.abs(values), 1e-7)
        is_saddle = values[0] < -1e-3
        if -lengths @ pull < 1e-15 * max(abs(current.deviance) * 1e-6, 1) and not is_saddle:
            return optimum
        if is_saddle:  # A variance of 0 has no gradient, even where a larger one is better.
            lengths[0] += math.copysign(0.3, lengths[0])
        step = size * (axes @ lengths) / max(np.abs(lengths).max() / 2, 1)
        for _ in range(30):
            after = sums.profile(current.parameters + step)
            if after.deviance < current.deviance:
                break
            if -lengths @ pull < 1e-7 * max(abs(current.deviance) * 1e-6, 1) and not is_saddle:
                return _derivatives(sums, after)  # The gain is lost in rounding.
            step /= 2
        else:
            return optimum
        current = after
    raise UndefinedError("not_converged", "The mixed model's fit did not settle.")
