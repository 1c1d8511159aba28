"""Azzalini's (1985) skew-normal family, whose standard density is 2 φ(z) Φ(shape · z)."""

import math
from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from scipy.special import erf, erfcx, log_ndtr, ndtr, ndtri, owens_t

from ogive.core.families.base import Family, FourMoments, ParameterEstimate
from ogive.core.families.solving import maximise
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, Note, UndefinedError

_HALF_NORMAL_MEAN = math.sqrt(2 / math.pi)
_SKEWNESS_FACTOR = (4 - math.pi) / 2
_MOST_SKEWNESS = 0.99527
_MOST_SHAPE = 100
_AT_LIMIT = Note(
    "at_limit",
    f"The shape stopped at ±{_MOST_SHAPE}: the likelihood still rises towards a half-normal.",
    "parameters",
)


@dataclass(frozen=True)
class SkewNormal(Family):
    name = "skew_normal"
    positive = ("scale",)

    location: float
    scale: float
    shape: float

    def log_density(self, x: Floats) -> Floats:
        return _log_density((x - self.location) / self.scale, self.shape) - math.log(self.scale)

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        z = (x - self.location) / self.scale
        return _lower_tail(z, self.shape), _lower_tail(-z, -self.shape)

    def cdf(self, x: Floats) -> Floats:
        return _lower_tail((x - self.location) / self.scale, self.shape)

    def quantile(self, p: Floats) -> Floats:
        z, left = np.empty_like(p), p <= 0.5
        z[left] = _lower_quantile(p[left], self.shape)
        z[~left] = -_lower_quantile(1 - p[~left], -self.shape)
        return self.location + self.scale * z

    def moments(self) -> FourMoments:
        mean = _HALF_NORMAL_MEAN * self.shape / math.hypot(1, self.shape)
        std = math.sqrt(1 - mean * mean)
        return FourMoments(
            self.location + self.scale * mean,
            self.scale * std,
            _SKEWNESS_FACTOR * (mean / std) ** 3,
            2 * (math.pi - 3) * (mean / std) ** 4,
        )

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        u, v = random.standard_normal((2, size)) / math.hypot(1, self.shape)
        z: Floats = self.shape * np.abs(u) + v
        return self.location + self.scale * z

    @property
    def fitted_ends(self) -> tuple[bool, bool]:
        """At its limit it is all but a half-normal that starts at an extreme."""
        return self.shape >= _MOST_SHAPE, self.shape <= -_MOST_SHAPE

    @property
    def regular_parameters(self) -> list[int]:
        return [1] if any(self.fitted_ends) else [0, 1, 2]

    def fit_notes(self) -> list[Note]:
        return [_AT_LIMIT] if any(self.fitted_ends) else []

    def moved(self, steps: Floats) -> Self:
        shape = math.sinh(math.asinh(self.shape) + steps[2]) if steps[2] else self.shape
        return type(self)(
            self.location + steps[0] * self.scale,
            self.scale * math.exp(steps[1]),
            min(max(shape, -_MOST_SHAPE), _MOST_SHAPE),
        )

    def bootstrap_source(self, n: int) -> Self:
        """A shape at its limit says only that no value fell on the short side of the location.

        That side holds about 1 / (π shape), so n values cannot tell a shape of n / π from any
        larger. Simulating from the limit would make the tests of small samples far too lenient.
        """
        if abs(self.shape) < _MOST_SHAPE:
            return self
        return replace(self, shape=math.copysign(min(n / math.pi, _MOST_SHAPE), self.shape))

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """Climbs over asinh(shape) from the moments, and from a half-normal that does better."""
        found, sample = data.moments, data.sample
        skewness = min(max(found.skewness, -0.95), 0.95) if abs(found.skewness) > 0.01 else 0.01
        skewness = math.copysign(skewness, found.skewness + 1e-9)
        start = cls.matching(FourMoments(found.mean, found.population_std, skewness, 0))
        limit = math.asinh(_MOST_SHAPE)
        limits = -limit, limit
        best = maximise(
            data, _terms, (start.location, start.scale, math.asinh(start.shape)), limits
        )
        for end, shape in (sample.min, limit), (sample.max, -limit):
            scale = math.hypot(found.population_std, found.mean - end)
            if math.log(_HALF_NORMAL_MEAN) - math.log(scale) - 0.5 > best.mean_loglik:
                other = maximise(data, _terms, (end, scale, shape), limits)
                best = other if other.mean_loglik > best.mean_loglik + 1e-9 else best
        errors = *best.std_errors[:2], best.std_errors[2] * math.cosh(best.shape)
        shape = math.copysign(_MOST_SHAPE, best.shape) if best.at_limit else math.sinh(best.shape)
        return ParameterEstimate(cls(best.location, best.scale, shape), errors)

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        if not abs(target.skewness) < _MOST_SKEWNESS:
            raise UndefinedError(
                "no_match",
                "Matching a skew-normal needs three values and skewness within ±0.995.",
            )
        ratio = math.cbrt(target.skewness / _SKEWNESS_FACTOR)
        stretch = math.hypot(1, ratio)
        delta = ratio / stretch / _HALF_NORMAL_MEAN
        shape = delta / math.sqrt(1 - delta * delta)
        return cls(target.mean - target.std * ratio, target.std * stretch, shape)


def _log_density(z: Floats, shape: float) -> Floats:
    return math.log(_HALF_NORMAL_MEAN) - z * z / 2 + log_ndtr(shape * z)


def _terms(z: Floats, asinh_shape: float) -> tuple[Floats, Floats, Floats]:
    shape = math.sinh(asinh_shape)
    hazard = _HALF_NORMAL_MEAN / erfcx(z * (-shape / math.sqrt(2)))  # φ / Φ at shape · z.
    return _log_density(z, shape), shape * hazard - z, math.cosh(asinh_shape) * z * hazard


def _lower_tail(z: Floats, shape: float) -> Floats:
    """Φ(z) − 2 T(z, shape), with Owen's T, rearranged wherever those two would cancel."""
    if shape <= 1:
        tail = ndtr(z) - 2 * owens_t(z, shape)
    else:
        tail = erf(z / math.sqrt(2)) * ndtr(shape * z) + 2 * owens_t(shape * z, 1 / shape)
    if shape > 0 and (far := shape * z < -3).any():
        # The tail is 2 (T(z, ∞) − T(z, shape)), here as a Gauss–Laguerre sum.
        nodes, weights = _laguerre()
        squared = z[far] ** 2
        t_squared = shape * shape + 2 * nodes / squared[:, None]
        integral = (weights / (np.sqrt(t_squared) * (1 + t_squared))).sum(axis=1)
        tail[far] = np.exp(-squared * (1 + shape * shape) / 2) * integral / (math.pi * squared)
    return tail.clip(0, 1)


@cache
def _laguerre() -> tuple[Floats, Floats]:
    return np.polynomial.laguerre.laggauss(24)


def _lower_quantile(p: Floats, shape: float) -> Floats:
    """Newton's method on ln F, which is concave, so the steps close in from the left."""
    z = ndtri(p) / math.hypot(1, shape) if shape > 0 else ndtri(p / 2)
    moving = np.isfinite(z).nonzero()[0]
    for _ in range(200):
        log_tail = np.log(_lower_tail(z[moving], shape))
        step = (np.log(p[moving]) - log_tail) * np.exp(log_tail - _log_density(z[moving], shape))
        z[moving] += step
        moving = moving[np.abs(np.log(p[moving]) - log_tail) > 1e-9]
        if not len(moving):
            break
    return z
