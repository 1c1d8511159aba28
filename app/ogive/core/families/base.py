"""What every family declares. A family is a dataclass, and an instance is one distribution."""

import math
from abc import ABC, abstractmethod
from collections.abc import Sequence
from dataclasses import dataclass, fields
from functools import cache
from typing import ClassVar, Literal, NamedTuple, Self

import numpy as np
from scipy.special import ndtr, ndtri

from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, Note, OptionError
from ogive.core.uncertainty.standard_error import WeightedVariance, standard_error

ValueDomain = Literal["real", "positive", "non-negative", "unit", "count"]

_SUPPORTS: dict[ValueDomain, tuple[float, float]] = {"real": (-math.inf, math.inf), "unit": (0, 1)}


class FourMoments(NamedTuple):
    """NaN marks a moment that does not exist. The kurtosis is the excess."""

    mean: float
    std: float
    skewness: float
    kurtosis: float


class ParameterEstimate(NamedTuple):
    model: "Family"
    std_errors: Sequence[float]
    """In the order of the parameters."""
    mean_log_density: float | None = None
    """Over the data, where it has a closed form."""


class ParameterError(OptionError):
    """No member of the family has these parameters."""


@dataclass(frozen=True)
class Family(ABC):
    name: ClassVar[str]
    domain: ClassVar[ValueDomain] = "real"
    """The values to which the family can be fitted."""
    positive: ClassVar[tuple[str, ...]] = ()
    """The parameters that must be above 0."""
    discrete: ClassVar[bool] = False

    def __post_init__(self) -> None:
        for name, value in zip(self.parameter_names(), vars(self).values(), strict=True):
            if not 0 < value < math.inf:
                self.require(math.isfinite(value), f"a finite {name}")
                self.require(name not in self.positive, f"{name} above 0")

    def require(self, holds: bool, what: str) -> None:
        if not holds:
            raise ParameterError(f"The {self.name} family needs {what}.")

    @classmethod
    @cache
    def parameter_names(cls) -> tuple[str, ...]:
        return tuple(each.name.removesuffix("_") for each in fields(cls))

    @classmethod
    def given(cls, parameters: dict[str, float]) -> Self:
        names = cls.parameter_names()
        if parameters.keys() != set(names):
            raise ParameterError(f"The {cls.name} family takes the parameters {', '.join(names)}.")
        return cls(*(parameters[name] for name in names))

    @property
    def parameters(self) -> dict[str, float]:
        return dict(zip(self.parameter_names(), map(float, vars(self).values()), strict=True))

    @property
    def support(self) -> tuple[float, float]:
        return _SUPPORTS.get(self.domain, (0, math.inf))

    @abstractmethod
    def log_density(self, x: Floats) -> Floats:
        """The logarithm of the density or mass, for x in the support."""

    @abstractmethod
    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        """P(X ≤ x) and P(X > x), each accurate where it is small, for x in the support."""

    @abstractmethod
    def quantile(self, p: Floats) -> Floats: ...

    @abstractmethod
    def moments(self) -> FourMoments: ...

    @abstractmethod
    def draw(self, random: np.random.Generator, size: int) -> Floats: ...

    @classmethod
    @abstractmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """For data in the family's domain. Raises UndefinedError where there is no maximum."""

    @classmethod
    @abstractmethod
    def matching(cls, target: FourMoments) -> Self:
        """The member whose first moments, one for each parameter, are these."""

    @classmethod
    def method_of_moments(
        cls, data: Quadrature, variance: WeightedVariance = "design"
    ) -> ParameterEstimate:
        """Standard errors are by the delta method, from the moments' influence functions."""
        is_design_based = data.sample.sampled and variance == "design"
        if is_design_based:  # It squares each row's own weight, which the nodes do not keep.
            data = Quadrature(data.sample, data.sample.x, data.sample.w)
        found = data.moments
        target = FourMoments(found.mean, found.std, found.skewness, found.kurtosis)
        model = cls.matching(target)
        z = (data.x - found.mean) / found.population_std
        third, fourth = data.mean(z**3), data.mean(z**4)
        influences = [
            z,
            (z * z - 1) / 2,
            z**3 - third - 3 * z - 1.5 * third * (z * z - 1),
            z**4 - fourth - 4 * third * z - 2 * fourth * (z * z - 1),
        ]
        values = np.array(list(model.parameters.values()))
        effects = np.zeros((len(values), len(z)))
        for name, influence, unit in zip(
            FourMoments._fields, influences, [found.std, found.std, 1, 1], strict=True
        ):
            moment = getattr(target, name)
            if math.isfinite(moment):
                effects += np.outer(cls._sensitivity(target, name, unit), influence)
        if is_design_based:
            effects *= found.population_std / found.std  # `standard_error` has its own n − 1.
            return ParameterEstimate(
                model, [standard_error(each, data.sample, data.w) for each in effects]
            )
        sizes = np.abs(effects).max(axis=1) + math.ulp(0)  # Squares must not overflow.
        errors = [
            size * math.sqrt(data.mean((effect / size) ** 2) / data.sample.effective_n)
            for effect, size in zip(effects, sizes.tolist(), strict=True)
        ]
        return ParameterEstimate(model, errors)

    @classmethod
    def _sensitivity(cls, target: FourMoments, name: str, unit: float) -> Floats:
        """How far the parameters move for each `unit` of one moment, by a central difference."""
        moment = getattr(target, name)
        step = max(1e-6 * min(unit, abs(moment) or unit), 1e-9 * unit, 4 * math.ulp(moment))
        up, down = moment + step, moment - step
        above, below = (
            list(cls.matching(target._replace(**{name: value})).parameters.values())
            for value in (up, down)
        )
        change: Floats = np.subtract(above, below) * (unit / (up - down))
        return change

    @property
    def fitted_ends(self) -> tuple[bool, bool]:
        """Whether maximum likelihood put the lower end, and the upper, at the sample's extreme."""
        return False, False

    @property
    def regular_parameters(self) -> list[int]:
        """The positions of those whose estimates are nearly normal: not ends, nor at a limit."""
        return list(range(len(self.parameter_names())))

    def fit_notes(self) -> list[Note]:
        """What to know about this member, if maximum likelihood chose it."""
        return []

    def moved(self, steps: Floats) -> Self:
        """A member nearby, for derivatives and searches. There is a step for each parameter, and
        each is in units that reshape the distribution about as much as a shift by its spread."""
        mean, std, *higher = self.moments()
        return self.matching(FourMoments(mean + steps[0] * std, std * math.exp(steps[-1]), *higher))

    def bootstrap_source(self, n: int) -> Self:
        """The member to simulate from, where this one was fitted to n values."""
        return self

    def scores(self, x: Floats) -> Floats:
        """Where the standard normal has the same CDF."""
        return ndtri(self.cdf(x))

    def at_scores(self, z: Floats) -> Floats:
        return self.quantile(ndtr(z))

    def curves(self, x: Floats) -> tuple[Floats, Floats]:
        """The density or mass, and the CDF, for any x."""
        inside = self._nearest_inside(x)
        return np.where(inside == x, np.exp(self.log_density(inside)), 0.0), self.cdf(x)

    def cdf(self, x: Floats) -> Floats:
        return self.split(x)[0]

    def split(self, x: Floats) -> tuple[Floats, Floats]:
        """P(X ≤ x) and P(X > x), for any x."""
        return self.tails(self._nearest_inside(x))

    def probability(self, low: float, high: float) -> float:
        """P(low ≤ X ≤ high), from whichever tail keeps its digits."""
        ends = np.array([np.ceil(low) - 1 if self.discrete else low, high])
        finite = np.isfinite(ends)
        below, above = np.array([0.0, 1.0]), np.array([1.0, 0.0])
        below[finite], above[finite] = self.split(ends[finite])
        return max(float(below[1] - below[0] if below[0] < 0.5 else above[0] - above[1]), 0.0)

    def _nearest_inside(self, x: Floats) -> Floats:
        low, high = self.support
        if low > -math.inf:
            x = np.maximum(x, low)
        return x if high == math.inf else np.minimum(x, high)
