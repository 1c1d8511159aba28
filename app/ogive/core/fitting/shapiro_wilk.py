"""The Shapiro–Wilk test of normality, by Royston's approximations (1992; AS R94, 1995)."""

import math
from functools import lru_cache

import numpy as np
from scipy.special import ndtr, ndtri

from ogive.core.results import Floats

LARGEST_SAMPLE = 5000


def shapiro_wilk(x: Floats) -> tuple[float, float]:
    """W and its p-value, for 3 to 5,000 ascending values that are not all equal."""
    n = len(x)
    centred = (x - x[n // 2]) / (x[-1] - x[0])
    centred -= np.add.reduce(centred) / n
    w = min(float(_coefficients(n).dot(centred) ** 2 / centred.dot(centred)), 1.0)
    if w == 1:
        return w, 1.0
    if n == 3:
        return w, max(6 / math.pi * math.asin(math.sqrt(w)) - 2, 0.0)
    score = math.log1p(-w)
    if n <= 11:
        score = -math.log(0.459 * n - 2.273 - score)
        mean = _polynomial(n, 0.544, -0.39978, 0.025054, -6.714e-4)
        log_std = _polynomial(n, 1.3822, -0.77857, 0.062767, -0.0020322)
    else:
        mean = _polynomial(math.log(n), -1.5861, -0.31082, -0.083751, 0.0038915)
        log_std = _polynomial(math.log(n), -0.4803, -0.082676, 0.0030302)
    return w, float(ndtr((mean - score) / math.exp(log_std)))


@lru_cache(maxsize=64)
def _coefficients(n: int) -> Floats:
    """Blom's normal scores at unit length, with the outermost one or two corrected."""
    scores: Floats = ndtri((np.arange(n) + 0.625) / (n + 0.25))
    scores /= math.sqrt(scores.dot(scores))
    if n == 3:
        return scores
    u = n**-0.5
    ends = [scores[-1] + _polynomial(u, 0, 0.221157, -0.147981, -2.07119, 4.434685, -2.706056)]
    if n > 5:
        ends += [
            scores[-2] + _polynomial(u, 0, 0.042981, -0.293762, -1.752461, 5.682633, -3.582633)
        ]
    outer, inner = np.array(ends), scores[len(ends) : -len(ends)]
    inner *= math.sqrt((1 - 2 * outer.dot(outer)) / inner.dot(inner))
    return np.concatenate([-outer, inner, outer[::-1]])


def _polynomial(x: float, *coefficients: float) -> float:
    return sum(each * x**power for power, each in enumerate(coefficients))
