"""The residual points: a fair sample of the rows, and those that a reader must not miss."""

import numpy as np
from scipy.special import ndtri

from ogive.core.models.design import Design
from ogive.core.models.least_squares import Solution
from ogive.core.models.predictions import horizontal, in_units_of_y
from ogive.core.models.results import ResidualPoints
from ogive.core.models.scan import FULL_LEVERAGE, Scan, leverages
from ogive.core.results import Floats, Ints
from ogive.core.sample import Sample
from ogive.core.spread_rows import distinct_rows, largest, spread_rows

_EXTREME_SHARE = 40
"""One part in so many of the budget goes to each tail, and to the influential rows."""


def residual_points(
    design: Design, solution: Solution, sums: Scan, ranked: Sample, std: float, budget: int
) -> ResidualPoints:
    """`std` is the residual standard deviation in working units."""
    frame = design.frame
    rows = (
        np.arange(frame.length) if frame.length <= budget else _thin(design, sums, ranked, budget)
    )
    columns = [variable.values[rows] for variable in design.variables]
    block = design.encode(columns[:-1])
    residual = sums.residuals[rows]
    leverage = leverages(design, solution.whitener.T @ block, rows)
    standardized = residual / (std * np.sqrt(1 - leverage))
    cooks_distance = sums.influence[rows] / (solution.rank * std * std)
    if sums.full_leverage:
        full = leverage > FULL_LEVERAGE
        leverage[full], standardized[full], cooks_distance[full] = 1, np.nan, np.nan
    return ResidualPoints(
        row=frame.row_numbers(rows),
        x=horizontal(design, columns[0]),
        observed=columns[-1],
        fitted=in_units_of_y(design, solution.coefficients @ block),
        residual=np.ldexp(residual, design.response.exponent),
        standardized=standardized,
        theoretical=_normal_scores(ranked, residual),
        leverage=leverage,
        cooks_distance=cooks_distance,
    )


def _thin(design: Design, sums: Scan, ranked: Sample, budget: int) -> Ints:
    count, residuals = max(budget // _EXTREME_SHARE, 1), sums.residuals
    tails = [
        (residuals >= ranked.x[-count]).nonzero()[0],
        (residuals <= ranked.x[count - 1]).nonzero()[0],
    ]
    # Ties at the threshold can make a tail longer than its share.
    high, low = (
        rows if len(rows) == count else rows[largest(sign * residuals[rows], count)]
        for rows, sign in zip(tails, (1, -1), strict=True)
    )
    influential = largest(sums.influence, count)
    if budget < 4:
        worst, other = (high, low) if ranked.max >= -ranked.min else (low, high)
        return distinct_rows(*(worst, influential, other)[:budget])
    return distinct_rows(high, low, influential, spread_rows(design.frame, budget - 3 * count))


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
