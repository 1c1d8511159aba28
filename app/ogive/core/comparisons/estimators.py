"""One level's mean, ratio of sums or adjusted mean, with its sampling error and skewness.

A ratio of sums R = Σx / Σd has nearly the error of the mean of (x − R d) / d̄ (the delta method).

With a covariate z, each level has its own slope b, and its mean is x̄ − b (z̄ − c), where c is the
mean of z over all levels (Lin 2013; CUPED is the same with one slope). The errors are HC2. As c is
estimated too, each level's estimate also varies by b times the error of c.
"""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.comparisons.arms import Arm, Error
from ogive.core.observations import Frame
from ogive.core.results import Floats, UndefinedError
from ogive.core.scaling import unit_of


class Centre(NamedTuple):
    """The covariate's mean over all levels."""

    mean: float
    standard_error: float


class Mean(NamedTuple):
    value: float
    error: Error
    drift: float = 0.0
    """How far the estimate moves with one standard error of the covariate's centre."""


class Means:
    """The levels' estimates, in multiples of `unit`, which keeps squares and cubes in range."""

    def __init__(self, frame: Frame) -> None:
        unit = unit_of(frame["x"].values)
        self.unit = 1.0 if 2.0**-50 < unit < 2.0**50 else unit
        self._centre: Centre | None = None
        self._known: dict[Arm, Mean] = {}
        if "covariate" in frame:
            everyone = Arm("", frame, np.arange(frame.length))
            scale = unit_of(frame["covariate"].values)
            z = frame["covariate"].values / scale
            error = math.sqrt(everyone.error(z).variance)
            self._centre = Centre(everyone.mean(z) * scale, error * scale)

    def of(self, arm: Arm) -> Mean:
        if arm not in self._known:
            self._known[arm] = _estimate(arm, self.unit, self._centre)
        return self._known[arm]


def _estimate(arm: Arm, unit: float, centre: Centre | None) -> Mean:
    if arm.is_plain and (n := arm.n) > 1:
        moments = arm.sample.moments
        sem = moments.std / unit / math.sqrt(n)
        cubes = moments.skewness * sem**3 * (n - 1) * (n - 2) / n**2.5 if sem and n > 2 else 0.0
        return Mean(moments.mean / unit, Error(sem**2, n - 1.0, cubes))
    values = arm["x"].values / unit
    value = arm.mean(values)
    if "denominator" in arm:
        denominators = arm["denominator"].values
        if not (size := arm.mean(denominators)) > 0:
            raise UndefinedError("no_denominator", "A level's denominators must total more than 0.")
        value /= size
        residuals = (values - value * denominators) / size
    else:
        residuals = values
        residuals -= value
    drift, spent = 0.0, 0
    if centre is not None and np.ptp(arm["covariate"].values) > 0:
        change, drift, residuals = _adjust(arm, residuals, centre)
        value, spent = value + change, 1
    if arm.independent_n <= 1 + spent:
        return Mean(value, Error(math.nan, math.nan))
    error = arm.error(residuals)
    return Mean(value, error._replace(df=max(error.df - spent, 1.0)), drift)


def _adjust(arm: Arm, residuals: Floats, centre: Centre) -> tuple[float, float, Floats]:
    """The change in the estimate, its drift, and each row's influence on it."""
    covariates = arm["covariate"].values
    unit, own = unit_of(covariates), arm.mean(covariates)
    z = (covariates - own) / unit
    spread = arm.mean(z * z)
    slope, gap = arm.mean(z * residuals) / spread, (centre.mean - own) / unit
    mass = arm.weights if arm.sampled and arm.weights is not None else 1.0
    leverage = mass * z * z / (spread * np.maximum(arm.n - mass, 1e-12))
    influence = (residuals - slope * z) * (1 + gap * z / spread)
    influence /= np.sqrt(np.maximum(1 - leverage, 1e-6))
    return slope * gap, slope * centre.standard_error / unit, influence
