"""Errors for rows that follow one another in time, up to a random walk.

The cosine transform makes serially dependent errors nearly independent, with a variance S(j) at
each frequency. The covariance of the fit is then Σ S(j) qⱼqⱼᵀ, where qⱼ is the transform of the
orthonormal columns. At high frequencies S is the smoothed periodogram of the residuals. A trend
lies in the lowest few, where the fit has absorbed the errors, so there

    S(j) ∝ 1 / (ω² + c²) + 1 / g²,   ω = 2n sin(πj / 2n)

The first part is an autoregression, which is a random walk for small c, and the second is white
noise. S is averaged over c and g by the restricted likelihood (after Müller and Watson 2008,
"Testing models of low-frequency variability"). The weights and the degrees of freedom were set by
simulation, so that an interval for the trend of a random walk covers.
"""

import math

import numpy as np
import scipy  # scipy.fft loads on first use, which spares start-up its cost.

from ogive.core.deadline import check_deadline
from ogive.core.models.covariance import squared_lengths
from ogive.core.results import Floats

SERIAL_DF = 4

_LOW_FREQUENCIES = 40
_SMOOTHED_OVER = 25
_SHAPES = np.array(
    [(1, math.inf, 5)]
    + [(c, math.inf, 1) for c in np.geomspace(2, 1000, 12)]
    + [(1, g, 2) for g in (4, 8, 16, 32, 64)]
)
"""c, g and the prior weight."""


def spectral_meat(basis: Floats, series: Floats) -> Floats:
    """Σ S(j) qⱼqⱼᵀ, for columns and scores in time order. NaN if the fit leaves too little."""
    n = len(series)
    check_deadline()
    waves, columns = (scipy.fft.dct(each, norm="ortho") for each in (series, basis))
    low = min(_LOW_FREQUENCIES, n)
    spectrum = _low_spectrum(columns[:, :low], waves[:low], n)
    if low < n:
        # A frequency with leverage h keeps only 1 − h of its variance in the residuals.
        slack = 1 - squared_lengths(columns)
        window = np.ones(_SMOOTHED_OVER)
        power, kept = (np.convolve(each, window, "same")[low:] for each in (waves**2, slack))
        spectrum = np.append(spectrum, power / kept)
    meat: Floats = (columns * spectrum) @ columns.T
    return meat


def _low_spectrum(columns: Floats, waves: Floats, n: int) -> Floats:
    """Only the contrasts that the fit has left almost untouched tell of the spectrum."""
    _, sizes, axes = np.linalg.svd(columns)
    contrasts = axes[np.count_nonzero(sizes > 0.3) :]
    count, observed = len(contrasts), contrasts @ waves
    if count < SERIAL_DF or not observed.any():
        return np.full(len(waves), np.nan)
    (c, g, prior), frequencies = _SHAPES.T, np.arange(len(waves)) * (math.pi / 2 / n)
    shapes = 1 / ((2 * n * np.sin(frequencies)) ** 2 + c[:, None] ** 2) + g[:, None] ** -2
    covariances = (contrasts * shapes[:, None]) @ contrasts.T
    scales = np.linalg.solve(covariances, observed) @ observed / count
    deviances = np.linalg.slogdet(covariances)[1] + count * np.log(scales)
    chances = prior * np.exp((deviances.min() - deviances) / 2)
    spectrum: Floats = (chances * scales) @ shapes / chances.sum()
    return spectrum
