"""The table of coefficients in the caller's terms and units, and a test of each whole term."""

import math
from collections.abc import Mapping
from fractions import Fraction

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.codings import Numeric
from ogive.core.models.covariance import Covariance
from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.results import CentredCoefficient, Coefficient, TermTest
from ogive.core.models.specification import Model
from ogive.core.results import Estimate, Floats

_VISIBLE_ROUNDING = 1e-8
"""An error in a fitted value, in working units, that calls for the centred form."""


def coefficient_table(
    design: Design, solution: Solution, covariance: Covariance | None, model: Model
) -> list[Coefficient]:
    """Without a covariance, errors are NaN."""
    values = estimates(design, solution)
    errors = below = above = p_values = df = np.full(design.width, np.nan)
    if covariance is not None:
        directions = _recentred(design, solution, solution.whitener).T
        errors, below, above, p_values, df = covariance.intervals(values, directions, model.level)
    t = np.where(errors > 0, values / errors, np.nan)
    columns = *_in_units(design, np.array([values, errors, below, above])), t, p_values, df
    table = []
    for term, row in zip(design.column_names(), np.transpose(columns).tolist(), strict=True):
        value, error, down, up, score, p_value, freedom = row
        lower, upper = value - down, value + up
        ratio = None
        if model.family != "gaussian":
            ratio = Estimate(*np.exp([value, lower, upper]).tolist())
        freedom = freedom if math.isfinite(freedom + error) else None
        table.append(Coefficient(term, value, error, score, p_value, lower, upper, freedom, ratio))
    return table


def estimates(
    design: Design, solution: Solution, centres: Mapping[int, float] | None = None
) -> Floats:
    """For the caller's terms, but still to be scaled by the design's exponents."""
    if solution.correction is None:
        working = solution.coefficients.copy()
        working[0] += design.response.offset
        return _recentred(design, solution, working, centres)
    # Rational arithmetic keeps the refined digits through the cancellations of recentring.
    parts = zip(solution.coefficients.tolist(), solution.correction.tolist(), strict=True)
    exact = np.array([Fraction(value) + Fraction(rest) for value, rest in parts])
    exact[0] += Fraction(design.response.offset)
    return _recentred(design, solution, exact, centres)


def _recentred(
    design: Design, solution: Solution, working: Floats, centres: Mapping[int, float] | None = None
) -> Floats:
    moved = design.recentre(working, centres).astype(np.float64)
    if aliased := solution.aliased:
        # Recentring a power brings in the lower ones. If those are aliased, others stand in.
        null_space = design.recentre(solution.null_space, centres)
        moved -= np.linalg.solve(null_space[aliased].T, null_space.T).T @ moved[aliased]
        moved[aliased] = np.nan
    return moved


def _in_units(design: Design, scaled: Floats) -> Floats:
    in_units: Floats = np.ldexp(scaled, design.exponents())
    in_units[np.isinf(in_units) | ((in_units == 0) & (scaled != 0))] = np.nan
    return in_units


def centred_form(design: Design, solution: Solution) -> list[CentredCoefficient]:
    """Empty unless the plain terms are so large, and so nearly cancel, that rounding shows."""
    numeric = {k: each for k, each in enumerate(design.codings) if isinstance(each, Numeric)}
    if not design.intercept or all(abs(each.offset) < 1 for each in numeric.values()):
        return []
    # Recentring the other way adds up the sizes of the terms that would cancel.
    mirrored = {
        k: each.centre + math.ldexp(2 * abs(each.offset), each.exponent)
        for k, each in numeric.items()
    }
    sizes = design.recentre(np.abs(solution.coefficients), mirrored)
    if not sizes.max() * 2.0**-52 > _VISIBLE_ROUNDING:
        return []
    centres = {k: _round_mean(design, k, each) for k, each in numeric.items()}
    names = {k: f"({design.predictors[k].name}{-at:+.17g})" for k, at in centres.items()}
    values = _in_units(design, estimates(design, solution, centres)).tolist()
    return list(map(CentredCoefficient, design.column_names(names), values))


def _round_mean(design: Design, index: int, coding: Numeric) -> float:
    """To about a hundredth of the predictor's range."""
    working = design.predictors[index].values * 2.0**-coding.exponent - coding.offset
    shift = math.ldexp(np.average(working, weights=design.frame.weights), coding.exponent)
    digits = 2 - math.floor(math.log10(coding.high / 2 - coding.low / 2 or 1))
    return round(coding.centre + shift, digits)


def term_tests(
    design: Design, solution: Solution, covariance: Covariance, table: list[Coefficient]
) -> list[TermTest]:
    """Type II tests, which depend on neither the reference levels nor the centres (Fox 2016)."""
    tests, is_kept = [], np.abs(solution.whitener).max(axis=1) > 0
    for term in design.terms:
        check_deadline()
        wider = [each for each in design.terms if set(each.members) > set(term.members)]
        own = table[term.columns]
        if len(own) == 1 and own[0].df and not (wider or solution.aliased):  # It is that t test.
            tests.append(TermTest(term.name, "wald_f", own[0].t * own[0].t, own[0].p_value, 1))
            continue
        rows = [solution.whitener[each.columns][is_kept[each.columns]] for each in (*wider, term)]
        count = len(rows[-1])
        directions = np.concatenate(rows).T
        if directions.shape[1] > 1:
            directions = np.linalg.qr(directions)[0][:, directions.shape[1] - count :]
        test = covariance.test(solution.effects, directions)
        tests.append(TermTest(term.name, test.method, test.statistic, test.p_value, count))
    return tests


def is_complete(row: Coefficient) -> bool:
    ratio = () if row.ratio is None else vars(row.ratio).values()
    return all(map(math.isfinite, (row.t, row.p_value, row.lower, row.upper, *ratio)))
