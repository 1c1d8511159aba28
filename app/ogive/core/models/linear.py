"""The linear model by least squares: its errors, its checks and its limits for new values."""

import math
from dataclasses import replace

import numpy as np

from ogive.core.models.checks import AuxiliaryRegressions, check, no_checks
from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Design
from ogive.core.models.fitted_model import FittedModel, residual_std, set_r_squared, summary_of
from ogive.core.models.least_squares import Solution
from ogive.core.models.new_values import ErrorDistribution
from ogive.core.models.sandwich import Influence, covariance_of, residual_shape
from ogive.core.models.scan import scan
from ogive.core.models.specification import Model
from ogive.core.sample import Sample


def fit_linear(design: Design, solution: Solution, model: Model) -> FittedModel:
    frame, rank = design.frame, solution.rank
    auxiliary = AuxiliaryRegressions(design, solution)
    sums = scan(design, solution, measure=auxiliary.measure)
    std, identity = residual_std(design, sums.rss, rank), np.eye(rank)
    classical = Covariance("classical", std * identity, frame.effective_n - rank)
    influence = Influence(sums.residuals, identity, classical, residual_shape(design, sums, std))
    covariance = covariance_of(design, solution, sums, influence, model)

    summary = summary_of("least_squares", design, sums.rss, std)
    slopes = solution.effects[design.intercept :]
    explained = float(slopes @ slopes)
    set_r_squared(summary, design, rank, sums.rss / (explained + sums.rss))
    summary.r_squared = explained / (explained + sums.rss)  # More digits, where it is near 0.
    summary.aic = math.nan
    if sums.rss and not frame.sampled:
        log_variance = math.log(sums.rss / frame.n) + 2 * design.response.exponent * math.log(2)
        summary.aic = frame.n * (math.log(math.tau) + log_variance + 1) + 2 * (rank + 1)

    fit = FittedModel(
        design, solution, sums, covariance, summary, Sample.like(frame, sums.residuals), std, []
    )
    if solution.exact:
        summary.checks = no_checks()
        fit.new_values = lambda forecast: (forecast.fitted, forecast.fitted)
        return fit
    is_classical = model.covariance == "classical"
    variance = auxiliary.breusch_pagan(sums)
    scale = None if is_classical else auxiliary.scale(sums, variance)
    errors = ErrorDistribution(fit, scale, model.level)
    summary.checks = check(fit, auxiliary, variance, errors, is_classical)
    # A copy, as `errors` refers to the fit, and a cycle would keep its arrays in memory.
    return replace(fit, new_values=errors.normal_limits if is_classical else errors.limits)
