"""Huber's M-estimate, by iteratively reweighted least squares.

The loss is quadratic within 1.345 scales of 0 and linear beyond. The scale is the median absolute
residual over Φ⁻¹(¾), estimated afresh at each step. The classical covariance has Huber's
correction for small samples (Huber 1981, "Robust Statistics", section 7.6).
"""

import math

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.covariance import Covariance
from ogive.core.models.sandwich import Influence
from ogive.core.observations import Frame
from ogive.core.results import Floats, UndefinedError
from ogive.core.sample import Sample
from ogive.core.scaling import typical_size

_TUNING = 1.345
_NORMAL_QUARTILE = 0.6744897501960817
_MOST_STEPS = 1000


def huber_fit(frame: Frame, basis: Floats, y: Floats, start: Floats) -> Floats:
    """The coefficients of the orthonormal columns that are the rows of `basis`."""
    fit, size = start, typical_size(y)
    weights = 1.0 if frame.weights is None else frame.weights
    for _ in range(_MOST_STEPS):
        check_deadline()
        residuals = y - fit @ basis
        sizes = np.abs(residuals)
        corner = _corner(frame, sizes)
        rounding = 1e-14 * max(math.hypot(*fit) / math.sqrt(frame.n), size)
        if corner <= rounding:  # Over half of the rows lie on the fit.
            return fit
        weighted = basis * (weights * corner / np.maximum(sizes, corner))
        step = np.linalg.lstsq(weighted @ basis.T, weighted @ residuals, rcond=1e-15)[0]
        fit = fit + step
        if math.hypot(*step) / math.sqrt(frame.n) <= max(1e-10 * corner, rounding):
            return fit
    raise UndefinedError("not_converged", "Huber's fit did not settle.")


def huber_influence(frame: Frame, basis: Floats, residuals: Floats) -> Influence | None:
    """None where the scale has collapsed, or the rows in the quadratic part do not fix the fit."""
    sizes, rank, n = np.abs(residuals), len(basis), frame.effective_n
    corner = _corner(frame, sizes)
    if not corner:
        return None
    weights = np.ones(frame.length) if frame.weights is None else frame.weights
    scores, inner = residuals.clip(-corner, corner), weights * (sizes <= corner)
    share = float(inner.sum()) / frame.n
    correction = 1 + rank / n * (1 - share) / share
    std = math.sqrt(weights @ scores**2 / frame.n * n / (n - rank)) * correction / share
    curvature = (basis * inner) @ basis.T
    is_fixed = np.linalg.eigvalsh(curvature)[0] > 1e-12
    bread = np.linalg.inv(curvature) if is_fixed else np.full_like(curvature, np.nan)
    classical = Covariance("classical", std * np.eye(rank), n - rank)
    return Influence(scores, bread.astype(np.float64), classical)


def _corner(frame: Frame, sizes: Floats) -> float:
    return _TUNING * Sample.like(frame, sizes).quartiles[1] / _NORMAL_QUARTILE
