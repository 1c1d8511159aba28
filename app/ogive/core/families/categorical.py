"""A distribution over listed categories. It can be described and drawn from, but not fitted."""

import math
from contextlib import suppress

import numpy as np

from ogive.core.families.base import FourMoments, ParameterError
from ogive.core.results import Floats
from ogive.core.thinning import top_positions


class Categorical:
    """Over `values`: the labels in ascending order if all are numbers, and else their positions."""

    name = "categorical"

    def __init__(self, weights: dict[str, float]) -> None:
        if min(weights.values(), default=0) < 0 or not 0 < sum(weights.values()) < math.inf:
            raise ParameterError(
                "The categorical family takes each label's probability or weight as its "
                "parameters: none below 0, and some above."
            )
        total = math.fsum(weights.values())
        numbers = _distinct_numbers(list(weights))
        self.is_numeric = numbers is not None
        labels = sorted(weights, key=float) if self.is_numeric else list(weights)
        self.parameters = {label: weights[label] / total for label in labels}
        self.values = np.arange(float(len(labels))) if numbers is None else numbers
        self._masses = np.array(list(self.parameters.values()))
        self._below = np.concatenate([[0.0], self._masses.cumsum()])
        self._below /= self._below[-1]

    def labelled(self, values: Floats) -> Floats | list[str]:
        labels = list(self.parameters)
        return values if self.is_numeric else [labels[int(each)] for each in values.tolist()]

    def likeliest(self, count: int) -> Floats:
        return self.values[top_positions(self._masses, count)]

    def curves(self, x: Floats) -> tuple[Floats, Floats]:
        places = self.values[:-1].searchsorted(x)
        mass = np.where(self.values[places] == x, self._masses[places], 0.0)
        return mass, self._below[self.values.searchsorted(x, "right")]

    def probability(self, low: float, high: float) -> float:
        return min(float(self._masses[(low <= self.values) & (self.values <= high)].sum()), 1.0)

    def quantile(self, p: Floats) -> Floats:
        wanted = np.maximum(p * (1 - 1e-14), math.ulp(0))
        return self.values[self._below[1:].searchsorted(wanted)]

    def moments(self) -> FourMoments:
        if not self.is_numeric:
            return FourMoments(math.nan, math.nan, math.nan, math.nan)
        possible = self._masses > 0
        values, masses = self.values[possible], self._masses[possible]
        mean = values @ masses
        reach = np.abs(values - mean).max()
        m2, m3, m4 = (((values - mean) / reach) ** power @ masses for power in (2, 3, 4))
        return FourMoments(mean, reach * m2**0.5 if reach else 0.0, m3 / m2**1.5, m4 / m2**2 - 3)

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return self.quantile(random.random(size))


def _distinct_numbers(labels: list[str]) -> Floats | None:
    with suppress(ValueError):
        numbers = np.unique([float(label) for label in labels])
        if len(numbers) == len(labels) and np.isfinite(numbers).all():
            return numbers
    return None
