"""Errors for rows that follow one another in time, up to a random walk.

The cosine transform makes serially dependent errors nearly independent, with a variance S(j) at
each frequency. The covariance of the fit is then Σ S(j) qⱼqⱼᵀ, where qⱼ is the transform of the
orthonormal columns. At high frequencies S is the smoothed periodogram of the residuals. A trend
lies in the lowest few, where the fit has absorbed the errors, so there

    S(j) = σ² / (4 sin²(πj / 2n) + (c / n)²)

as for a first-order autoregression. c runs from a random walk to white noise, and S is averaged
over it by the restricted likelihood (after Müller and Watson 2008, "Testing models of low-frequency
variability").
"""

import math

import numpy as np
import scipy  # scipy.fft loads on first use, which spares start-up its cost.

from ogive.core.deadline import check_deadline
from ogive.core.models.codings import Numeric
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.model import Model
from ogive.core.results import Floats, Ints

_FEWEST_ROWS = 12
_LOW_FREQUENCIES = 40
_SMOOTHED_OVER = 25
_DECAY_RATES = np.geomspace(1, 1000, 13)
_PRIOR = np.where(_DECAY_RATES == 1, 5.0, 1.0)
_SIGNIFICANT = 2.0
_MATERIAL = 0.15
"""The product of two autocorrelations at which a variance is about a third too small."""
_DF = 5


def serial_meat(
    design: Design, solution: Solution, scores: Floats, model: Model
) -> tuple[Floats, float] | None:
    """Σ S(j) qⱼqⱼᵀ and its degrees of freedom, if the scores are serially dependent."""
    frame = design.frame
    if frame.length < _FEWEST_ROWS or (frame.weights is not None and not frame.sampled):
        return None
    order = _time_order(design, model)
    series = scores if order is None else scores[order]
    if _evidence(series, solution.rank) < _SIGNIFICANT:
        return None
    if order is None and (_autocorrelation(series) < _MATERIAL or is_sorted(frame["y"].values)):
        return None
    rows = np.arange(frame.length)[slice(None) if order is None else order]
    basis = solution.basis(design, rows)
    if not _is_dependent(basis, series, solution.effects, by_time=order is not None):
        return None
    if frame.weights is not None:
        series, basis = (each * np.sqrt(frame.weights[rows]) for each in (series, basis))
    return _spectral_meat(basis, series)


def is_sorted(y: Floats) -> bool:
    """Whether the rows were sorted by y, if only within groups: then their order is not time's."""
    ups, downs = np.count_nonzero(y[1:] > y[:-1]), np.count_nonzero(y[1:] < y[:-1])
    return bool(min(ups, downs) <= 0.05 * len(y))


def _time_order(design: Design, model: Model) -> Ints | slice | None:
    """The order of the first predictor that is a date, or that takes even steps with no ties."""
    for index, coding in enumerate(design.codings):
        if not isinstance(coding, Numeric) or coding.low == coding.high:
            continue
        x = design.predictors[index].values
        step = (coding.high - coding.low) / (len(x) - 1)
        places = (x[:32] - coding.low) / step
        if index not in model.times and not np.abs(places - np.rint(places)).max() < 1e-3:
            continue
        order = slice(None) if (x[1:] >= x[:-1]).all() else x.argsort(kind="stable")
        if index in model.times or np.diff(x[order]).min() > step / 2:
            return order
    return None


def _autocorrelation(series: Floats) -> float:
    """1 − d / 2 for Durbin and Watson's d, which unlike the usual estimate nears 1 on a walk."""
    ends = (series[0] ** 2 + series[-1] ** 2) / 2
    return float((series[1:] @ series[:-1] + ends) / (series @ series))


def _evidence(series: Floats, terms: int) -> float:
    """The autocorrelation in standard errors. Fitting smooth terms lowers it by about 1/n each."""
    n = len(series)
    return (_autocorrelation(series) + (min(terms, 4) - 1) / n) * math.sqrt(n)


def _is_dependent(basis: Floats, series: Floats, effects: Floats, by_time: bool) -> bool:
    """False where repeated rows or a bend in the fit explain it, or where no slope is affected."""
    fresh = np.append(True, np.abs(np.diff(series)) > 1e-12 * np.abs(series[1:]))
    if np.count_nonzero(fresh) < _FEWEST_ROWS:
        return False
    basis, series = basis[:, fresh], series[fresh]
    if not _evidence(series, len(basis)) >= _SIGNIFICANT:
        return False
    centred = basis - basis.mean(axis=1, keepdims=True)
    varying = centred[np.vecdot(centred, centred) > 1e-9 * np.vecdot(basis, basis)]
    if not len(varying):
        return False
    if not by_time:
        persistence = max(map(_autocorrelation, varying))
        is_clear = persistence * math.sqrt(len(series)) > 3
        if not (is_clear and persistence * _autocorrelation(series) > _MATERIAL):
            return False
    fitted = effects @ centred
    fitted /= np.abs(fitted).max() or 1.0
    cubic = np.vander(fitted, 4)
    rest = series - cubic @ np.linalg.lstsq(cubic, series)[0]
    # A cubic follows a short random walk closely, and leaves little evidence of it.
    needed = np.clip((len(rest) - 20) / 16, 0.5, 2.5)
    return bool(rest @ rest > 1e-4 * (series @ series) and _evidence(rest, 4) > needed)


def _spectral_meat(basis: Floats, series: Floats) -> tuple[Floats, float]:
    n = len(series)
    check_deadline()
    waves, columns = (scipy.fft.dct(each, norm="ortho") for each in (series, basis))
    low = min(_LOW_FREQUENCIES, n)
    spectrum, df = _low_spectrum(columns[:, :low], waves[:low], n)
    if low < n:
        # A frequency with leverage h keeps only 1 − h of its variance in the residuals.
        slack = 1 - np.einsum("ij,ij->j", columns, columns)
        window = np.ones(_SMOOTHED_OVER)
        power, kept = (np.convolve(each, window, "same")[low:] for each in (waves**2, slack))
        spectrum = np.append(spectrum, power / kept)
    return (columns * spectrum) @ columns.T, df


def _low_spectrum(columns: Floats, waves: Floats, n: int) -> tuple[Floats, float]:
    """Only the contrasts that the fit has left almost untouched tell of the spectrum."""
    _, sizes, axes = np.linalg.svd(columns)
    contrasts = axes[np.count_nonzero(sizes > 0.3) :]
    count, observed = len(contrasts), contrasts @ waves
    if count < 4:
        return np.full(len(waves), np.nan), 1
    roughness = (2 * n * np.sin(np.arange(len(waves)) * (math.pi / 2 / n))) ** 2
    shapes = 1 / (roughness + _DECAY_RATES[:, None] ** 2)
    covariances = (contrasts * shapes[:, None]) @ contrasts.T
    scales = np.linalg.solve(covariances, observed) @ observed / count
    deviances = np.linalg.slogdet(covariances)[1] + count * np.log(scales)
    chances = _PRIOR * np.exp((deviances.min() - deviances) / 2)
    return (chances * scales) @ shapes / chances.sum(), min(count, _DF)
