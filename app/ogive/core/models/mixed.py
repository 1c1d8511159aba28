"""A linear model with a random intercept, and any random slopes, for each level of one column.

The degrees of freedom of an estimate with variance v are Satterthwaite's, 2v² / Var(v), with Var(v)
from the curvature of the restricted likelihood (Giesbrecht and Burns 1985). A test of several
directions combines theirs as Fai and Cornelius do (1996).
"""

import math
from dataclasses import dataclass, replace
from itertools import combinations

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.clusters import cluster_scores, numbered_from_zero
from ogive.core.models.covariance import Covariance, Spread, wald_test
from ogive.core.models.design import Design
from ogive.core.models.fitted_model import FittedModel, Forecast, summary_of
from ogive.core.models.group_sums import RandomColumns, group_sums
from ogive.core.models.least_squares import Solution
from ogive.core.models.reml import minimise
from ogive.core.models.results import GroupEffects, RandomEffects
from ogive.core.models.scan import scan
from ogive.core.models.specification import Model
from ogive.core.results import Floats, HypothesisTest, Ints, Note, UndefinedError
from ogive.core.sample import Sample
from ogive.core.thinning import top_positions
from ogive.core.uncertainty.critical import t_criticals

_SINGULAR = 1e-4
"""A standard deviation below this share of the residuals' counts as 0, as in lme4."""
_SINGULAR_NOTE = Note(
    "singular",
    "The fit is singular: a variance between the groups is 0, or a correlation is 1 or −1. The "
    "data cannot tell so many random effects apart. The fixed effects stand.",
    "random_effects",
)
_MISFIT_NOTE = Note(
    "errors_understated",
    "The groups disagree about a coefficient more than this model allows, so its error is probably "
    "too small. A slope may vary between the groups, or the variances may be unequal.",
    "coefficients",
)


@dataclass(kw_only=True)
class MixedCovariance(Covariance):
    slopes: Floats
    """Of the covariance, in independent parameters of variance 2."""

    def _adjust(self, directions: Floats, errors: Floats, stride: int) -> Spread:
        changes = np.einsum("kij,ij->kj", self.slopes @ directions, directions) / errors**2
        return Spread(errors, np.fmax(1 / (1 / self.df + (changes * changes).sum(axis=0)), 1))

    def _joint_test(self, estimates: Floats, directions: Floats) -> HypothesisTest:
        spread = self.spread(directions)
        mean = float(np.mean(spread.df / (spread.df - 2)))
        return wald_test(estimates, spread, 2 * mean / (mean - 1) if spread.df.min() > 2 else 2)


def fit_mixed(design: Design, start: Solution, model: Model, budget: int) -> FittedModel:
    frame, rank = design.frame, start.rank
    members, codes = numbered_from_zero(frame["random"].values)
    columns = RandomColumns(design, model.random_slopes)
    if len(codes) < 2 or frame.n <= len(codes) * columns.count:
        message = "Random effects need two groups or more, and more rows than random effects."
        raise UndefinedError("too_few", message)
    sums = group_sums(design, start, columns, members)
    if start.exact or sums.spare_variation() <= 1e-20:
        raise UndefinedError("perfect_fit", "Within each group, the model fits y exactly.")
    best, hessian, slopes = minimise(sums, sums.first_guess())

    # From here on the columns are orthonormal under V⁻¹, as those of least squares are under I.
    factor, std = np.linalg.cholesky(best.precision, upper=True), math.sqrt(best.variance)
    values, axes = np.linalg.eigh(hessian)
    is_curved = values > 1e-9 * values[-1]
    slopes = np.tensordot((axes[:, is_curved] / np.sqrt(values[is_curved])).T, slopes, 1)
    covariance = MixedCovariance(
        "classical", std * np.eye(rank), sums.df, slopes=factor @ slopes @ factor.T
    )
    triangle = sums.lower_triangle(best.parameters * (np.abs(best.parameters) > _SINGULAR**1.5))
    relative = triangle @ triangle.T
    effects, along = best.pulls @ relative, start.effects + best.effects
    coefficients = start.whitener @ along
    fitted, residuals = np.empty((2, frame.length))
    for rows in design.slices():
        check_deadline()
        block = design.block(rows)
        random = np.einsum("ij,ji->j", columns.of(block), effects[members[rows]])
        fitted[rows] = coefficients @ block[:-1] + random
        residuals[rows] = block[-1] - fitted[rows]
    plain = replace(start, coefficients=coefficients, correction=None, residuals=residuals)
    scanned = replace(scan(design, plain), full_leverage=np.zeros(0, np.int64))
    whitener = start.whitener @ np.linalg.inv(factor)
    solution = replace(plain, whitener=whitener, effects=factor @ along)

    summary = summary_of("reml", design, scanned.rss, std)
    summary.aic = best.deviance + _change_of_units(design, start) + 2 * (rank + len(hessian) + 1)
    is_singular = bool(np.abs(triangle.diagonal()).min() < _SINGULAR)
    between = float(np.einsum("gij,gij->", sums.factors @ relative, sums.factors)) / frame.n
    summary.random_effects = RandomEffects(
        frame["random"].name,
        len(codes),
        *_spreads(columns, std * triangle),
        icc=between / (between + 1),
        singular=is_singular,
    )

    def new_values(forecast: Forecast) -> tuple[Floats, Floats]:
        """For a row of a new group. Its variance rests on the groups as far as it lies there."""
        shared = np.square(triangle.T @ columns.of(forecast.block)).sum(axis=0)
        share = between / (between + 1)
        df = 1 / (share**2 / (len(codes) - 1) + (1 - share) ** 2 / sums.df)
        spread = np.hypot(forecast.errors, std * np.sqrt(1 + shared))
        margins = t_criticals(df, model.level) * spread
        return forecast.fitted - margins, forecast.fitted + margins

    notes = [_SINGULAR_NOTE] * is_singular
    if _understates_errors(design, solution, members, std):
        notes.append(_MISFIT_NOTE)
    shown = _largest_groups(effects, budget // columns.count, notes)
    doubts = best.variance * (relative - relative @ best.curvatures[shown] @ relative)
    groups = _group_effects(columns, codes[shown], effects[shown], doubts)
    ranked = Sample.like(frame, residuals)
    fit = FittedModel(
        design, solution, scanned, covariance, summary, ranked, std, notes, new_values
    )
    return replace(fit, fitted=fitted, group_effects=groups)


def _understates_errors(design: Design, solution: Solution, members: Ints, std: float) -> bool:
    """Whether a coefficient's cluster-robust variance exceeds the model's by more than chance."""
    assert solution.residuals is not None
    scores = cluster_scores(design, solution, solution.residuals, members).scores
    directions = design.recentre(solution.whitener).T
    ratios = np.square(scores @ directions).sum(axis=0) / np.square(std * directions).sum(axis=0)
    return bool(np.fmax.reduce(ratios) > max(1 + 2.5 * math.sqrt(2 / len(scores)), 1.3))


def _change_of_units(design: Design, start: Solution) -> float:
    """What the deviance gains when y and the columns are in the caller's units."""
    is_kept = start.whitener.any(axis=1)
    doublings = design.frame.n * design.response.exponent - design.exponents()[is_kept].sum()
    return 2 * float(doublings * math.log(2) - np.linalg.slogdet(start.whitener[is_kept])[1])


def _spreads(columns: RandomColumns, root: Floats) -> tuple[dict[str, float], dict[str, float]]:
    """Standard deviations and correlations, from a root of the working covariance."""
    root = columns.to_callers @ root
    stds = np.hypot.reduce(root, axis=1)
    units = root / stds[:, None]
    correlations = {
        f"{columns.names[i]}:{columns.names[j]}": float(np.clip(units[i] @ units[j], -1, 1))
        for i, j in combinations(range(columns.count), 2)
    }
    return dict(zip(columns.names, np.abs(stds).tolist(), strict=True)), correlations


def _largest_groups(effects: Floats, count: int, notes: list[Note]) -> Ints:
    if len(effects) <= count:
        return np.arange(len(effects))
    message = "There are more groups than the budget of points. Those that differ most are given."
    notes.append(Note("truncated", message, "group_effects"))
    return top_positions(np.square(effects).sum(axis=1), count)


def _group_effects(
    columns: RandomColumns, codes: Ints, effects: Floats, doubts: Floats
) -> GroupEffects:
    levels, change = columns.design.frame["random"].levels or [], columns.to_callers
    sizes = np.abs(change).max(axis=1)
    unit = change / sizes[:, None]
    variances = np.einsum("ij,gjk,ik->gi", unit, doubts, unit)
    return GroupEffects(
        [levels[code] for code in codes.repeat(columns.count).tolist()],
        columns.names * len(codes),
        (effects @ change.T).ravel(),
        (np.sqrt(np.maximum(variances, 0)) * sizes).ravel(),
    )
