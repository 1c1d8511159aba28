"""Fitted values with their intervals: along the one predictor, or where the caller asks."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Categorical, Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.results import FittedPoints
from ogive.core.results import Floats, Mask


def horizontal(design: Design, values: Floats) -> Floats:
    """Where the first predictor's values lie on a chart; nowhere, if there are other predictors."""
    coding = design.codings[0]
    if len(design.codings) > 1:
        return np.full(len(values), np.nan)
    if isinstance(coding, Categorical):
        places = coding.present.searchsorted(values)
        return np.where(coding.present.take(places, mode="clip") == values, places, np.nan)
    return values


def in_units_of_y(design: Design, working: Floats) -> Floats:
    return np.ldexp(working + design.response.offset, design.response.exponent)


@dataclass
class Predictor:
    design: Design
    solution: Solution
    covariance: Covariance
    critical: float
    """The t quantile of the intervals."""
    std: float
    """Of one new observation about the fit, in working units."""

    def curve(self, budget: int) -> FittedPoints:
        """An even grid over a numeric predictor, or the levels of a categorical one."""
        coding = self.design.codings[0]
        if len(self.design.codings) > 1:
            return no_points()
        if isinstance(coding, Categorical):
            return self._points([coding.present[:budget].astype(np.float64)], None)
        share = np.arange(budget) / (budget - 1) if coding.low < coding.high else np.zeros(1)
        grid = coding.low + 2 * (share * (coding.high / 2 - coding.low / 2))
        grid[-1] = coding.high
        return self._points([grid], None)

    def at(self, columns: Sequence[Floats]) -> FittedPoints:
        """Null at a level that the data lacks, and wherever an aliased term would matter."""
        unknown = np.zeros(len(columns[0]), np.bool_)
        for coding, values in zip(self.design.codings, columns, strict=True):
            if isinstance(coding, Categorical):
                unknown |= ~np.isin(values, coding.present)
        if self.solution.aliased:
            block, null_space = self.design.encode(columns), self.solution.null_space.T
            size = np.abs(null_space) @ (1 + np.abs(block))
            unknown |= (np.abs(null_space @ block) > 1e-7 * size).any(axis=0)
        return self._points(columns, unknown)

    def _points(self, columns: Sequence[Floats], unknown: Mask | None) -> FittedPoints:
        block = self.design.encode(columns)
        fitted = self.solution.coefficients @ block
        if unknown is not None:
            fitted[unknown] = np.nan
        errors = self.covariance.std_errors(self.solution.whitener.T @ block)
        narrow = self.critical * errors
        wide = self.critical * np.sqrt(errors * errors + self.std * self.std)
        curves = np.array([fitted, fitted - narrow, fitted + narrow, fitted - wide, fitted + wide])
        return FittedPoints(
            horizontal(self.design, columns[0]), *in_units_of_y(self.design, curves)
        )


def no_points() -> FittedPoints:
    return FittedPoints(*np.empty((6, 0)))
