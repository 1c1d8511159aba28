"""The families of counts: Poisson, binomial and negative binomial."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma, zeta

from ogive.core.families.base import FourMoments, ParameterEstimate
from ogive.core.families.discrete import Discrete
from ogive.core.families.incomplete import LARGEST_BETA_SHAPE, beta_tails, gamma_tails
from ogive.core.families.saddlepoint import log_binomial, log_poisson
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, UndefinedError
from ogive.core.roots import positive_root
from ogive.core.uncertainty.standard_error import WeightedVariance

_LEAST_DISPERSION = 1e-5
"""A variance that differs from the mean by less than this share of it is taken for Poisson's."""


@dataclass(frozen=True)
class Poisson(Discrete):
    name = "poisson"
    positive = ("lambda",)

    lambda_: float

    def log_density(self, x: Floats) -> Floats:
        return log_poisson(x, self.lambda_)

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        above, below = gamma_tails(x + 1, self.lambda_)
        return below, above

    def moments(self) -> FourMoments:
        std = math.sqrt(self.lambda_)
        return FourMoments(self.lambda_, std, 1 / std, 1 / self.lambda_)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.poisson(self.lambda_, size).astype(np.float64)

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        mean = data.moments.mean
        return ParameterEstimate(cls(mean), [math.sqrt(mean / data.sample.effective_n)])

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        return cls(target.mean)


@dataclass(frozen=True)
class Binomial(Discrete):
    name = "binomial"

    n: float
    p: float

    def __post_init__(self) -> None:
        self.require(self.n >= 1 and self.n % 1 == 0, "a whole n of 1 or more")
        self.require(0 <= self.p <= 1, "p from 0 to 1")
        variance = self.n * self.p * (1 - self.p)
        self.require(variance <= LARGEST_BETA_SHAPE, "a variance of at most 10^9")
        super().__post_init__()

    @property
    def support(self) -> tuple[float, float]:
        return self.n if self.p == 1 else 0, self.n if self.p else 0

    def log_density(self, x: Floats) -> Floats:
        return log_binomial(x, self.n - x, self.p)

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        rest, is_last = self.n - x, x == self.n
        above, below = beta_tails(x + 1, rest, self.p)
        return np.where(is_last, 1.0, below), np.where(is_last, 0.0, above)

    def moments(self) -> FourMoments:
        spread = self.p * (1 - self.p)
        if not spread:
            return FourMoments(self.n * self.p, 0.0, math.nan, math.nan)
        std = math.sqrt(self.n * spread)
        kurtosis = (1 - 6 * spread) / (self.n * spread)
        return FourMoments(self.n * self.p, std, (1 - 2 * self.p) / std, kurtosis)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.binomial(int(self.n), self.p, size).astype(np.float64)

    @property
    def regular_parameters(self) -> list[int]:
        return [1] if 0 < self.p < 1 else []

    def moved(self, steps: Floats) -> Self:
        return type(self)(self.n, self.p + steps[1] * self.moments().std / self.n)

    @classmethod
    def with_trials(cls, data: Quadrature, n: float, n_error: float = 0.0) -> ParameterEstimate:
        if data.sample.max > n:
            raise UndefinedError("outside_support", "Some values exceed the number of trials.")
        p = data.moments.mean / n
        error = math.sqrt(p * (1 - p) / (n * data.sample.effective_n))
        return ParameterEstimate(cls(n, p), (n_error, math.hypot(error, p * n_error / n)))

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """The likelihood has a peak in n just when the variance is below the mean (Olkin, Petkau
        and Zidek 1981). The estimate is the better of the whole numbers on either side."""
        mean, least = data.moments.mean, data.sample.max
        guess = _trials(mean, data.moments.population_std)

        def rising(extra: float) -> float:
            n = least + extra
            return data.mean(digamma(n + 1 - data.x)) - digamma(n + 1) - math.log1p(-mean / n)

        below = least
        if rising(1e-9 * least) < 0:
            below += math.floor(positive_root(rising, max(guess - least, 1)))
        n = max(below, below + 1, key=lambda n: data.mean(cls(n, mean / n).log_density(data.x)))
        return cls._with_estimated_trials(data, n)

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        n = max(round(_trials(target.mean, target.std)), math.ceil(target.mean))
        return cls(n, target.mean / n)

    @classmethod
    def method_of_moments(
        cls, data: Quadrature, variance: WeightedVariance = "design"
    ) -> ParameterEstimate:
        matched = cls.matching(FourMoments(data.moments.mean, data.moments.std, 0, 0))
        return cls._with_estimated_trials(data, max(matched.n, data.sample.max))

    @classmethod
    def _with_estimated_trials(cls, data: Quadrature, n: float) -> ParameterEstimate:
        """The standard error of n is the large-sample one of the moments' estimate."""
        odds = n / data.moments.mean - 1
        return cls.with_trials(data, n, odds * math.sqrt(2 * n * (n - 1) / data.sample.effective_n))


def _trials(mean: float, std: float) -> float:
    p = 1 - std * std / mean
    if not p > _LEAST_DISPERSION:
        message = "The binomial's n has no estimate, as the variance is not below the mean."
        raise UndefinedError("overdispersed", message)
    return mean / p


@dataclass(frozen=True)
class NegativeBinomial(Discrete):
    """The failures before the r-th success, where r need not be whole."""

    name = "negative_binomial"
    positive = ("r",)

    r: float
    p: float

    def __post_init__(self) -> None:
        self.require(0 < self.p < 1, "p strictly between 0 and 1")
        self.require(self.r <= LARGEST_BETA_SHAPE, "r of at most 10^9")
        super().__post_init__()

    def log_density(self, x: Floats) -> Floats:
        return log_binomial(self.r, x, self.p) - np.log1p(x / self.r)

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        return beta_tails(self.r, x + 1, self.p)

    def moments(self) -> FourMoments:
        root = math.sqrt(self.r) * math.sqrt(1 - self.p)
        kurtosis = 6 / self.r + self.p / root * self.p / root
        return FourMoments(
            self.r * (1 - self.p) / self.p, root / self.p, (2 - self.p) / root, kurtosis
        )

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return random.negative_binomial(self.r, self.p, size).astype(np.float64)

    def moved(self, steps: Floats) -> Self:
        mean, std, _, _ = self.moments()
        r = self.r * math.exp(steps[0])
        return type(self)(r, r / (r + mean + steps[1] * std))

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """r solves mean ψ(x + r) − ψ(r) = ln(1 + mean / r), and is orthogonal to the mean."""
        mean, n = data.moments.mean, data.sample.effective_n
        guess = cls.matching(FourMoments(mean, data.moments.population_std, 0, 0)).r
        r = positive_root(
            lambda r: math.log1p(mean / r) - data.mean(digamma(data.x + r) - digamma(r)), guess
        )
        p = r / (r + mean)
        information = data.mean(zeta(2, r) - zeta(2, data.x + r)) - (1 - p) / r
        of_r = 1 / math.sqrt(n * information) if information > 0 else math.nan
        of_p = p * (1 - p) * math.hypot(of_r / r, 1 / math.sqrt(n * p * mean))
        return ParameterEstimate(cls(r, p), (of_r, of_p))

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        p = target.mean / target.std**2
        if not p < 1 - _LEAST_DISPERSION:
            message = "The negative binomial needs a variance above the mean. Try the Poisson."
            raise UndefinedError("underdispersed", message)
        return cls(target.mean * p / (1 - p), p)
