"""Moving a least-squares solution to the minimum of another loss."""

from dataclasses import replace

import numpy as np

from ogive.core.models.covariance import Influence
from ogive.core.models.design import Design
from ogive.core.models.huber import huber_fit, huber_influence
from ogive.core.models.least_squares import Solution
from ogive.core.models.quantile import quantile_fit, quantile_influence
from ogive.core.models.results import Model
from ogive.core.results import Note
from ogive.core.scaling import typical_size

_TIES = Note(
    "ties",
    "Many rows lie exactly on the fit. Its errors assume a continuous y, and may be far too small.",
    "coefficients",
)


def refit(
    design: Design, start: Solution, model: Model, notes: list[Note]
) -> tuple[Solution, Influence | None]:
    frame = design.frame
    # With the signs of the columns fixed, the fit cannot depend on the order of the rows.
    signs = np.sign(np.delete(start.whitener, start.aliased, axis=0).diagonal())
    whitener = start.whitener * signs
    basis, y = np.empty((start.rank, frame.length)), np.empty(frame.length)
    for rows in design.slices():
        block = design.block(rows)
        basis[:, rows], y[rows] = whitener.T @ block[:-1], block[-1]
    if model.loss == "huber":
        fit = huber_fit(frame, basis, y, start.effects * signs)
    else:
        fit, is_unique = quantile_fit(frame, basis, y, start.effects * signs, model.tau)
        if not is_unique:
            notes.append(Note("not_unique", "Other fits have the same loss; this is a middle one."))
    residuals = y - fit @ basis
    # Rows on the fit must count as such, whichever way their rounding fell.
    residuals[np.abs(residuals) <= 1e-12 * (np.abs(fit) @ np.abs(basis) + typical_size(y))] = 0
    if model.loss == "huber":
        influence = huber_influence(frame, basis, residuals)
    else:
        influence = quantile_influence(frame, basis, residuals, model.tau)
        on_fit = np.average(residuals == 0, weights=frame.weights)
        if influence and on_fit > max(0.05, 2 * start.rank / frame.effective_n):
            notes.append(_TIES)
    solution = replace(start, whitener=whitener, coefficients=whitener @ fit, effects=fit)
    return replace(solution, correction=None, residuals=residuals), influence
