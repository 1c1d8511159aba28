"""Whether a fit's rows are a time series with dependent errors.

Rows can seem to be one when they are only sorted, or repeated, or when the model misses a curve.
Each of those is ruled out first.
"""

import math
from collections.abc import Iterator

import numpy as np
from scipy.special import fdtrc, ndtri

from ogive.core.models.codings import Numeric
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.specification import Model
from ogive.core.models.spectrum import spectral_meat
from ogive.core.results import Floats, Ints

_FEWEST_ROWS = 12
_ENOUGH_ROWS = 20_000
"""To judge a predictor's autocorrelation."""
_BATCHES = 8
_FEWEST_TO_WARN = 8
_SIGNIFICANT, _SUGGESTIVE = 2.0, 1.6
"""The normal scores from which the errors allow for dependence, and from which it is warned of."""
_DRIFTING = 0.35
"""The autocorrelation of a predictor from which that of the errors matters."""
_PLAIN_CURVE = 0.85
"""A cubic that leaves more of the residuals than this cannot be told from a slow drift."""
_WANDERING = 0.55
"""The product of two autocorrelations that rows in groups seldom reach, and random walks do."""


def serial_meat(
    design: Design, solution: Solution, residuals: Floats, scores: Floats, model: Model
) -> Floats | None:
    """The middle of the sandwich, if the scores are serially dependent or are said to be."""
    frame, is_asked = design.frame, model.covariance == "serial"
    if not is_asked and (
        frame.length < _FEWEST_ROWS or (frame.weights is not None and not frame.sampled)
    ):
        return None
    order = time_order(design, model)
    if order is None and not (is_asked or _wanders_with_a_predictor(design, scores)):
        return None
    rows = slice(None) if order is None else order
    series = scores[rows]
    if not (is_asked or _evidence(series, solution.rank) > _SIGNIFICANT):
        return None
    basis, residuals = solution.basis(design, rows), residuals[rows]
    is_new = np.append(True, np.abs(np.diff(residuals)) > 1e-12 * np.abs(residuals[1:]))
    if not (is_asked or _is_dependent(basis[:, is_new], series[is_new], solution.effects)):
        return None
    if frame.weights is not None:
        series, basis = (each * np.sqrt(frame.weights[rows]) for each in (series, basis))
    return spectral_meat(basis, series)


def may_be_serial(design: Design, residuals: Floats, rank: int, model: Model) -> bool:
    """Whether the errors could be a random walk, though there is too little evidence to say so.

    A short walk leaves little evidence, so the fewer the rows, the less is asked for.
    """
    n = design.frame.length
    if n < _FEWEST_TO_WARN:
        return False
    order, least = time_order(design, model), min((n - 9) / 10, _SUGGESTIVE)
    if order is None and not any(each > _DRIFTING for each in _predictor_autocorrelations(design)):
        return False
    rows = slice(None) if order is None else order
    series = residuals[rows]
    return _evidence(series, rank) > least or _times_differ(
        design.predictors[0].values[rows], series
    )


def _times_differ(x: Floats, series: Floats) -> bool:
    """Whether the rows of one time are alike, by the analysis of variance among runs of equal x."""
    starts = np.append(0, (x[1:] != x[:-1]).nonzero()[0] + 1)
    n, times = len(x), len(starts)
    if not 3 < times <= n / 2:
        return False
    between = np.square(np.add.reduceat(series, starts)) @ (1 / np.diff(starts, append=n))
    f = between / (times - 2) / ((series @ series - between) / (n - times))
    return bool(fdtrc(times - 2, n - times, f) < 0.05)


def _wanders_with_a_predictor(design: Design, scores: Floats) -> bool:
    """With no time to go by, only this marks the rows' own order as that of a time series."""
    persistence = _autocorrelation(scores)
    if not persistence > _WANDERING or is_sorted(design.frame["y"].values):
        return False
    return any(
        persistence * each > _WANDERING
        for each in _predictor_autocorrelations(design, least_changes=0.6)
    )


def _predictor_autocorrelations(design: Design, least_changes: float = 0.0) -> Iterator[float]:
    """The autocorrelation of each numeric predictor that changes at over this share of the rows."""
    for coding, x in zip(design.codings, design.predictors, strict=True):
        if isinstance(coding, Numeric):
            scaled = x.values[:_ENOUGH_ROWS] * 2.0**-coding.exponent
            if np.count_nonzero(scaled[1:] != scaled[:-1]) > least_changes * len(scaled):
                yield _autocorrelation(scaled - scaled.sum() / len(scaled))


def is_sorted(y: Floats) -> bool:
    """Whether the rows were sorted by y, if only within groups: then their order is not time's."""
    ups, downs = np.count_nonzero(y[1:] > y[:-1]), np.count_nonzero(y[1:] < y[:-1])
    return bool(min(ups, downs) <= 0.05 * len(y))


def time_order(design: Design, model: Model) -> Ints | slice | None:
    """That of the first predictor that is a date, rises down the rows, or takes even steps."""
    for index, coding in enumerate(design.codings):
        if not isinstance(coding, Numeric) or coding.low == coding.high:
            continue
        x, is_date = design.predictors[index].values, index in model.times
        first = x[:32].tolist()
        if first == sorted(first) and _runs_forward(x, design.frame["y"].values, is_date):
            return slice(None)
        step = (coding.high - coding.low) / (len(x) - 1) or math.inf
        if is_date or all(((each - coding.low) / step + 1e-3) % 1 < 2e-3 for each in first):
            order = x.argsort(kind="stable")
            if is_date or np.diff(x[order]).min() > step / 2:
                return order
    return None


def _runs_forward(x: Floats, y: Floats, is_date: bool) -> bool:
    """Rows may share a time, if there are many times and the rows of each are not sorted by y."""
    steps = np.diff(x)
    if (least := steps.min()) != 0 or is_date:
        return bool(least >= 0)
    return bool(np.count_nonzero(steps) >= _FEWEST_ROWS - 1 and (np.diff(y)[steps == 0] < 0).any())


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


def _is_dependent(basis: Floats, series: Floats, effects: Floats) -> bool:
    """False where a bend in the fit explains it."""
    n = len(series)
    if n < _FEWEST_ROWS or not _evidence(series, len(basis)) > _SIGNIFICANT:
        return False
    fitted = effects @ (basis - basis.mean(axis=1, keepdims=True))
    cubic = np.vander(fitted / (np.abs(fitted).max() or 1.0), 4)
    rest = series - cubic @ np.linalg.lstsq(cubic, series)[0]
    unexplained = rest @ rest / (series @ series)
    if unexplained > _PLAIN_CURVE:
        return True
    # A cubic follows a short random walk closely, and leaves little evidence of it.
    return bool(unexplained > 1e-4 and _evidence(rest, 4) > np.clip((n - 20) / 16, 0.5, 2.5))
