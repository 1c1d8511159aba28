"""The residual points: a fair sample of the rows, and those that a reader must not miss."""

import numpy as np
from scipy.special import ndtri

from ogive.core.models.fitted_model import FittedModel
from ogive.core.models.predictions import horizontal, in_units_of_y
from ogive.core.models.results import ResidualPoints
from ogive.core.models.scan import FULL_LEVERAGE, leverages
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.spread_rows import every_row, largest, thinned_rows

_EXTREME_SHARE = 40
"""One part in so many of the budget goes to each tail, and to the influential rows."""


def residual_points(fit: FittedModel, budget: int) -> ResidualPoints:
    design, solution, sums, std = fit.design, fit.solution, fit.sums, fit.std
    frame = design.frame
    if frame.length <= budget:
        rows, weight = every_row(frame)
    else:
        rows, weight = thinned_rows(frame, _extremes(fit, budget), budget, sums.residuals)
    block, working = design.block(rows), sums.residuals[rows]
    leverage = leverages(design, solution.basis(design, rows), rows)
    standardized = working / (std * np.sqrt(1 - leverage))
    cooks_distance = sums.influence[rows] / (solution.rank * std * std)
    full = leverage > FULL_LEVERAGE
    leverage[full], standardized[full], cooks_distance[full] = 1, np.nan, np.nan
    if fit.summary.method == "reml":
        standardized, leverage[:] = working / std, np.nan
    if fit.summary.method in ("reml", "quantile", "huber"):
        cooks_distance[:] = np.nan
    fitted = solution.coefficients @ block[:-1] if fit.fitted is None else fit.fitted[rows]
    residual = working if fit.to_response is None else block[-1] - fitted
    return ResidualPoints(
        row=frame.row_numbers(rows),
        x=horizontal(design, design.variables[0].values[rows]),
        observed=frame["y"].values[rows],
        fitted=in_units_of_y(design, fitted),
        residual=np.ldexp(residual, design.response.exponent),
        standardized=standardized,
        theoretical=_normal_scores(fit.ranked, working),
        leverage=leverage,
        cooks_distance=cooks_distance,
        weight=weight,
    )


def _extremes(fit: FittedModel, budget: int) -> Ints:
    """The highest and lowest residuals, and the most influential rows."""
    count, residuals, ranked = max(budget // _EXTREME_SHARE, 1), fit.sums.residuals, fit.ranked
    tails = [
        (residuals >= ranked.x[-count]).nonzero()[0],
        (residuals <= ranked.x[count - 1]).nonzero()[0],
    ]
    # Ties at the threshold can make a tail longer than its share.
    high, low = (
        rows if len(rows) == count else rows[largest(sign * residuals[rows], count)]
        for rows, sign in zip(tails, (1, -1), strict=True)
    )
    worst, other = (high, low) if ranked.max >= -ranked.min else (low, high)
    # One point at least is left to stand for the other rows.
    return np.concatenate([worst, largest(fit.sums.influence, count), other])[: budget - 1]


def _normal_scores(ranked: Sample, chosen: Floats) -> Floats:
    """Φ⁻¹((rank − ½) / n). Chosen rows that tie are spread evenly over the ranks of their tie."""
    order = chosen.argsort()
    values = chosen[order]
    first = ranked.x.searchsorted(values)
    stop = first + 1
    share: Floats | float = 0.5
    if (ranked.x.take(stop, mode="wrap") == values).any():
        order = chosen.argsort(kind="stable")
        stop = ranked.x.searchsorted(values, "right")
        start = values.searchsorted(values)
        ties = values.searchsorted(values, "right") - start
        share = (np.arange(len(values)) - start + 0.5) / ties
    before, through = ranked.mass_before(first), ranked.mass_before(stop)
    scores = np.empty(len(values))
    scores[order] = ndtri(np.minimum((before + share * (through - before)) / ranked.n, 1 - 2**-53))
    return scores
