"""Choosing and building the covariance of a fit.

Every estimator has the sandwich form H⁻¹ (Σ sᵢsᵢᵀ) H⁻¹, where sᵢ is the score of a row or of a
cluster. HC3 divides each row's score by 1 − leverage (MacKinnon and White 1985). CR1 scales the sum
by G / (G − 1) × (n − 1) / (n − p).
"""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ogive.core.models.clusters import bias_reduced, cluster_scores, numbered_from_zero
from ogive.core.models.covariance import Covariance, root_of
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.results import CovarianceKind
from ogive.core.models.scan import FULL_LEVERAGE, Scan
from ogive.core.models.serial import serial_meat
from ogive.core.models.small_sample import ResidualShape, SmallSampleCovariance, Units
from ogive.core.models.specification import Model
from ogive.core.models.spectrum import SERIAL_DF
from ogive.core.results import Floats


class Influence(NamedTuple):
    """How an estimator responds to the residuals, in the coordinates of the orthonormal columns."""

    scores: Floats
    """The slope of the loss at each residual."""
    bread: Floats
    """H⁻¹: the inverse of the summed curvature of the loss."""
    classical: Covariance
    shape: ResidualShape = ResidualShape()
    units: Sequence[Units] = ()
    """The rows on which the bread rests, if they are few."""


def covariance_of(
    design: Design, solution: Solution, sums: Scan, influence: Influence, model: Model
) -> Covariance:
    frame, bread = design.frame, influence.bread
    n, rank = frame.effective_n, solution.rank
    kind: CovarianceKind = "hc3"
    meat, df, blind, others = sums.meat, n - rank, None, list(influence.units)
    if "cluster" in frame:
        members, _ = numbered_from_zero(frame["cluster"].values)
        clusters = cluster_scores(design, solution, influence.scores, members)
        scores, df = clusters.scores, len(clusters.scores) - 1
        if not df:
            kind, scores = "cr1" if model.is_textbook else "cr2", scores * math.nan
        elif model.is_textbook:
            kind, scores = "cr1", scores * math.sqrt((df + 1) / df * (n - 1) / (n - rank))
        else:
            kind, (scores, units, blind) = "cr2", bias_reduced(design, solution, clusters)
            others.append(units)
        meat = scores.T @ scores
    else:
        if model.covariance == "serial" or (model.covariance is None and model.small_sample):
            serial = serial_meat(design, solution, sums.residuals, influence.scores, model)
            if serial is not None:
                return Covariance("serial", bread @ root_of(serial), SERIAL_DF)
        # A row that is 0 or 1 can have no variance but the one that its mean implies.
        default = "classical" if model.family == "binomial" else "hc3"
        if (model.covariance or default) == "classical" and not frame.sampled:
            return influence.classical
        if len(sums.full_leverage):
            alone = solution.basis(design, sums.full_leverage)
            blind = alone / np.linalg.norm(alone, axis=0)
    factor = bread @ root_of(meat)
    noise = max(1e-7 * np.abs(factor).max(), 1e-11 * np.abs(influence.classical.factor).max())
    if model.is_textbook:
        return Covariance(kind, factor, df, noise, blind)
    parts, _, leverage, copies = sums.sample
    rows = Units(parts, np.where(leverage > FULL_LEVERAGE, 0, leverage / (1 - leverage)), copies)
    return SmallSampleCovariance(
        kind,
        factor,
        df,
        noise,
        blind,
        rows=rows,
        others=others,
        shape=influence.shape,
        is_weighted=frame.sampled,
    )


def residual_shape(design: Design, sums: Scan, std: float) -> ResidualShape:
    """The skewness is less what normal residuals show by chance."""
    frame, y = design.frame, design.response
    skewness = sums.cubes / frame.n / (sums.rss / frame.n) ** 1.5 if sums.rss > 1e-200 else 0.0
    beyond_chance = math.sqrt(max(skewness**2 - min(12 / frame.effective_n, 0.4), 0))
    values = frame["y"].values
    may_be_coarse = y.high - y.low <= 10 and y.high.is_integer() and np.ldexp(std, y.exponent) < 1.5
    return ResidualShape(
        std, beyond_chance, may_be_coarse and bool((np.rint(values) == values).all())
    )
