"""A regression from start to end: fit, inference, checks and points."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from scipy.special import stdtrit

from ogive.core.models.caveats import explain
from ogive.core.models.checks import check, no_test
from ogive.core.models.coefficients import coefficient_table
from ogive.core.models.covariance import Influence, covariance_of
from ogive.core.models.design import Categorical, Design
from ogive.core.models.least_squares import Solution, least_squares
from ogive.core.models.predictions import Predictor, no_points
from ogive.core.models.residuals import residual_points
from ogive.core.models.results import Factor, Model, ModelChecks, RegressionFit
from ogive.core.models.robust import refit
from ogive.core.models.scan import scan
from ogive.core.observations import Frame
from ogive.core.results import CURVE_POINTS, OBSERVATION_POINTS, Floats, Note, UndefinedError
from ogive.core.sample import Sample


class _Goodness(NamedTuple):
    r_squared: float = math.nan
    adjusted_r_squared: float = math.nan
    aic: float = math.nan


def regress(
    frame: Frame, model: Model, predict: Sequence[Floats] | None = None, budget: int | None = None
) -> RegressionFit:
    """Fits `y` to the frame's `x`. `predict` holds a column for each predictor."""
    clusters, kind = None, model.covariance
    if kind == "cluster":
        clusters = frame["cluster"].values.astype(np.int64)
    elif frame.sampled:
        kind = "hc3"
    design = Design(frame, model.degree, model.intercept)
    solution = least_squares(design)
    _require_spare_variation(design, solution)

    notes: list[Note] = []
    is_squared, influence = model.loss == "squared", None
    if not is_squared and not solution.exact:
        solution, influence = refit(design, solution, model, notes)
    sums = scan(design, solution)
    n, exponent = frame.effective_n, design.response.exponent
    std = math.sqrt(sums.rss / frame.n * n / (n - solution.rank))
    if influence is None:
        identity = np.eye(solution.rank) * (1 if is_squared or solution.exact else math.nan)
        influence = Influence(sums.residuals, identity, std * identity)
    covariance = covariance_of(design, solution, influence, kind, clusters)
    critical = -float(stdtrit(covariance.df, (1 - model.level) / 2))
    predictor = Predictor(design, solution, covariance, critical, std if is_squared else math.nan)

    ranked = Sample.like(frame, sums.residuals)
    residuals = residual_points(design, solution, sums, ranked, std, budget or OBSERVATION_POINTS)
    if not is_squared:
        residuals.cooks_distance[:] = np.nan
    if is_squared and not solution.exact:
        checks = check(design, sums, ranked, notes)
    else:
        checks = ModelChecks(no_test(), no_test(), no_test(), no_test())
    goodness = _goodness(design, solution, sums.rss) if is_squared else _Goodness()
    rss, mse = np.ldexp([sums.rss, sums.rss / frame.n], 2 * exponent).tolist()
    fit = RegressionFit(
        predictors=[variable.name for variable in design.predictors],
        factors=_factors(design),
        loss=model.loss,
        covariance=kind,
        df=covariance.df,
        coefficients=coefficient_table(design, solution, covariance, critical),
        r_squared=goodness.r_squared,
        adjusted_r_squared=goodness.adjusted_r_squared,
        residual_std=math.ldexp(std, exponent),
        rss=math.nan if std and not rss else rss,  # Underflow is not 0.
        mse=math.nan if std and not mse else mse,
        f=covariance.wald(solution.effects, design.intercept),
        aic=goodness.aic,
        checks=checks,
        residuals=residuals,
        predictions=no_points() if predict is None else predictor.at(predict),
        points=predictor.curve(budget or CURVE_POINTS),
    )
    fit.notes = notes + explain(fit, predictor, sums)
    return fit


def _require_spare_variation(design: Design, solution: Solution) -> None:
    response = design.response
    if design.frame.effective_n <= solution.rank:
        code, message = "too_few", "Errors and tests need more observations than terms."
    elif response.low == response.high == response.centre:
        code, message = "constant", "y is constant, so there is nothing to explain."
    else:
        return
    raise UndefinedError(
        code,
        message,
        predictors=[variable.name for variable in design.predictors],
        factors=_factors(design),
        coefficients=coefficient_table(design, solution, None, math.nan)
        if solution.exact
        else None,
    )


def _goodness(design: Design, solution: Solution, rss: float) -> _Goodness:
    frame, rank = design.frame, solution.rank
    slopes = solution.effects[design.intercept :]
    explained, n = float(slopes @ slopes), frame.effective_n
    adjusted = 1 - rss / (explained + rss) * (n - design.intercept) / (n - rank)
    aic = math.nan
    if rss and not frame.sampled:
        log_variance = math.log(rss / n) + 2 * design.response.exponent * math.log(2)
        aic = n * (math.log(math.tau) + log_variance + 1) + 2 * (rank + 1)
    return _Goodness(explained / (explained + rss), adjusted, aic)


def _factors(design: Design) -> list[Factor]:
    factors = []
    for variable, coding in zip(design.predictors, design.codings, strict=True):
        if isinstance(coding, Categorical) and variable.levels is not None:
            levels = [variable.levels[code] for code in coding.present]
            reference = levels[0] if coding.width < len(levels) else None
            factors.append(Factor(variable.name, levels, reference))
    return factors
