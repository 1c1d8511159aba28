"""Empirical risk: the mean loss of predicting by a constant or by a line.

The mean and the least-squares line minimise squared loss. The median and the line of least
absolute deviations minimise absolute loss.
"""

import math
from dataclasses import dataclass
from typing import Literal

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.models.coefficients import estimates
from ogive.core.models.design import Design
from ogive.core.models.least_squares import least_squares
from ogive.core.models.robust import refit
from ogive.core.models.specification import Model
from ogive.core.observations import Frame
from ogive.core.results import Floats, Note, Points, Result, UndefinedError
from ogive.core.sample import Sample

RiskLoss = Literal["squared", "absolute"]

DEFAULT_SLOPES = 41


@dataclass
class Candidates(Points):
    intercept: Floats
    """The constant, or the line's intercept."""
    slope: Floats
    """0 for a constant."""
    risk: Floats
    """The mean loss."""


@dataclass
class RiskProfile(Result):
    form: Literal["constant", "line"]
    loss: RiskLoss
    intercept: float
    """The best of all constants (the mean or the median), or the best line's intercept."""
    slope: float
    """The best line's slope; 0 for a constant."""
    min_risk: float
    """The risk of that best constant or line."""
    points: Candidates


def risk_of_constants(
    sample: Sample, loss: RiskLoss, at: Floats | None, budget: int
) -> RiskProfile:
    """By default the candidates are the best one and an even grid over the data."""
    best = sample.moments.mean if loss == "squared" else _halfway_value(sample)
    if at is None:
        shares = np.arange(budget - 1) / max(budget - 2, 1)
        grid = (sample.min * (1 - shares) + sample.max * shares).clip(sample.min, sample.max)
        at = np.concatenate([grid, [best]])
        at.sort()
        at = at[np.concatenate([[True], at[1:] != at[:-1]])]
    risks = _mean_loss(sample, loss, np.concatenate([at, [best]]))
    points = Candidates(at, np.zeros(len(at)), risks[:-1])
    return RiskProfile("constant", loss, best, 0.0, float(risks[-1]), points, notes=_notes(points))


def _halfway_value(sample: Sample) -> float:
    """The median. Under sampling weights the usual one is smoothed, and no minimiser."""
    if not sample.sampled:
        return sample.quartiles[1]
    low, high = sample.x[sample.position_of(np.array([0.5 - 1e-12, 0.5]) * sample.n)].tolist()
    return float(low / 2 + high / 2)


def risk_of_lines(
    frame: Frame, loss: RiskLoss, intercepts: Floats | None, slopes: Floats | None, budget: int
) -> RiskProfile:
    """Every slope with every intercept. One that is not given is held at its best value."""
    x, y = frame["x"].values, frame["y"].values
    notes: list[Note] = []
    intercept, slope = _best_line(frame, loss, notes)

    def risks(slope: float, intercepts: Floats) -> Floats:
        check_deadline()
        return _mean_loss(Sample.like(frame, y - slope * x), loss, intercepts)

    if slopes is None:
        slopes = np.array([slope])
        if intercepts is None:
            # Far enough either way to move the fit by about the spread of y.
            reach = float(np.ptp(y) or 1.0) / float(np.abs(x).max())
            count = min(DEFAULT_SLOPES, budget)
            slopes = slope + reach * (np.arange(count) - count // 2) / (count // 2)
    if intercepts is None:
        intercepts = np.array([intercept])
    points = Candidates(
        np.tile(intercepts, len(slopes)),
        slopes.repeat(len(intercepts)),
        np.concatenate([risks(each, intercepts) for each in slopes.tolist()]),
    )
    least = float(risks(slope, np.array([intercept]))[0])
    return RiskProfile("line", loss, intercept, slope, least, points, notes=notes + _notes(points))


def _best_line(frame: Frame, loss: RiskLoss, notes: list[Note]) -> list[float]:
    design = Design(frame, Model())
    solution = least_squares(design)
    if solution.aliased:
        raise UndefinedError("constant", "A best line needs at least two different values of x.")
    if loss == "absolute" and not solution.exact:
        solution = refit(design, solution, Model(loss="absolute"), notes)[0]
    line: list[float] = np.ldexp(estimates(design, solution), design.exponents()).tolist()
    return line


def _mean_loss(sample: Sample, loss: RiskLoss, constants: Floats) -> Floats:
    if not math.isfinite(sample.min) or not math.isfinite(sample.max):
        return np.full(len(constants), np.nan)
    if loss == "squared":
        std, distances = sample.moments.population_std, constants - sample.moments.mean
        squares = std * std + distances * distances
        squares[(squares == 0) & ((distances != 0) | (std > 0))] = np.nan  # Underflow is not 0.
        return squares
    # Σ w |x − c| is the sum over the values above c, less that over the values below it.
    centre = sample.quartiles[1]
    pulls = (sample.x - centre) * ((1 if sample.w is None else sample.w) / sample.n)
    running = np.append(0, pulls.cumsum())
    below = sample.x.searchsorted(constants)
    balance = 2 * sample.mass_before(below) / sample.n - 1
    risks: Floats = running[-1] - 2 * running[below] + balance * (constants - centre)
    return risks


def _notes(points: Candidates) -> list[Note]:
    if all(np.isfinite(column).all() for column in vars(points).values()):
        return []
    return [Note("out_of_range", "Some values are beyond what float64 can hold.", "points")]
