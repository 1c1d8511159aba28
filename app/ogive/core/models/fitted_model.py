"""What every estimator hands back, for the one table of coefficients and the one way to predict."""

import math
from collections.abc import Callable
from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np

from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.results import FitMethod, FitSummary, GroupEffects
from ogive.core.models.scan import Scan
from ogive.core.results import Floats, Note
from ogive.core.sample import Sample


class Forecast(NamedTuple):
    """The fit at some new rows."""

    block: Floats
    """Their working columns."""
    directions: Floats
    fitted: Floats
    """With `lower` and `upper`, on the response's scale in working units."""
    lower: Floats
    upper: Floats
    errors: Floats
    """On the link's scale."""


NewValues = Callable[[Forecast], tuple[Floats, Floats]]
"""The limits for one new observation at each row, in working units."""


def no_new_values(forecast: Forecast) -> tuple[Floats, Floats]:
    return forecast.fitted * np.nan, forecast.fitted * np.nan


def no_group_effects() -> GroupEffects:
    return GroupEffects([], [], np.zeros(0), np.zeros(0))


@dataclass
class FittedModel:
    design: Design
    solution: Solution
    sums: Scan
    covariance: Covariance
    summary: FitSummary
    ranked: Sample
    """The residuals of `sums`."""
    std: float
    """What to divide them by to standardise them."""
    notes: list[Note]
    new_values: NewValues = no_new_values
    to_response: Callable[[Floats], Floats] | None = None
    """Takes rows of fitted values, lower limits and upper limits from the link's scale."""
    fitted: Floats | None = None
    """Of each row, in working units, where it is more than the columns times the coefficients."""
    group_effects: GroupEffects = field(default_factory=no_group_effects)


def summary_of(method: FitMethod, design: Design, rss: float, std: float) -> FitSummary:
    """From working units to the data's. A sum that underflows is NaN, and not 0."""
    exponent = design.response.exponent
    total, mean = np.ldexp([rss, rss / design.frame.n], 2 * exponent).tolist()
    return FitSummary(
        method=method,
        residual_std=float(np.ldexp(std, exponent)),
        rss=np.nan if std and not total else total,
        mse=np.nan if std and not mean else mean,
    )


def residual_std(design: Design, rss: float, rank: int) -> float:
    n = design.frame.effective_n
    return math.sqrt(rss / design.frame.n * n / (n - rank))


def set_r_squared(summary: FitSummary, design: Design, rank: int, unexplained: float) -> None:
    """`unexplained` is the deviance as a share of that of the model with no predictors."""
    n = design.frame.effective_n
    summary.r_squared = 1 - unexplained
    summary.adjusted_r_squared = 1 - unexplained * (n - design.intercept) / (n - rank)
