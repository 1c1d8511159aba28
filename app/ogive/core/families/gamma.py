"""The gamma family, and the exponential, whose shape is 1."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma, gammaln, xlogy, zeta

from ogive.core.families.base import Family, FourMoments, ParameterEstimate
from ogive.core.families.incomplete import gamma_quantile, gamma_tails
from ogive.core.families.saddlepoint import divergence, log_poisson
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats
from ogive.core.roots import positive_root

_SERIES_FROM = 1000
"""From this shape, ln a − ψ(a) and a ψ'(a) − 1 cancel, and their series serve."""


@dataclass(frozen=True)
class Exponential(Family):
    name = "exponential"
    domain = "non-negative"
    positive = ("rate",)

    rate: float

    def log_density(self, x: Floats) -> Floats:
        return math.log(self.rate) - self.rate * x

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        log_above = -self.rate * x
        return -np.expm1(log_above), np.exp(log_above)

    def quantile(self, p: Floats) -> Floats:
        return np.log1p(-p) / -self.rate

    def moments(self) -> FourMoments:
        return FourMoments(1 / self.rate, 1 / self.rate, 2.0, 6.0)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.standard_exponential(size) / self.rate

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        rate = 1 / data.moments.mean
        return ParameterEstimate(cls(rate), [rate / math.sqrt(data.sample.effective_n)])

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        return cls(1 / target.mean)


@dataclass(frozen=True)
class Gamma(Family):
    name = "gamma"
    domain = "positive"
    positive = ("shape", "rate")

    shape: float
    rate: float

    def log_density(self, x: Floats) -> Floats:
        y = self.rate * x
        if self.shape >= 1:
            return math.log(self.rate) + log_poisson(self.shape - 1, y)
        return xlogy(self.shape - 1, y) - y + (math.log(self.rate) - float(gammaln(self.shape)))

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        return gamma_tails(self.shape, self.rate * x)

    def quantile(self, p: Floats) -> Floats:
        return gamma_quantile(self.shape, p) / self.rate

    def moments(self) -> FourMoments:
        root = math.sqrt(self.shape)
        return FourMoments(self.shape / self.rate, root / self.rate, 2 / root, 6 / self.shape)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.standard_gamma(self.shape, size) / self.rate

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """The shape a solves ln a − ψ(a) = ln(mean x) − mean(ln x) (Choi and Wette 1969)."""
        mean, n = data.moments.mean, data.sample.effective_n
        gap = data.mean(divergence(data.x, mean))

        def rising(a: float) -> float:
            if a < _SERIES_FROM:
                return gap - math.log(a) + float(digamma(a))
            return gap - (1 / 2 + 1 / (12 * a) - 1 / (120 * a**3)) / a

        a = positive_root(rising, 0.5 / gap)
        trigamma = float(zeta(2, a))
        excess = a * trigamma - 1 if a < _SERIES_FROM else (1 / 2 + 1 / (6 * a)) / a
        errors = math.sqrt(a / (n * excess)), a / mean * math.sqrt(trigamma / (n * excess))
        return ParameterEstimate(cls(a, a / mean), errors)

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        ratio = target.mean / target.std
        return cls(ratio * ratio, ratio / target.std)
