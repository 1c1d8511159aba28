"""What the families on the whole numbers share."""

from dataclasses import dataclass

import numpy as np

from ogive.core.families.base import Family
from ogive.core.results import Floats

LARGEST_COUNT = 1e15


@dataclass(frozen=True)
class Discrete(Family):
    domain = "count"
    discrete = True

    def __post_init__(self) -> None:
        super().__post_init__()
        mean, std, _, _ = self.moments()
        self.require(max(mean, std) <= LARGEST_COUNT, "a mean and a spread of at most 10^15")

    def _nearest_inside(self, x: Floats) -> Floats:
        return np.floor(super()._nearest_inside(x))

    def split(self, x: Floats) -> tuple[Floats, Floats]:
        below, above = super().split(x)
        before = x < self.support[0]
        return np.where(before, 0.0, below), np.where(before, 1.0, above)

    def quantile(self, p: Floats) -> Floats:
        """The least k whose CDF reaches p, by bisection between Cantelli's bounds."""
        mean, std, _, _ = self.moments()
        start, stop = self.support
        reach = np.sqrt(p / (1 - p))
        low = np.fmax(np.floor(mean - std / reach) - 1, start - 1)
        high = np.fmin(np.ceil(mean + std * reach), min(stop, 2.0**53))
        wanted = p * (1 - 1e-14)  # Rounding must not carry an exact CDF value to the next step.
        while len(open_ := (high - low > 1).nonzero()[0]):
            middle = low[open_] + np.floor((high[open_] - low[open_]) / 2)
            distinct, places = np.unique(middle, return_inverse=True)
            reached = self.cdf(distinct)[places] >= wanted[open_]
            high[open_[reached]], low[open_[~reached]] = middle[reached], middle[~reached]
        return np.where((p == 1) | (high == 2.0**53), stop, high)
