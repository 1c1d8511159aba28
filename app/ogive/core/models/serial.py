"""Whether a fit's rows are a time series with dependent errors.

Rows can seem to be one when they are only sorted, or repeated, or when the model misses a curve.
Each of those is ruled out first.
"""

import math

import numpy as np
from scipy.special import fdtrc, ndtri

from ogive.core.models.codings import Numeric
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.model import Model
from ogive.core.models.spectrum import spectral_meat
from ogive.core.results import Floats, Ints

_FEWEST_ROWS = 12
_BATCHES = 8
_SIGNIFICANT = 2.0
_PLAIN_CURVE = 0.85
"""A cubic that leaves more of the residuals than this cannot be told from a slow drift."""
_MATERIAL = 0.15
"""The product of two autocorrelations at which a variance is about a third too small."""


def serial_meat(
    design: Design, solution: Solution, residuals: Floats, scores: Floats, model: Model
) -> Floats | None:
    """The middle of the sandwich, if the scores are serially dependent."""
    frame = design.frame
    if frame.length < _FEWEST_ROWS or (frame.weights is not None and not frame.sampled):
        return None
    order = _time_order(design, model)
    by_time, rows = order is not None, slice(None) if order is None else order
    series = scores[rows]
    if not by_time and (_autocorrelation(series) < _MATERIAL or is_sorted(frame["y"].values)):
        return None
    if not _evidence(series, solution.rank) > _SIGNIFICANT:
        return None
    basis, residuals = solution.basis(design, rows), residuals[rows]
    is_new = np.append(True, np.abs(np.diff(residuals)) > 1e-12 * np.abs(residuals[1:]))
    if not _is_dependent(basis[:, is_new], series[is_new], solution.effects, by_time):
        return None
    if frame.weights is not None:
        series, basis = (each * np.sqrt(frame.weights[rows]) for each in (series, basis))
    return spectral_meat(basis, series)


def is_sorted(y: Floats) -> bool:
    """Whether the rows were sorted by y, if only within groups: then their order is not time's."""
    ups, downs = np.count_nonzero(y[1:] > y[:-1]), np.count_nonzero(y[1:] < y[:-1])
    return bool(min(ups, downs) <= 0.05 * len(y))


def _time_order(design: Design, model: Model) -> Ints | slice | None:
    """The order of the first predictor that is a date, or takes even steps with no ties."""
    for index, coding in enumerate(design.codings):
        if not isinstance(coding, Numeric) or coding.low == coding.high:
            continue
        x = design.predictors[index].values
        step = (coding.high - coding.low) / (len(x) - 1)
        places = (x[:32] - coding.low) / step
        if index not in model.times and not np.abs(places - np.rint(places)).max() < 1e-3:
            continue
        order: Ints | slice = slice(None)
        if (least := np.diff(x).min()) < 0:
            order = x.argsort(kind="stable")
            least = np.diff(x[order]).min()
        if index in model.times or least > step / 2:
            return order
    return None


def _autocorrelation(series: Floats) -> float:
    """1 − d / 2 for Durbin and Watson's d, which unlike the usual estimate nears 1 on a walk."""
    ends = (series[0] ** 2 + series[-1] ** 2) / 2
    return float((series[1:] @ series[:-1] + ends) / (series @ series))


def _evidence(series: Floats, terms: int) -> float:
    """A normal score: of the autocorrelation, or of the differences among a few long stretches.

    The second sees a slow drift under much noise. A fit of smooth terms lowers both.
    """
    n, terms = len(series), min(terms, 4)
    score = (_autocorrelation(series) + (terms - 1) / n) * math.sqrt(n)
    if n < 6 * _BATCHES:
        return score
    totals = series[: n - n % _BATCHES].reshape(_BATCHES, -1).sum(axis=1)
    between = totals.var() * _BATCHES / (n // _BATCHES) / (_BATCHES - terms)
    p_value = fdtrc(_BATCHES - terms, n - terms, between / (series @ series / n))
    return max(score, -float(ndtri(min(2 * p_value, 1))))


def _is_dependent(basis: Floats, series: Floats, effects: Floats, by_time: bool) -> bool:
    """False where a bend in the fit explains it, or where it leaves every slope's error alone."""
    n = len(series)
    if n < _FEWEST_ROWS or not _evidence(series, len(basis)) > _SIGNIFICANT:
        return False
    centred = basis - basis.mean(axis=1, keepdims=True)
    varying = centred[np.vecdot(centred, centred) > 1e-9 * np.vecdot(basis, basis)]
    if not len(varying):
        return False
    if not by_time:
        persistence = max(map(_autocorrelation, varying))
        if persistence < 3 / math.sqrt(n) or persistence * _autocorrelation(series) < _MATERIAL:
            return False
    fitted = effects @ centred
    cubic = np.vander(fitted / (np.abs(fitted).max() or 1.0), 4)
    rest = series - cubic @ np.linalg.lstsq(cubic, series)[0]
    unexplained = rest @ rest / (series @ series)
    if unexplained > _PLAIN_CURVE:
        return True
    # A cubic follows a short random walk closely, and leaves little evidence of it.
    return bool(unexplained > 1e-4 and _evidence(rest, 4) > np.clip((n - 20) / 16, 0.5, 2.5))
