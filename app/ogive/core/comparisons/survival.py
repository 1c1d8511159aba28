"""The share that lasts beyond each time, when some rows were followed only so far.

S(t) = Π (1 − d / r) over the times up to t, with d events among r at risk (Kaplan and Meier 1958).
A row that is censored at a time is still at risk at that time. The variance of ln S is the sum of
the rows' squared influences: Greenwood's Σ d / (r (r − d)), or under weights its design-based form.

The band is pointwise, on the scale ln(−ln S). Greenwood's variance ignores rows censored since the
last event, so for the lower limit it grows as those at risk dwindle (Dorey and Korn 1987). Before
any event, the lower limit is the exact binomial one. After one or two, the upper limit moves out to
the Poisson limit that misses 8% of the time. The median's limits are the times at which the band
crosses ½ (Brookmeyer and Crowley 1982).

Under weights, the events may by chance include no heavy row. So for the lower limit they gain one,
as in `uncertainty/proportion.py`.
"""

import math
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from scipy.special import gammaincinv

from ogive.core.observations import Frame
from ogive.core.results import Estimate, Floats, HypothesisTest, Ints, Note, Points, Result
from ogive.core.uncertainty.critical import t_critical, z_critical
from ogive.core.uncertainty.proportion import few_events_miss_rate

_FEW_EVENTS = 2.5


@dataclass
class SurvivalSteps(Points):
    x: Floats
    survival: Floats
    """The share that lasts beyond x. It holds until the next point."""
    lower: Floats
    upper: Floats
    at_risk: Floats
    """The rows whose time is x or more."""


@dataclass
class SurvivalCurve(Result):
    positive: str
    """The value of `event` that marks an event."""
    method: str
    events: int
    """The rows whose event was seen. The others are censored."""
    median: Estimate
    """The time by which half have had the event. Null where the curve or band stays above ½."""
    logrank: HypothesisTest | None
    """Whether all the groups have one curve. It is the same in each series; null with one group."""
    points: SurvivalSteps


class Tally(NamedTuple):
    """At each distinct time, the sum of some mass over the rows."""

    events: Floats
    censored: Floats
    at_risk: Floats


class LifeTable(NamedTuple):
    times: Floats
    weights: Tally
    squares: Tally
    """Of squared sampling weights; the same as `weights` for counts or plain rows."""
    events: int
    heavy_weight: float = 1.0
    """Σw³ / Σw² of sampling weights."""


def life_table(frame: Frame) -> LifeTable:
    """Of the times `x`. The role `event` is 1 for an event, and 0 for a censored row."""
    x, seen = frame["x"].values, frame["event"].values == 1
    outcomes = [(x.compress(rows), rows) for rows in (seen, ~seen)]

    def tally(mass: Floats | None) -> tuple[Floats, Tally]:
        sums = [_sums_by_time(own, mass if mass is None else mass[rows]) for own, rows in outcomes]
        times = np.union1d(*(own for own, _ in sums))
        events, censored = table = np.zeros((2, len(times)))
        for out, (own, masses) in zip(table, sums, strict=True):
            out[times.searchsorted(own)] = masses
        return times, Tally(events, censored, (events + censored)[::-1].cumsum()[::-1])

    times, weights = tally(frame.weights)
    if frame.sampled and frame.weights is not None:
        squares = np.square(frame.weights)
        heavy = float(np.average(frame.weights, weights=squares))
        return LifeTable(times, weights, tally(squares)[1], int(seen.sum()), heavy)
    return LifeTable(times, weights, weights, int(weights.events.sum()))


def _sums_by_time(times: Floats, mass: Floats | None) -> tuple[Floats, Floats | Ints]:
    if mass is None:  # Counting costs a quarter of finding each row's place.
        return np.unique(times, return_counts=True)
    distinct, places = np.unique(times, return_inverse=True)
    return distinct, np.bincount(places, mass)


def survival_curve(
    table: LifeTable,
    positive: str,
    logrank: HypothesisTest | None,
    level: float,
    at: Floats | None,
    budget: int,
) -> SurvivalCurve:
    steps, notes = _steps(table, level), []
    median = Estimate(*(_half_time(steps.x, c) for c in (steps.survival, steps.lower, steps.upper)))
    if math.isnan(median.upper):
        what = "curve" if math.isnan(median.estimate) else "band"
        message = f"The {what} does not fall to one half by the last time, {steps.x[-1]:g}."
        notes.append(Note("median_not_reached", message, "median"))
    if at is None:
        kept = _thinned(steps, budget)
        points = SurvivalSteps(*(each[kept] for each in vars(steps).values()))
    else:
        points = _read_at(steps, at)
        if np.isnan(points.survival).any():
            message = f"Nothing is known beyond the last time, {steps.x[-1]:g}."
            notes.append(Note("beyond_follow_up", message, "points"))
    if table.weights is table.squares:
        points.at_risk = points.at_risk.astype(np.int64)
    return SurvivalCurve(
        positive, "kaplan_meier", table.events, median, logrank, points, notes=notes
    )


def _steps(table: LifeTable, level: float) -> SurvivalSteps:
    (events, censored, at_risk), squares = table.weights, table.squares
    remaining = censored + np.append(at_risk[1:], 0)
    log_survival = -np.log1p(events / remaining).cumsum()
    # A row's influence on ln S(t) is `exposure` while it lasts, less 1 / remaining at its event.
    exposure = (events / (at_risk * remaining)).cumsum()
    ended = squares.events * (exposure - 1 / remaining) ** 2 + squares.censored * exposure**2
    variance = ended.cumsum() + np.append(squares.at_risk[1:], 0) * exposure**2
    size, tail = at_risk**2 / squares.at_risk, (1 - level) / 2
    is_sampled = squares is not table.weights
    critical = t_critical(max(size[0] - 1, 1), level) if is_sampled else z_critical(level)
    spread = np.sqrt(variance) / -log_survival
    last_event = np.maximum.accumulate(np.where(events > 0, np.arange(len(events)), 0))
    inflation = at_risk[last_event] / at_risk
    if is_sampled:
        mass, squared, heavy = events.cumsum(), squares.events.cumsum(), table.heavy_weight
        inflation *= np.maximum((squared + heavy * heavy) / (mass + heavy) * mass / squared, 1)
        size = np.where(mass > 0, size, at_risk / heavy)
    most = np.exp(critical * spread * np.sqrt(inflation))
    least = np.exp(-critical * spread)
    is_early = (spread**-2 < _FEW_EVENTS) & (log_survival > -0.5)
    worth = spread[is_early] ** -2
    exact = gammaincinv(worth, few_events_miss_rate(level)) / worth
    least[is_early] = np.minimum(least[is_early], exact)
    survival, lower, upper = (np.exp(log_survival * factor) for factor in (1, most, least))
    untouched = log_survival == 0
    lower[untouched], upper[untouched] = tail ** (1 / size[untouched]), 1.0
    if not remaining[-1]:  # All who were left had the event, so only their number bounds S.
        lower[-1], upper[-1] = (
            0.0,
            (upper[-2] if len(upper) > 1 else 1) * (1 - tail ** (1 / size[-1])),
        )
    steps = table.times, survival, lower, upper, at_risk
    start = 0.0, 1.0, tail ** (1 / size[0]), 1.0, at_risk[0]
    if table.times[0] == 0:
        return SurvivalSteps(*steps)
    return SurvivalSteps(*(np.append(*each) for each in zip(start, steps, strict=True)))


def _half_time(times: Floats, curve: Floats) -> float:
    """When a curve first reaches ½. If it rests at exactly ½, the middle of that stretch."""
    reached, passed = curve <= 0.5 + 1e-10, curve < 0.5 - 1e-10
    if not reached.any():
        return math.nan
    end = times[passed.argmax() if passed.any() else -1]
    return float(times[reached.argmax()] / 2 + end / 2)


def _thinned(steps: SurvivalSteps, budget: int) -> Ints:
    """Past the budget: the times at even falls of the curve, and at even falls of those at risk."""
    if len(steps.x) <= budget:
        return np.arange(len(steps.x))
    chosen = [np.array([0, len(steps.x) - 1])]
    for falling, share in ((steps.survival, 0.75), (steps.at_risk, 0.25)):
        count = int((budget - 2) * share)
        # The odd offset keeps a level from landing exactly on a step, where rounding would decide.
        levels = falling[0] + (falling[-1] - falling[0]) * (np.arange(count) + 1 - 1e-7) / max(
            count, 1
        )
        chosen.append((-falling).searchsorted(-levels).clip(max=len(falling) - 1))
    return np.unique(np.concatenate(chosen))


def _read_at(steps: SurvivalSteps, at: Floats) -> SurvivalSteps:
    latest = steps.x.searchsorted(at, "right") - 1
    is_known = (at <= steps.x[-1]) | (steps.survival[-1] == 0)
    curves = (
        np.where(is_known, c[latest], np.nan) for c in (steps.survival, steps.lower, steps.upper)
    )
    survival, lower, upper = curves
    at_risk = np.append(steps.at_risk, 0)[steps.x.searchsorted(at, "left")]
    return SurvivalSteps(at, survival, lower, upper, at_risk)
