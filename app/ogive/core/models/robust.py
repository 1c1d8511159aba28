"""Moving a least-squares solution to the minimum of another loss."""

import math
from dataclasses import replace

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.checks import no_checks
from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Design
from ogive.core.models.fitted_model import FittedModel, residual_std, summary_of
from ogive.core.models.huber import huber_fit, huber_influence
from ogive.core.models.least_squares import Solution
from ogive.core.models.quantile_errors import quantile_influence
from ogive.core.models.quantile_regression import quantile_fit
from ogive.core.models.sandwich import covariance_of
from ogive.core.models.scan import scan
from ogive.core.models.small_sample import SmallSampleCovariance
from ogive.core.models.specification import Model
from ogive.core.results import Floats, Note
from ogive.core.sample import Sample
from ogive.core.scaling import typical_size

_TIES = Note(
    "ties",
    "Many rows lie exactly on the fit. Its errors assume a continuous y, and may be far too small.",
    "coefficients",
)
_FEW_BEYOND = Note(
    "few_beyond",
    "Some estimate rests on fewer than two rows beyond this quantile. Its error may be too small.",
    "coefficients",
)


def refit(
    design: Design, start: Solution, model: Model, notes: list[Note]
) -> tuple[Solution, Floats]:
    """The new solution, and its orthonormal columns."""
    frame = design.frame
    # With the signs of the columns fixed, the fit cannot depend on the order of the rows.
    signs = np.sign(np.delete(start.whitener, start.aliased, axis=0).diagonal())
    whitener = start.whitener * signs
    basis, y = np.empty((start.rank, frame.length)), np.empty(frame.length)
    for rows in design.slices():
        check_deadline()
        block = design.block(rows)
        basis[:, rows], y[rows] = whitener.T @ block[:-1], block[-1]
    fit = start.effects * signs
    if start.exact:
        return replace(start, whitener=whitener, effects=fit), basis
    if model.loss == "huber":
        fit = huber_fit(frame, basis, y, fit)
    else:
        fit, is_unique = quantile_fit(frame, basis, y, fit, model.tau)
        if not is_unique:
            notes.append(Note("not_unique", "Other fits have the same loss; this is a middle one."))
    residuals = y - fit @ basis
    # Rows on the fit must count as such, whichever way their rounding fell.
    residuals[np.abs(residuals) <= 1e-12 * (np.abs(fit) @ np.abs(basis) + typical_size(y))] = 0
    solution = replace(start, whitener=whitener, coefficients=whitener @ fit, effects=fit)
    return replace(solution, correction=None, residuals=residuals), basis


def fit_robust(design: Design, start: Solution, model: Model) -> FittedModel:
    frame, rank, notes = design.frame, start.rank, list[Note]()
    solution, basis = refit(design, start, model, notes)
    assert solution.residuals is not None
    ranked = Sample.like(frame, solution.residuals)
    influence = scores = None
    if model.loss == "huber":
        influence = huber_influence(frame, basis, solution.residuals)
        scores = None if influence is None else influence.scores
    elif found := quantile_influence(design, basis, ranked, model):
        influence, scores = found
        if model.is_textbook:
            on_fit = np.average(ranked.values == 0, weights=frame.weights)
            notes += [_TIES] * bool(on_fit > max(0.05, 2 * rank / frame.effective_n))
    sums = scan(design, solution, scores)
    if influence is None:
        unknown = np.full((rank, rank), 0 if start.exact else np.nan)
        covariance = Covariance("classical", unknown, frame.effective_n - rank)
    else:
        covariance = covariance_of(design, solution, sums, influence, model)
    if model.loss != "huber" and isinstance(covariance, SmallSampleCovariance):
        rows = covariance.rows.degrees_of_freedom_along(design.recentre(solution.whitener).T)
        notes += [_FEW_BEYOND] * bool(np.fmin.reduce(rows) * min(model.tau, 1 - model.tau) < 2)
    std = residual_std(design, sums.rss, rank)
    summary = summary_of("huber" if model.loss == "huber" else "quantile", design, sums.rss, std)
    summary.r_squared = summary.adjusted_r_squared = summary.aic = math.nan
    summary.checks = no_checks()
    return FittedModel(design, solution, sums, covariance, summary, ranked, std, notes)
