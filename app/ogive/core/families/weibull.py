"""The Weibull family: P(X > x) = exp(−(x / scale)^shape)."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import gammaln, xlogy

from ogive.core.families.base import Family, FourMoments, ParameterEstimate
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats
from ogive.core.roots import positive_root

_GUMBEL_STD = math.pi / math.sqrt(6)
_GUMBEL_NODES = np.arange(-50, 4.5, 0.2)
_GUMBEL_WEIGHTS = 0.2 * np.exp(_GUMBEL_NODES - np.exp(_GUMBEL_NODES))


@dataclass(frozen=True)
class Weibull(Family):
    name = "weibull"
    domain = "positive"
    positive = ("shape", "scale")

    shape: float
    scale: float

    def log_density(self, x: Floats) -> Floats:
        y = x / self.scale
        constant = math.log(self.shape) - math.log(self.scale)
        return constant + xlogy(self.shape - 1, y) - y**self.shape

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        log_above = -((x / self.scale) ** self.shape)
        return -np.expm1(log_above), np.exp(log_above)

    def quantile(self, p: Floats) -> Floats:
        return self.scale * (-np.log1p(-p)) ** (1 / self.shape)

    def moments(self) -> FourMoments:
        logs = gammaln(1 + np.arange(1, 5) / self.shape)
        mean = self.scale * np.exp(logs[0])
        if self.shape < 10:
            _, r2, r3, r4 = np.exp(logs - logs[0] * np.arange(1, 5))
            m2, m3, m4 = r2 - 1, r3 - 3 * r2 + 2, r4 - 4 * r3 + 6 * r2 - 3
            return FourMoments(mean, mean * m2**0.5, m3 / m2**1.5, m4 / m2**2 - 3)
        # Those differences cancel at a large shape, so integrate over ln x, which is Gumbel.
        y = self.shape * np.expm1(_GUMBEL_NODES / self.shape)
        y -= y @ _GUMBEL_WEIGHTS
        m2, m3, m4 = (y**power @ _GUMBEL_WEIGHTS for power in (2, 3, 4))
        return FourMoments(mean, self.scale * m2**0.5 / self.shape, m3 / m2**1.5, m4 / m2**2 - 3)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return self.scale * random.weibull(self.shape, size)

    def moved(self, steps: Floats) -> Self:
        scale = self.scale * math.exp(steps[1] / self.shape)
        return type(self)(self.shape * math.exp(steps[0]), scale)

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """The shape k solves Σ xᵏ ln x / Σ xᵏ − 1 / k = mean(ln x) (Cohen 1965)."""
        logs = np.log(data.x / data.sample.max)  # So that no power overflows.
        centre = data.mean(logs)

        def rising(k: float) -> float:
            powers = np.exp(k * logs)
            return data.mean(powers * logs) / data.mean(powers) - 1 / k - centre

        k = positive_root(rising, _GUMBEL_STD / data.mean(np.abs(logs - centre)))
        level = math.log(data.mean(np.exp(k * logs)))
        scale = data.sample.max * math.exp(level / k)
        u = k * logs - level
        weighted = u * np.exp(u)
        first, second = data.mean(weighted), data.mean(u * weighted)
        information = data.sample.effective_n * (1 + second - first * first)
        errors = k / math.sqrt(information), scale / k * math.sqrt((1 + second) / information)
        return ParameterEstimate(cls(k, scale), errors)

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        variation = target.std / target.mean

        def rising(k: float) -> float:
            unit = cls(k, 1).moments()
            return variation - unit.std / unit.mean

        k = positive_root(rising, max(1 / variation, 0.25))
        return cls(k, float(target.mean / cls(k, 1).moments().mean))
