"""The share of values ≤ x, with a confidence band.

The simultaneous band is p ± √(ln(2 / α) / 2n): Dvoretzky, Kiefer and Wolfowitz (1956), with
Massart's (1990) constant. Under sampling weights, n is that of a simple sample whose shares have
the same greatest variance, 1 / 4n. The pointwise band is each share's own interval.
"""

import math
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.histograms.bins import ViewRange
from ogive.core.results import BandKind, Floats, Points, Result
from ogive.core.sample import Sample
from ogive.core.uncertainty.proportion import cumulative_limits, proportion_limits, shares_and_sizes
from ogive.core.uncertainty.standard_error import WeightedVariance

_SOME_SHARES = np.arange(1, 32) / 32


class BandOptions(NamedTuple):
    kind: BandKind
    level: float
    variance: WeightedVariance


@dataclass
class Steps(Points):
    x: Floats
    p: Floats
    lower: Floats
    upper: Floats


@dataclass
class Cumulative(Result):
    max_error: float
    """The widest gap between steps through these points and the true ones."""
    band: BandKind
    method: Literal["dkw", "wilson"]
    points: Steps


def ecdf(sample: Sample, band: BandOptions, view: ViewRange | None, budget: int) -> Cumulative:
    x = _step_positions(sample, budget) if view is None else _steps_in_view(sample, view, budget)
    curve = ecdf_at(sample, x, band)
    just_before = sample.mass_before(sample.x.searchsorted(x[1:], "left")) / sample.n
    curve.max_error = float((just_before - curve.points.p[:-1]).max(initial=0))
    return curve


def ecdf_at(sample: Sample, x: Floats, band: BandOptions) -> Cumulative:
    is_design_based = sample.sampled and band.variance == "design"
    p = sample.mass_before(sample.x.searchsorted(x, "right")) / sample.n
    if band.kind == "simultaneous":
        size = _design_size(sample) if is_design_based else sample.effective_n
        margin = math.sqrt(math.log(2 / (1 - band.level)) / (2 * size))
        steps = Steps(x, p, np.maximum(p - margin, 0), np.minimum(p + margin, 1))
        return Cumulative(0.0, band.kind, "dkw", steps)
    if is_design_based:
        steps = Steps(x, *cumulative_limits(sample, x, band.level))
    else:
        steps = Steps(x, p, *proportion_limits(p, sample.effective_n, band.level))
    return Cumulative(0.0, band.kind, "wilson", steps)


def _design_size(sample: Sample) -> float:
    """At most Kish's, since tied values may have no share near the one that varies most."""
    p, *sizes = shares_and_sizes(sample, sample.x[sample.position_of(_SOME_SHARES * sample.n)])
    return 1 / max(4 * float((p * (1 - p) / sizes).max()), 1 / sample.effective_n)


def _step_positions(sample: Sample, budget: int) -> Floats:
    """Every distinct value or, past the budget, those at even shares and more in the tails."""
    if sample.length > budget:
        even, powers = _shares(budget)
        # From the outermost even share to the last observation, in equal ratios.
        tail = even.item(1) * (sample.n * even.item(1)) ** powers
        ranks = np.concatenate([even, tail, 1 - tail * 1.000001]) * sample.n
        ranks.sort()
        x = sample.x[sample.position_of(ranks)]
        x[0], x[-1] = sample.min, sample.max
        steps: Floats = x[np.concatenate([[True], x[1:] != x[:-1]])]
        if _has_more_values_than(sample, budget):
            return steps
    return sample.x[sample.run_bounds[:-1]]


@lru_cache(maxsize=4)
def _shares(budget: int) -> tuple[Floats, Floats]:
    """At least half the budget is even in p, which bounds the error by 2 / budget."""
    per_tail = budget // 8
    even = np.arange(budget - 2 * per_tail) / (budget - 2 * per_tail - 1)
    return even, np.arange(1, per_tail + 1) / -max(per_tail, 1)


def _has_more_values_than(sample: Sample, count: int) -> bool:
    """A few rows usually settle this, without counting every distinct value."""
    some = sample.x[:: max(sample.length // (4 * count), 1)]
    return (
        int(np.count_nonzero(some[1:] != some[:-1])) >= count or len(sample.run_bounds) > count + 1
    )


def _steps_in_view(sample: Sample, view: ViewRange, budget: int) -> Floats:
    """Where the view cuts the data, its end is a point too, so that the curve reaches it."""
    low, high = view
    seen = sample.within(low, high)
    if not seen.n or budget < 6:
        shares = np.linspace(0, 1, budget)[1:-1]
        inner = seen.x[seen.position_of(shares * seen.n)] if seen.n else seen.values
        return np.unique(np.concatenate([inner, view]))
    ends = [low] * (sample.min < low < seen.min) + [high] * (seen.max < high < sample.max)
    return np.union1d(_step_positions(seen, budget - len(ends)), ends)
