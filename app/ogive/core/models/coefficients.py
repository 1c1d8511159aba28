"""The table of coefficients, in the caller's terms and units."""

import math
from fractions import Fraction

import numpy as np
from scipy.special import stdtr

from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.results import Coefficient
from ogive.core.results import Floats


def coefficient_table(
    design: Design, solution: Solution, covariance: Covariance | None, critical: float
) -> list[Coefficient]:
    """`critical` is the t quantile of the intervals. Without a covariance, errors are NaN."""
    values, directions = estimates(design, solution), design.uncentre(solution.whitener)
    if aliased := solution.aliased:
        # Uncentring a power brings in the lower ones. If those are aliased, others stand in.
        null_space = design.uncentre(solution.null_space)
        stand_ins = np.linalg.solve(null_space[aliased].T, null_space.T).T
        values -= stand_ins @ values[aliased]
        directions -= stand_ins @ directions[aliased]
        values[aliased] = directions[aliased] = np.nan
    errors = t = p_values = np.full(design.width, np.nan)
    if covariance is not None:
        errors = covariance.std_errors(directions.T)
        t = np.where(errors > 0, values / errors, np.nan)
        p_values = 2 * stdtr(covariance.df, -np.abs(t))
    scaled = np.array([values, errors])
    in_units = np.ldexp(scaled, design.exponents())
    in_units[np.isinf(in_units) | ((in_units == 0) & (scaled != 0))] = np.nan
    rows = zip(design.terms(), *in_units.tolist(), t.tolist(), p_values.tolist(), strict=True)
    return [
        Coefficient(term, value, error, t, p, value - critical * error, value + critical * error)
        for term, value, error, t, p in rows
    ]


def estimates(design: Design, solution: Solution) -> Floats:
    """For the caller's terms, but still to be scaled by the design's exponents."""
    if solution.correction is None:
        working = solution.coefficients.copy()
        working[0] += design.response.offset
        return design.uncentre(working)
    # Rational arithmetic keeps the refined digits through the cancellations of uncentring.
    parts = zip(solution.coefficients.tolist(), solution.correction.tolist(), strict=True)
    exact = np.array([Fraction(value) + Fraction(rest) for value, rest in parts])
    exact[0] += Fraction(design.response.offset)
    return design.uncentre(exact).astype(np.float64)


def is_complete(row: Coefficient) -> bool:
    return math.isfinite(row.t + row.p_value) and math.isfinite(row.lower / 2 + row.upper / 2)
