"""Pareto's family of the first kind: P(X > x) = (scale / x)^shape, from x = scale."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np

from ogive.core.families.base import Family, FourMoments, ParameterEstimate
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats


@dataclass(frozen=True)
class Pareto(Family):
    name = "pareto"
    domain = "positive"
    positive = ("shape", "scale")

    shape: float
    scale: float

    @property
    def support(self) -> tuple[float, float]:
        return self.scale, math.inf

    def log_density(self, x: Floats) -> Floats:
        return math.log(self.shape) - np.log(x) - self.shape * np.log(x / self.scale)

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        log_above = -self.shape * np.log(x / self.scale)
        return -np.expm1(log_above), np.exp(log_above)

    def quantile(self, p: Floats) -> Floats:
        return self.scale * np.exp(np.log1p(-p) / -self.shape)

    def moments(self) -> FourMoments:
        a = self.shape
        mean = self.scale * (a / (a - 1)) if a > 1 else math.nan
        return FourMoments(
            mean,
            mean / math.sqrt(a * (a - 2)) if a > 2 else math.nan,
            2 * (1 + a) / (a - 3) * math.sqrt(1 - 2 / a) if a > 3 else math.nan,
            6 * (a * a + a - 6 - 2 / a) / ((a - 3) * (a - 4)) if a > 4 else math.nan,
        )

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return self.quantile(random.random(size))

    @property
    def fitted_ends(self) -> tuple[bool, bool]:
        return True, False

    @property
    def regular_parameters(self) -> list[int]:
        return [0]

    def moved(self, steps: Floats) -> Self:
        scale = self.scale * math.exp(steps[1] / self.shape)
        return type(self)(self.shape * math.exp(steps[0]), scale)

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """ln(x / scale) is exponential, and its least value is so with n times the rate."""
        scale, n = data.sample.min, data.sample.effective_n
        shape = 1 / data.mean(np.log(data.x / scale))
        return ParameterEstimate(cls(shape, scale), (shape / math.sqrt(n), scale / (n * shape)))

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        shape = 1 + math.hypot(1, target.mean / target.std)
        return cls(shape, target.mean * (1 - 1 / shape))
