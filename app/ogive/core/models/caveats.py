"""What a reader of a regression should be told: why a value is null, and which rows stand out."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import stdtr

from ogive.core.models.coefficients import is_complete
from ogive.core.models.predictions import Predictor
from ogive.core.models.results import RegressionFit
from ogive.core.models.scan import Scan
from ogive.core.results import Note

_OUTLIER_LEVEL = 0.01
_NAMED_AT_MOST = 10


def explain(fit: RegressionFit, predictor: Predictor, sums: Scan) -> list[Note]:
    gaps = _fields_with_nulls(fit)
    notes = [
        Note(code, message, field)
        for code, message, fields in _causes(fit, predictor, sums)
        for field in fields
        if field in gaps
    ]
    for field in sorted(gaps.difference(note.field for note in notes) - {"aic"}):
        notes.append(Note("undefined", _LAST_RESORT.get(field, _OUT_OF_RANGE), field))
    if len(fit.predictors) == 1 and fit.factors and len(fit.factors[0].levels) > len(fit.points.x):
        notes.append(Note("truncated", "There are more levels than max_points.", "points"))
    if (
        fit.loss == "squared"
        and not predictor.solution.exact
        and not predictor.design.frame.sampled
    ):
        notes += _outlier(fit, predictor.design.frame.n, predictor.solution.rank)
    return notes


_OUT_OF_RANGE = "Some values are undefined, or beyond what float64 can hold."
_NO_SPREAD = "Some errors rest on no variation in the residuals, or are beyond float64's range."
_LAST_RESORT = {
    "coefficients": _NO_SPREAD,
    "points": _NO_SPREAD,
    "f": "F needs a predictor that varies, errors for every term and more clusters than terms.",
    "predictions": "The data cannot decide some predictions, as at a level that this series lacks.",
}
_INFERRED = ("coefficients", "f", "points", "predictions")


def _fields_with_nulls(fit: RegressionFit) -> set[str]:
    gaps = {
        name
        for name in ("r_squared", "adjusted_r_squared", "aic")
        if math.isnan(getattr(fit, name))
    }
    if not all(map(is_complete, fit.coefficients)):
        gaps.add("coefficients")
    if math.isnan(fit.f.p_value):
        gaps.add("f")
    if fit.loss != "squared" or not fit.residual_std:
        gaps.add("checks")
    for name in ("residuals", "predictions", "points"):
        points = vars(getattr(fit, name))  # With several predictors, a null x is no surprise.
        columns = [points[field] for field in points if field != "x" or len(fit.predictors) == 1]
        if len(columns[0]) and not np.isfinite(np.concatenate(columns)).all():
            gaps.add(name)
    return gaps


def _causes(
    fit: RegressionFit, predictor: Predictor, sums: Scan
) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each reason for nulls that holds, with the fields that it may touch."""
    solution = predictor.solution
    if solution.aliased:
        terms = _listed([f"'{fit.coefficients[term].term}'" for term in solution.aliased])
        message = f"Left out, as constant or a combination of earlier terms: {terms}."
        yield "aliased", message, ("coefficients",)
    if solution.exact:
        message = "The model fits to within rounding, so there is no error to test against."
        yield "perfect_fit", message, ("coefficients", "f", "aic", "checks", "residuals")
    if sums.full_leverage:
        rows = fit.residuals.row[fit.residuals.leverage == 1].tolist()
        message = (
            f"The fit must pass through each row of leverage 1, whatever its y: {_listed(rows)}. "
            "Such a row has no standardized residual, Cook's distance or HC3 error."
        )
        blind = predictor.covariance.blind is not None
        yield "leverage_one", message, ("residuals", *(_INFERRED if blind else ()))
    if fit.df == 0:
        yield "too_few", "Clustered errors need at least two clusters.", _INFERRED
    elif np.isnan(predictor.covariance.factor[0, 0]):
        yield "tied_residuals", "Too many residuals are tied to estimate errors.", _INFERRED
    if fit.loss != "squared":
        message = "R², AIC, the checks, Cook's distance and prediction intervals need loss=squared."
        fields = "r_squared", "adjusted_r_squared", "aic", "checks", "residuals", "points"
        yield "robust_loss", message, (*fields, "predictions")
    elif predictor.design.frame.sampled:
        yield "weighted", "A likelihood has no meaning under sampling weights.", ("aic",)


def _outlier(fit: RegressionFit, n: int, rank: int) -> list[Note]:
    """The Bonferroni test of the largest externally studentised residual."""
    sizes = np.fmax(np.abs(fit.residuals.standardized), 0)
    worst, df = int(sizes.argmax()), n - rank - 1
    size = float(sizes[worst])
    t = size * math.sqrt(df / max(df + 1 - size * size, 1e-300))
    if df < 2 or 2 * n * stdtr(df, -t) >= _OUTLIER_LEVEL:
        return []
    message = (
        f"Row {fit.residuals.row[worst]} lies further from the fit than normal errors allow. "
        "Compare with loss=huber to see how much such rows matter."
    )
    return [Note("outlier", message)]


def _listed(items: list[str] | list[int]) -> str:
    more = ", ..." if len(items) > _NAMED_AT_MOST else ""
    return ", ".join(map(str, items[:_NAMED_AT_MOST])) + more
