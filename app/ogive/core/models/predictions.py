"""Fitted values with their intervals: along the one predictor, or where the caller asks."""

from collections.abc import Sequence

import numpy as np

from ogive.core.models.codings import CategoricalCoding
from ogive.core.models.design import Design
from ogive.core.models.fitted_model import FittedModel, Forecast
from ogive.core.models.results import FittedPoints
from ogive.core.results import Floats

_CURVE_NODES = 16


def horizontal(design: Design, values: Floats) -> Floats:
    """Where the first predictor's values lie on a chart; nowhere, unless it is the only one."""
    if len(design.codings) != 1:
        return np.full(len(values), np.nan)
    (coding,) = design.codings
    if isinstance(coding, CategoricalCoding):
        places = coding.present.searchsorted(values)
        return np.where(coding.present.take(places, mode="clip") == values, places, np.nan)
    return values


def in_units_of_y(design: Design, working: Floats) -> Floats:
    return np.ldexp(working + design.response.offset, design.response.exponent)


def no_points() -> FittedPoints:
    return FittedPoints(*np.empty((6, 0)))


def curve(fit: FittedModel, level: float, budget: int) -> FittedPoints:
    """An even grid over a numeric predictor, or the levels of a categorical one."""
    if len(fit.design.codings) != 1:
        return no_points()
    (coding,) = fit.design.codings
    if isinstance(coding, CategoricalCoding):
        return _points(fit, [coding.present[:budget].astype(np.float64)], level)
    share = np.arange(budget) / (budget - 1) if coding.low < coding.high else np.zeros(1)
    grid = coding.low + 2 * (share * (coding.high / 2 - coding.low / 2))
    grid[-1] = coding.high
    return _points(fit, [grid], level, stride=max(budget // _CURVE_NODES, 1))


def predict_at(fit: FittedModel, columns: Sequence[Floats], level: float) -> FittedPoints:
    """`columns` holds each predictor, and then the log of the exposure if the model has one.

    The answer is null at a level that the data lacks, and wherever an aliased term would matter.
    """
    design, count = fit.design, len(fit.design.codings)
    offsets = columns[count].copy() if len(columns) > count else np.zeros(len(columns[0]))
    for coding, values in zip(design.codings, columns, strict=False):
        if isinstance(coding, CategoricalCoding):
            offsets[~np.isin(values, coding.present)] = np.nan
    if fit.solution.aliased:
        block, null_space = design.encode(columns[:count]), fit.solution.null_space.T
        size = np.abs(null_space) @ (1 + np.abs(block))
        offsets[(np.abs(null_space @ block) > 1e-7 * size).any(axis=0)] = np.nan
    return _points(fit, columns[:count], level, offsets)


def _points(
    fit: FittedModel,
    columns: Sequence[Floats],
    level: float,
    offsets: Floats | float = 0,
    stride: int = 1,
) -> FittedPoints:
    block = fit.design.encode(columns)
    directions = fit.solution.whitener.T @ block
    spread = fit.covariance.spread(directions, stride)
    middle, margins = fit.solution.coefficients @ block + offsets, spread.margins(level)
    curves = np.array([middle, middle - margins, middle + margins])
    fitted, lower, upper = curves if fit.to_response is None else fit.to_response(curves)
    new = fit.new_values(Forecast(block, directions, fitted, lower, upper, spread.errors))
    in_units = in_units_of_y(fit.design, np.array([fitted, lower, upper, *new]))
    return FittedPoints(horizontal(fit.design, columns[0]), *in_units)
