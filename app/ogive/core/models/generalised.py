"""Binomial and Poisson regression.

At the maximum, the fit is a least-squares one of Pearson's residuals on the columns times √V(μ)
(McCullagh and Nelder 1989). So leverage and every kind of error follow as for the linear model.
"""

import math
from dataclasses import replace
from functools import partial

import numpy as np
from scipy.special import betaincinv, expit, gammaincinv, ndtr, ndtri

from ogive.core.comparisons.auc import auc_of_scores
from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Design
from ogive.core.models.fitted_model import (
    FittedModel,
    Forecast,
    residual_std,
    set_r_squared,
    summary_of,
)
from ogive.core.models.glm_likelihood import GlmLikelihood, Iterate
from ogive.core.models.least_squares import Solution
from ogive.core.models.links import LINKS, Link
from ogive.core.models.profile_likelihood import MOST_PROFILED_CELLS, ProfiledCovariance
from ogive.core.models.results import FitMethod
from ogive.core.models.sandwich import Influence, covariance_of, residual_shape
from ogive.core.models.scan import scan
from ogive.core.models.small_sample import ResidualShape
from ogive.core.models.specification import Model
from ogive.core.observations import Frame
from ogive.core.results import Estimate, Floats, Note
from ogive.core.sample import Sample
from ogive.core.threads import both

_SEPARATION = Note(
    "separation",
    "The predictors decide some rows' outcomes entirely, so the likelihood has no maximum. The "
    "estimates have Firth's penalty, which keeps them finite.",
    "coefficients",
)


def fit_generalised(design: Design, start: Solution, model: Model) -> FittedModel:
    frame, link, rank = design.frame, LINKS[model.family], start.rank
    y, exposure = frame["y"].values, frame["exposure"].values if "exposure" in frame else None
    offsets = None if exposure is None else np.log(exposure)
    likelihood = GlmLikelihood(design, start, link, offsets)
    constant = link.forward(
        _total(frame, y) / (frame.n if exposure is None else _total(frame, exposure))
    )
    flat = np.zeros(rank)
    if design.intercept:
        flat[0] = constant / start.whitener[0, 0]
    point, is_penalised = likelihood.maximise(flat)
    solution, linear, fitted, cost = _linearised(likelihood, point)
    sums = scan(design, solution)

    dispersion = residual_std(design, sums.rss, rank) ** 2
    shape = ResidualShape(least_std=1.0 if is_penalised or "cluster" not in frame else 0.0)
    if model.family == "poisson":
        skewness = residual_shape(design, sums, 1.0).skewness * (dispersion > 1)
        shape = shape._replace(std=math.sqrt(dispersion), skewness=skewness)
    identity = np.eye(rank)
    influence = Influence(
        sums.residuals, identity, Covariance("classical", identity, math.inf), shape
    )
    covariance = covariance_of(design, solution, sums, influence, model)
    if (
        is_penalised
        and covariance.kind == "classical"
        and frame.length * rank <= MOST_PROFILED_CELLS
    ):
        covariance = _profiled(likelihood, point)

    rss = _total(frame, (y - fitted) ** 2)
    method: FitMethod = "firth" if is_penalised else "maximum_likelihood"
    summary = summary_of(method, design, rss, residual_std(design, rss, rank))
    least = _total(frame, link.least_cost(y))
    summary.deviance = max(2 * (cost - least), 0.0)
    null_deviance = 2 * (_null_cost(frame, link, constant * design.intercept, offsets) - least)
    set_r_squared(
        summary, design, rank, summary.deviance / null_deviance if null_deviance > 0 else math.nan
    )
    summary.aic = (
        math.nan if frame.sampled else 2 * (cost + _total(frame, link.constant_cost(y)) + rank)
    )

    notes, tail = [_SEPARATION] * is_penalised, (1 - model.level) / 2
    ranked = Sample.like(frame, sums.residuals)
    fit = FittedModel(design, solution, sums, covariance, summary, ranked, 1.0, notes)
    fit.fitted, fit.to_response = fitted, link.inverse
    if model.family == "binomial":
        if is_penalised and not model.is_textbook:
            fit.to_response = partial(_chances_from_few_events, tail=tail)
        # The residual points will need their sort.
        auc = partial(_auc, frame, linear, rank - 1, model.level)
        summary.auc, _ = both(auc, lambda: ranked.x, frame.length)
        fit.new_values = partial(_outcome_limits, tail=tail)
    else:
        summary.dispersion = dispersion
        extra = max((rss - _total(frame, fitted)) / _total(frame, fitted * fitted), 0.0)
        fit.new_values = partial(_count_limits, tail=tail, dispersion=dispersion, extra=extra)
    return fit


def _total(frame: Frame, values: Floats) -> float:
    return float(values.sum() if frame.weights is None else values @ frame.weights)


def _null_cost(frame: Frame, link: Link, constant: float, offsets: Floats | None) -> float:
    y = frame["y"].values
    if offsets is not None:
        return _total(frame, link.moments(constant + offsets, y).cost)
    # All rows share one mean, at which the cost is linear in y.
    at_zero, at_one = link.moments(np.array([constant]), np.array([0.0, 1.0])).cost.tolist()
    return float(at_zero * frame.n + (at_one - at_zero) * _total(frame, y))


def _linearised(
    likelihood: GlmLikelihood, point: Iterate
) -> tuple[Solution, Floats, Floats, float]:
    """The equivalent least-squares solution, the linear predictor, the means and the plain cost."""
    design, start = likelihood.design, likelihood.start
    linear, fitted, residuals, roots, costs = np.empty((5, design.frame.length))

    def fill(rows: slice) -> None:
        block = design.block(rows)
        linear[rows] = likelihood.linear(block, point.effects, rows)
        fitted[rows] = likelihood.link.inverse(linear[rows])
        residual, variance, costs[rows] = likelihood.link.moments(linear[rows], block[-1])
        np.divide(residual, np.sqrt(variance, out=roots[rows]), out=residuals[rows])

    design.over_slices(fill)
    factor = np.linalg.cholesky(point.information, upper=True)
    solution = replace(
        start,
        whitener=start.whitener @ np.linalg.inv(factor),
        coefficients=start.whitener @ point.effects,
        effects=factor @ point.effects,
        residuals=residuals,
        root_weights=roots,
    )
    return solution, linear, fitted, _total(design.frame, costs)


def _profiled(likelihood: GlmLikelihood, point: Iterate) -> Covariance:
    factor = np.linalg.cholesky(point.information, upper=True)
    back = np.linalg.inv(factor)

    def at(effects: Floats) -> Iterate:
        _, cost, score, information = likelihood.penalised_at(back @ effects)
        return Iterate(effects, cost, score @ back, back.T @ information @ back)

    best = at(factor @ point.effects)
    return ProfiledCovariance("classical", np.eye(len(back)), math.inf, at=at, best=best)


def _auc(frame: Frame, linear: Floats, slopes: int, level: float) -> Estimate:
    """On the rows that were fitted. The lower limit allows for the optimism of that.

    For normal scores the AUC is Φ(D / √2). Fitting k slopes adds about k (1/n₁ + 1/n₀) to D², and
    new rows would show (D² − that) / D.
    """
    is_event = frame["y"].values == 1
    # Rows that are alike must tie, however the arithmetic rounded their scores.
    auc = auc_of_scores(frame, np.round(linear, 10), is_event, level)
    share = _total(frame, frame["y"].values) / frame.n
    distance = math.sqrt(2) * float(ndtri(auc.estimate))
    if 0 < distance < math.inf:
        excess = slopes / (frame.effective_n * share * (1 - share))
        achieved = float(ndtr(max(distance - excess / distance, 0) / math.sqrt(2)))
        auc.lower = max(auc.lower - (auc.estimate - achieved), 0.0)
    return auc


def _chances_from_few_events(curves: Floats, tail: float) -> Floats:
    """Wald's limits are too near a chance that rests on an event or two. They are widened to
    Clopper and Pearson's, for the number of trials that would give the same error."""
    chance, lower, upper = expit(curves)
    variance = ((curves[2] - curves[0]) / ndtri(tail)) ** 2
    events, others = 1 / (variance * (1 - chance)), 1 / (variance * chance)
    lower = np.fmin(lower, betaincinv(events, others + 1, tail))
    return np.array([chance, lower, np.fmax(upper, betaincinv(events + 1, others, 1 - tail))])


def _outcome_limits(forecast: Forecast, tail: float) -> tuple[Floats, Floats]:
    """0 and 1, unless one of them is too unlikely even at the end of the confidence interval."""
    known = forecast.fitted * 0
    return known + (forecast.lower > 1 - tail), known + 1 - (forecast.upper < tail)


def _count_limits(
    forecast: Forecast, tail: float, dispersion: float, extra: float
) -> tuple[Floats, Floats]:
    """Quantiles of a gamma distribution with a new count's mean and variance, as whole numbers.

    The variance is the greater of φμ and μ + αμ², as the data can seldom tell those apart.
    """
    mean = forecast.fitted
    ratio = np.maximum(dispersion, 1 + extra * mean) + mean * forecast.errors**2
    lower, upper = (gammaincinv(mean / ratio, p) * ratio for p in (tail, 1 - tail))
    return np.floor(lower), np.maximum(np.rint(upper), mean > tail)
