"""Both tails of the incomplete gamma and beta functions, each accurate where it is small."""

import math

import numpy as np
from scipy.special import betainc, betaincc, gammainc, gammaincc, gammaincinv, ndtr, ndtri

from ogive.core.families.saddlepoint import divergence
from ogive.core.results import Floats

LARGEST_BETA_SHAPE = 1e9
"""With both shapes past this, the incomplete beta function grows slow and loses digits."""

# SciPy cuts a series short at a larger shape, from 4.5 standard deviations below the mean.
_LARGE_SHAPE = 2e5
_FAR = -4.4


def gamma_tails(shape: Floats | float, x: Floats | float) -> tuple[Floats, Floats]:
    """The far lower tail at a large shape is by the first term of Temme's (1979) expansion."""
    below = np.asarray(gammainc(shape, x), np.float64)
    above = np.asarray(gammaincc(shape, x), np.float64)
    if np.max(shape, initial=0) > _LARGE_SHAPE:
        z = (x - shape) / np.sqrt(shape)
        w = -np.sqrt(2 * shape * divergence(x, shape))
        temme = ndtr(w) + np.exp(-w * w / 2) / math.sqrt(math.tau) * (1 / w - 1 / z)
        far = (z < _FAR) & (shape > _LARGE_SHAPE)
        return np.where(far, temme, below), np.where(far, 1 - temme, above)
    return below, above


def gamma_quantile(shape: float, p: Floats) -> Floats:
    """The far lower tail at a large shape is by Wilson and Hilferty's (1931) cube."""
    x = np.asarray(gammaincinv(shape, p), np.float64)
    if shape > _LARGE_SHAPE:
        z = ndtri(p)
        cube = shape * (1 - 1 / (9 * shape) + z / (3 * math.sqrt(shape))) ** 3
        return np.where((z < _FAR) & (p > 0), cube, x)
    return x


def beta_tails(a: Floats | float, b: Floats | float, x: Floats | float) -> tuple[Floats, Floats]:
    below = np.asarray(betainc(a, b, x), np.float64)
    above = 1 - below
    far = above < 0.01  # betaincc is much the slower.
    above[far] = betaincc(*(each[far] for each in np.broadcast_arrays(a, b, x)))
    return below, above
