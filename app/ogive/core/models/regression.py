"""A regression from start to end: the design, an estimator's fit, and the tables and points."""

from collections.abc import Sequence

import numpy as np

from ogive.core.models.caveats import explain
from ogive.core.models.codings import CategoricalCoding
from ogive.core.models.coefficients import centred_form, coefficient_table, term_tests
from ogive.core.models.design import Design
from ogive.core.models.generalised import fit_generalised
from ogive.core.models.least_squares import Solution, least_squares
from ogive.core.models.linear import fit_linear
from ogive.core.models.mixed import fit_mixed
from ogive.core.models.predictions import curve, no_points, predict_at
from ogive.core.models.residuals import residual_points
from ogive.core.models.results import Factor, RegressionFit
from ogive.core.models.robust import fit_robust
from ogive.core.models.specification import Model
from ogive.core.observations import Frame
from ogive.core.results import (
    CURVE_POINTS,
    OBSERVATION_POINTS,
    Floats,
    HypothesisTest,
    UndefinedError,
)


def regress(
    frame: Frame, model: Model, predict: Sequence[Floats] | None = None, budget: int | None = None
) -> RegressionFit:
    """Fits `y` to the frame's `x`. `predict` holds a column for each predictor."""
    design = Design(frame, model)
    start = least_squares(design, refine=model.family == "gaussian")
    _require_spare_variation(design, start, model)
    if model.family != "gaussian":
        fit = fit_generalised(design, start, model)
    elif "random" in frame:
        fit = fit_mixed(design, start, model, budget or OBSERVATION_POINTS)
    else:
        fit = (fit_linear if model.loss == "squared" else fit_robust)(design, start, model)
    solution, covariance = fit.solution, fit.covariance
    table = coefficient_table(design, solution, covariance, model)
    terms = term_tests(design, solution, covariance, table)
    if len(terms) == 1:
        overall = HypothesisTest(terms[0].method, terms[0].statistic, terms[0].p_value)
    else:
        overall = covariance.test(solution.effects, np.eye(solution.rank)[:, design.intercept :])
    answer = RegressionFit(
        predictors=[variable.name for variable in design.predictors],
        factors=_factors(design),
        family=model.family,
        loss=model.loss,
        covariance=covariance.kind,
        df=covariance.df if "cluster" in frame else frame.effective_n - solution.rank,
        coefficients=table,
        centred=centred_form(design, solution),
        terms=terms,
        f=overall,
        **vars(fit.summary),
        group_effects=fit.group_effects,
        residuals=residual_points(fit, budget or OBSERVATION_POINTS),
        predictions=no_points() if predict is None else predict_at(fit, predict, model.level),
        points=curve(fit, model.level, budget or CURVE_POINTS),
    )
    answer.notes = fit.notes + explain(answer, fit, model)
    return answer


def _require_spare_variation(design: Design, solution: Solution, model: Model) -> None:
    response, is_gaussian = design.response, model.family == "gaussian"
    if design.frame.effective_n <= solution.rank:
        code, message = "too_few", "Errors and tests need more observations than terms."
    elif response.low == response.high and (
        response.low == response.centre or model.family == "binomial"
    ):
        code, message = "constant", "y is constant, so there is nothing to explain."
    else:
        return
    raise UndefinedError(
        code,
        message,
        predictors=[variable.name for variable in design.predictors],
        factors=_factors(design),
        coefficients=coefficient_table(design, solution, None, model)
        if solution.exact and is_gaussian
        else None,
    )


def _factors(design: Design) -> list[Factor]:
    factors = []
    for variable, coding in zip(design.predictors, design.codings, strict=True):
        if isinstance(coding, CategoricalCoding) and variable.levels is not None:
            levels = [variable.levels[code] for code in coding.present]
            reference = variable.levels[coding.reference] if coding.width < len(levels) else None
            factors.append(Factor(variable.name, levels, reference))
    return factors
