"""What a reader of a regression should be told: why a value is null, and what stands out."""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import stdtr

from ogive.core.models.codings import CategoricalCoding
from ogive.core.models.coefficients import is_complete
from ogive.core.models.fitted_model import FittedModel
from ogive.core.models.results import RegressionFit
from ogive.core.models.serial import may_be_serial
from ogive.core.models.small_sample import SmallSampleCovariance
from ogive.core.models.specification import Model
from ogive.core.results import Note

_OUTLIER_LEVEL = 0.01
_NAMED_AT_MOST = 10

_ROW_ORDER = Note(
    "row_order",
    "The errors take the rows as independent, but neighbouring residuals may be correlated.",
    "covariance",
)
_OUT_OF_RANGE = "Some values are undefined, or beyond what float64 can hold."
_NO_SPREAD = "Some errors rest on no variation in the residuals, or are beyond float64's range."
_NO_TEST = "A test needs a predictor that varies, and enough rows or clusters for all its terms."
_LAST_RESORT = {
    "coefficients": _NO_SPREAD,
    "points": _NO_SPREAD,
    "f": _NO_TEST,
    "terms": _NO_TEST,
    "predictions": "The data cannot decide some predictions, as at a level that this series lacks.",
}
_INFERRED = ("coefficients", "terms", "f", "points", "predictions")


def explain(answer: RegressionFit, fit: FittedModel, model: Model) -> list[Note]:
    gaps = _fields_with_nulls(answer, fit)
    notes = [
        Note(code, message, field)
        for code, message, fields in _causes(answer, fit)
        for field in fields
        if field in gaps
    ]
    for field in sorted(gaps.difference(note.field for note in notes) - {"aic"}):
        notes.append(Note("undefined", _LAST_RESORT.get(field, _OUT_OF_RANGE), field))
    return [*notes, *_remarks(answer, fit, model)]


def _fields_with_nulls(answer: RegressionFit, fit: FittedModel) -> set[str]:
    scalars = "r_squared", "adjusted_r_squared", "aic"
    gaps = {name for name in scalars if math.isnan(getattr(answer, name) or 0)}
    if not all(map(is_complete, answer.coefficients)):
        gaps.add("coefficients")
    if not all(math.isfinite(each.estimate) for each in answer.centred):
        gaps.add("centred")
    if answer.predictors and math.isnan(answer.f.p_value):
        gaps.add("f")
    if any(math.isnan(term.p_value) for term in answer.terms):
        gaps.add("terms")
    if answer.checks and (answer.loss != "squared" or fit.solution.exact):
        gaps.add("checks")
    expected = {"x"} if len(answer.predictors) != 1 else set()
    if answer.method == "reml":
        expected |= {"leverage", "cooks_distance"}
    for name in ("residuals", "predictions", "points"):
        points = vars(getattr(answer, name))
        columns = [points[field] for field in points if field not in expected]
        if len(columns[0]) and not np.isfinite(np.concatenate(columns)).all():
            gaps.add(name)
    return gaps


def _causes(answer: RegressionFit, fit: FittedModel) -> Iterator[tuple[str, str, tuple[str, ...]]]:
    """Each reason for nulls that holds, with the fields that it may touch."""
    solution, covariance, frame = fit.solution, fit.covariance, fit.design.frame
    if solution.aliased:
        terms = _listed([f"'{answer.coefficients[term].term}'" for term in solution.aliased])
        message = f"Left out, as constant or a combination of earlier terms: {terms}."
        yield "aliased", message, ("coefficients", "centred", "terms")
    if solution.exact:
        message = "The model fits to within rounding, so there is no error to test against."
        yield "perfect_fit", message, ("coefficients", "terms", "f", "aic", "checks", "residuals")
    if len(alone := fit.sums.full_leverage):
        rows = _listed(frame.row_numbers(alone[: _NAMED_AT_MOST + 1]).tolist())
        message = (
            f"The fit must pass through each row of leverage 1, whatever its y: {rows}. "
            "Such a row has no standardized residual, Cook's distance or robust error."
        )
        is_blind = covariance.blind is not None
        yield "leverage_one", message, ("residuals", *(_INFERRED if is_blind else ()))
    if covariance.kind == "cr2" and covariance.blind is not None:
        message = (
            "An estimate that rests on a single cluster has no error: nothing shows its spread."
        )
        yield "one_cluster", message, _INFERRED
    if answer.df == 0:
        yield "too_few", "Clustered errors need at least two clusters.", _INFERRED
    elif np.isnan(covariance.factor[0, 0]) and covariance.kind == "serial":
        yield "too_few", "Serially dependent rows leave too little to estimate errors.", _INFERRED
    elif np.isnan(covariance.factor[0, 0]):
        yield "tied_residuals", "Too many residuals are tied to estimate errors.", _INFERRED
    if answer.loss != "squared":
        message = "R², AIC, the checks, Cook's distance and prediction limits need least squares."
        fields = "r_squared", "adjusted_r_squared", "aic", "checks", "residuals", "points"
        yield "robust_loss", message, (*fields, "predictions")
    elif frame.sampled:
        yield "weighted", "A likelihood has no meaning under sampling weights.", ("aic",)


def _remarks(answer: RegressionFit, fit: FittedModel, model: Model) -> Iterator[Note]:
    design, covariance = fit.design, fit.covariance
    if (
        len(design.codings) == 1
        and answer.factors
        and len(answer.factors[0].levels) > len(answer.points.x)
    ):
        yield Note("truncated", "There are more levels than the budget of points.", "points")
    for index, code in model.references.items():
        coding = design.codings[index]
        if isinstance(coding, CategoricalCoding) and coding.reference != code:
            name = design.predictors[index].name
            message = f"No row of this series has the reference level of '{name}': see factors."
            yield Note("reference_absent", message, "factors")
    if answer.centred:
        message = (
            "These terms are so large, and so nearly cancel, that float64 cannot give the fit back "
            "from them. To compute fitted values, use those in centred."
        )
        yield Note("ill_conditioned", message, "coefficients")
    if covariance.kind == "serial":
        message = (
            "Successive residuals are correlated, as in a time series or along a curve that the "
            "model misses. The errors allow for that."
        )
        yield Note("serial_dependence", message, "covariance")
    if isinstance(covariance, SmallSampleCovariance) and covariance.is_too_skewed(
        design.recentre(fit.solution.whitener).T
    ):
        message = "The residuals are very skewed for so few rows. Intervals may be too short."
        yield Note("skewed", message, "coefficients")
    if answer.method != "least_squares" or fit.solution.exact:
        return
    order = answer.checks.independence if answer.checks else None
    if order and covariance.kind == "hc3" and not math.isnan(order.p_value):
        are_alike = order.statistic < 1.5 and order.p_value < 0.001
        if are_alike or may_be_serial(design, fit.sums.residuals, fit.solution.rank, model):
            yield _ROW_ORDER
    y = design.frame["y"].values
    if (design.response.low, design.response.high) == (0, 1) and (np.rint(y) == y).all():
        yield Note("binary_response", "y is 0 or 1, and a line through it can leave that range.")
    elif not design.frame.sampled:
        yield from _outlier(answer, design.frame.n, fit.solution.rank)


def _outlier(answer: RegressionFit, n: int, rank: int) -> Iterator[Note]:
    """The Bonferroni test of the largest externally studentised residual."""
    sizes = np.fmax(np.abs(answer.residuals.standardized), 0)
    worst, df = int(sizes.argmax()), n - rank - 1
    size = float(sizes[worst])
    t = size * math.sqrt(df / max(df + 1 - size * size, 1e-300))
    if df >= 2 and 2 * n * stdtr(df, -t) < _OUTLIER_LEVEL:
        message = (
            f"Row {answer.residuals.row[worst]} lies further from the fit than normal errors "
            "allow. Unless it is a mistake, it belongs in the mean that this fit estimates."
        )
        yield Note("outlier", message)


def _listed(items: list[str] | list[int]) -> str:
    more = ", ..." if len(items) > _NAMED_AT_MOST else ""
    return ", ".join(map(str, items[:_NAMED_AT_MOST])) + more
