"""Student's t family, with a location and a scale."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.special import digamma, poch, stdtr, stdtrit

from ogive.core.families.base import Family, FourMoments, ParameterEstimate
from ogive.core.families.solving import maximise
from ogive.core.fitting.quadrature import Quadrature
from ogive.core.results import Floats, Note, UndefinedError

_INVERSE_DF_LIMITS = 1e-6, 10.0
_AT_LIMIT = Note(
    "at_limit",
    "df stopped at an end of its range, 0.1 to a million. At the upper end the tails are no "
    "heavier than the normal's, which fits as well.",
    "parameters",
)


@dataclass(frozen=True)
class StudentT(Family):
    name = "t"
    positive = ("scale", "df")

    location: float
    scale: float
    df: float

    def log_density(self, x: Floats) -> Floats:
        z = (x - self.location) / self.scale
        constant = _log_peak(self.df) - math.log(self.scale)
        return constant - (self.df + 1) / 2 * np.log1p(z * z / self.df)

    def tails(self, x: Floats) -> tuple[Floats, Floats]:
        z = (x - self.location) / self.scale
        smaller = stdtr(self.df, -np.abs(z))
        return np.where(z < 0, smaller, 1 - smaller), np.where(z < 0, 1 - smaller, smaller)

    def quantile(self, p: Floats) -> Floats:
        size = np.abs(stdtrit(self.df, p))
        size[size > 1e150] = np.inf  # Near where t² overflows, stdtrit stops rising.
        return self.location + self.scale * np.copysign(size, p - 0.5)

    def moments(self) -> FourMoments:
        df = self.df
        return FourMoments(
            self.location if df > 1 else math.nan,
            self.scale * math.sqrt(df / (df - 2)) if df > 2 else math.nan,
            0.0 if df > 3 else math.nan,
            6 / (df - 4) if df > 4 else math.nan,
        )

    def draw(self, random: np.random.Generator, size: int) -> Floats:
        return self.location + self.scale * random.standard_t(self.df, size)

    @property
    def regular_parameters(self) -> list[int]:
        least, most = _INVERSE_DF_LIMITS
        return [0, 1, 2] if 1 / most < self.df < 1 / least else [0, 1]

    def fit_notes(self) -> list[Note]:
        return [] if 2 in self.regular_parameters else [_AT_LIMIT]

    def moved(self, steps: Floats) -> Self:
        least, most = _INVERSE_DF_LIMITS
        df = 1 / min(max(1 / self.df + steps[2], least), most)
        return type(self)(
            self.location + steps[0] * self.scale, self.scale * math.exp(steps[1]), df
        )

    @classmethod
    def maximum_likelihood(cls, data: Quadrature) -> ParameterEstimate:
        """The search is over 1 / df, in which the normal limit is an ordinary point."""
        q1, median, q3 = data.sample.quartiles
        start = median, (q3 - q1) / 1.5 or data.moments.population_std, 0.2
        best = maximise(data, _terms, start, _INVERSE_DF_LIMITS)
        df = 1 / best.shape
        errors = *best.std_errors[:2], best.std_errors[2] * df * df
        return ParameterEstimate(cls(best.location, best.scale, df), errors)

    @classmethod
    def matching(cls, target: FourMoments) -> Self:
        if not target.kurtosis > 0:
            message = "Matching a t needs four values and excess kurtosis above 0."
            raise UndefinedError("no_match", message)
        df = 4 + 6 / target.kurtosis
        return cls(target.mean, target.std * math.sqrt(1 - 2 / df), df)


def _log_peak(df: float) -> float:
    return float(np.log(poch(df / 2, 0.5))) - (math.log(math.pi) + math.log(df)) / 2


def _terms(z: Floats, inverse_df: float) -> tuple[Floats, Floats, Floats]:
    df = 1 / inverse_df
    q = z * z * inverse_df
    log_kernel, weight = np.log1p(q), (1 + inverse_df) / (1 + q)
    if df < 200:
        peak_by_df = float(digamma((df + 1) / 2) - digamma(df / 2)) - inverse_df
    else:
        peak_by_df = inverse_df**2 / 2 - inverse_df**4 / 4
    by_df = (peak_by_df - log_kernel + weight * q) / 2
    return _log_peak(df) - (df + 1) / 2 * log_kernel, -weight * z, -df * df * by_df
