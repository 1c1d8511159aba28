"""The families with two ends: the uniform, and the beta on 0 to 1."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import betaincinv, betaln, digamma, xlog1py, xlogy, zeta

from ogive.core.families.base import Family, FourMoments, ParameterEstimate
from ogive.core.families.incomplete import LARGEST_BETA_SHAPE, beta_tails
from ogive.core.families.saddlepoint import log_binomial
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, UndefinedError

_MOST_CONCENTRATED = 1e9
"""Past this alpha + beta, the digammas in the likelihood equations differ by rounding alone."""


@dataclass(frozen=True)
class Uniform(Family):
    name = "uniform"

    min: float
    max: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(0 < self.width < math.inf, "min below max, a finite distance apart")

    @property
    def width(self) -> float:
        return self.max - self.min

    @property
    def support(self) -> tuple[float, float]:
        return self.min, self.max

    def log_density(self, x: Floats) -> Floats:
        return np.full_like(x, -math.log(self.width))

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        return (x - self.min) / self.width, (self.max - x) / self.width

    def quantile(self, p: Floats) -> Floats:
        return np.minimum(self.min + self.width * p, self.max)

    def moments(self) -> FourMoments:
        return FourMoments(self.min + self.width / 2, self.width / math.sqrt(12), 0.0, -1.2)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return self.quantile(random.random(size))

    @property
    def fitted_ends(self) -> tuple[bool, bool]:
        return True, True

    @property
    def regular_parameters(self) -> list[int]:
        return []

    def moved(self, steps: Floats) -> Self:
        return type(self)(self.min + steps[0] * self.width, self.max + steps[1] * self.width)

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """Each end's standard error is that of an extreme, which is Beta(1, n)."""
        model, n = cls(data.sample.min, data.sample.max), data.sample.effective_n
        error = model.width / (n + 1) * math.sqrt(n / (n + 2))
        return ParameterEstimate(model, (error, error))

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        reach = math.sqrt(3) * target.std
        return cls(target.mean - reach, target.mean + reach)


@dataclass(frozen=True)
class Beta(Family):
    name = "beta"
    domain = "unit"
    positive = ("alpha", "beta")

    alpha: float
    beta: float

    def __post_init__(self) -> None:
        super().__post_init__()
        self.require(min(self.alpha, self.beta) <= LARGEST_BETA_SHAPE, "a shape of at most 10^9")

    def log_density(self, x: Floats) -> Floats:
        a, b = self.alpha, self.beta
        if min(a, b) >= 1:
            return math.log(a + b - 1) + log_binomial(a - 1, b - 1, x)
        return xlogy(a - 1, x) + xlog1py(b - 1, -x) - float(betaln(a, b))

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        return beta_tails(self.alpha, self.beta, x)

    def quantile(self, p: Floats) -> Floats:
        return betaincinv(self.alpha, self.beta, p)

    def moments(self) -> FourMoments:
        total = self.alpha + self.beta
        p, q = self.alpha / total, self.beta / total
        std = math.sqrt(p) * math.sqrt(q / (total + 1))
        kurtosis = 6 * ((p - q) ** 2 * (total + 1) / (p * q * (total + 2)) - 1) / (total + 3)
        return FourMoments(p, std, 2 * (q - p) / (std * (total + 2)), kurtosis)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.beta(self.alpha, self.beta, size)

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """Newton's method on ψ(α) − ψ(α + β) = mean(ln x), and its mirror image for β."""
        wanted = np.array([data.mean(np.log(data.x)), data.mean(np.log1p(-data.x))])
        # From the geometric means (Johnson, Kotz and Balakrishnan 1995, chapter 25).
        slack = -math.expm1(wanted.max()) - math.exp(wanted.min())
        if not slack > 0.5 / _MOST_CONCENTRATED:
            raise FloatingPointError
        theta = 0.5 + np.exp(wanted) / (2 * slack)
        for _ in range(200):
            covariance = np.linalg.inv(np.diag(zeta(2, theta)) - zeta(2, theta.sum()))
            step = covariance @ (wanted - digamma(theta) + digamma(theta.sum()))
            theta = theta + step / max(1, 2 * (-step / theta).max())  # It stays positive.
            if np.abs(step / theta).max() < 1e-10 + 1e-13 * theta.sum() / min(theta.min(), 1):
                errors = np.sqrt(covariance.diagonal() / data.sample.effective_n)
                return ParameterEstimate(cls(*theta.tolist()), errors.tolist())
        raise FloatingPointError

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        total = target.mean / target.std * ((1 - target.mean) / target.std) - 1
        if total <= 0:
            raise UndefinedError("no_match", "No beta has so large a variance.")
        return cls(target.mean * total, (1 - target.mean) * total)
