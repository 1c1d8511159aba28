"""The normal family, and the lognormal, whose logarithm is normal."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import ndtr, ndtri

from ogive.core.families.base import Family, FourMoments, ParameterEstimate
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.moments import Moments
from ogive.core.results import Floats
from ogive.core.uncertainty.standard_error import WeightedVariance

LOG_ROOT_TAU = math.log(math.tau) / 2


@dataclass(frozen=True)
class Normal(Family):
    name = "normal"
    positive = ("sigma",)

    mu: float
    sigma: float

    def _score(self, x: Floats) -> Floats:
        return (x - self.mu) / self.sigma

    def log_density(self, x: Floats) -> Floats:
        return self._log_density_at(self._score(x))

    def _log_density_at(self, z: Floats) -> Floats:
        return -0.5 * z * z + self._log_height

    @property
    def _log_height(self) -> float:
        """The log density at the median."""
        return -math.log(self.sigma) - LOG_ROOT_TAU

    def curves(self, x: Floats) -> tuple[Floats, Floats]:
        z = self.scores(x)
        return np.exp(self._log_density_at(z)), ndtr(z)

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        z = self._score(x)
        return ndtr(z), ndtr(-z)

    def cdf(self, x: Floats) -> Floats:
        return ndtr(self.scores(x))

    def scores(self, x: Floats) -> Floats:
        return self._score(self._nearest_inside(x))

    def quantile(self, p: Floats) -> Floats:
        return self.at_scores(ndtri(p))

    def at_scores(self, z: Floats) -> Floats:
        return self.mu + self.sigma * z

    def moments(self) -> FourMoments:
        return FourMoments(self.mu, self.sigma, 0.0, 0.0)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.normal(self.mu, self.sigma, size)

    def moved(self, steps: Floats) -> Self:
        return type(self)(self.mu + steps[0] * self.sigma, self.sigma * math.exp(steps[1]))

    @classmethod
    def _normal_moments(cls, data: Quadrature) -> Moments:
        return data.moments

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        found, n = cls._normal_moments(data), data.sample.effective_n
        model = cls(found.mean, found.population_std)
        errors = model.sigma / math.sqrt(n), model.sigma / math.sqrt(2 * n)
        # The scores have mean 0 and variance 1, unless float64 cannot resolve them.
        is_sharp = model.sigma > 1e9 * math.ulp(model.mu)
        return ParameterEstimate(model, errors, model._log_height - 0.5 if is_sharp else None)

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        """For the lognormal, the moments are those of ln x."""
        return cls(target.mean, target.std)

    @classmethod
    def method_of_moments(
        cls, data: Quadrature, variance: WeightedVariance = "design"
    ) -> ParameterEstimate:
        found, n = cls._normal_moments(data), data.sample.effective_n
        model = cls.matching(FourMoments(found.mean, found.std, 0.0, 0.0))
        return ParameterEstimate(
            model, (found.std / math.sqrt(n), found.std / math.sqrt(2 * (n - 1)))
        )


@dataclass(frozen=True)
class Lognormal(Normal):
    name = "lognormal"
    domain = "positive"

    def _score(self, x: Floats) -> Floats:
        return super()._score(np.log(x))

    def _log_density_at(self, z: Floats) -> Floats:
        # The Jacobian is −ln x = −mu − sigma z, so written that x = 0 has the density 0.
        return z * (-0.5 * z - self.sigma) + self._log_height

    @property
    def _log_height(self) -> float:
        return super()._log_height - self.mu

    def at_scores(self, z: Floats) -> Floats:
        return np.exp(super().at_scores(z))

    def moments(self) -> FourMoments:
        variance = self.sigma * self.sigma
        mean, v = np.exp(self.mu + variance / 2), np.expm1(variance)
        return FourMoments(mean, mean * v**0.5, (v + 3) * v**0.5, v * (16 + v * (15 + v * (6 + v))))

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.lognormal(self.mu, self.sigma, size)

    @classmethod
    def _normal_moments(cls, data: Quadrature) -> Moments:
        return data.moments_of(np.log(data.x))
