"""One axis's bins, from a count, a rule, a width or edges. On dates they follow the calendar."""

import math
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ogive.core.histograms.bins import (
    Binning,
    BinRule,
    ViewRange,
    choose_edges,
    edges_of_width,
    extent,
    given_edges,
    ideal_width,
)
from ogive.core.sample import Sample
from ogive.data.types import ColumnType
from ogive.problems import RequestError
from ogive.query.times import DAY, Calendar, Period, parse_period
from ogive.settings import enforce

_SIZES = {
    "s": (1, 2, 5, 10, 15, 30),
    "m": (1, 2, 5, 10, 15, 30),
    "h": (1, 2, 3, 6, 12),
    "d": (1, 2),
}
_SIZES |= {"w": (1, 2), "mo": (1, 3, 6), "y": (1, 2, 5, 10, 20, 50, 100, 200, 500, 1000)}
_ROUND_PERIODS = [Period(size, unit) for unit, sizes in _SIZES.items() for size in sizes]
_MANY_STEPS = 20
"""If a bin spans this many of the data's regular steps, one more or fewer is not visible."""


class AxisBins(NamedTuple):
    """What the caller asked for along one axis."""

    bins: int | BinRule
    width: float | str | None
    view: ViewRange | None
    log: bool
    edges: list[float] | None = None

    def choose(
        self, samples: Sequence[Sample], column_type: ColumnType, zone: str, budget: int
    ) -> Binning:
        if self.edges:
            return given_edges(np.array(self.edges), self.log)
        low, high = self.view or extent(samples)
        # A time of day is binned as a moment of 1 January 1970.
        calendar = Calendar.of("datetime" if column_type == "time" else column_type, zone)
        if calendar and (self.log or not calendar.holds(low, high)):
            calendar = None
        width = self.width
        if isinstance(width, str):
            period = parse_period(width)
            assert period
            if calendar and (period.is_days or column_type != "date"):
                enforce("max_bins", (high - low) * calendar.unit_seconds / period.seconds, "bins")
                return self._of_period(calendar, period, low, high)
            if column_type != "duration" or self.log:
                raise RequestError(
                    "invalid-option",
                    f"A width of {period} needs a column of dates and times, on a linear scale.",
                )
            width = period.seconds
        if width:
            start, stop = (math.log(low), math.log(high)) if self.log else (low, high)
            enforce("max_bins", (stop - start) / width, "bins of that width")
            return edges_of_width(samples, width, self.view, self.log)
        if calendar and not isinstance(self.bins, int):
            seen = [part for each in samples if (part := each.within(low, high)).n]
            for period in _suitable_periods(seen, self.bins, calendar, high - low, budget):
                binning = self._of_period(calendar, period, low, high)
                if len(binning.edges) <= budget + 1:
                    return binning
        return choose_edges(samples, self.bins, self.view, self.log, budget)

    def _of_period(self, calendar: Calendar, period: Period, low: float, high: float) -> Binning:
        edges = calendar.edges(low, high, period)
        if self.view and len(edges) > 2 and edges[-2] == high:
            edges = edges[:-1]  # A view that ends at midnight does not reach into the next day.
        return given_edges(edges, False)._replace(period=str(period), is_closed=False)


def _suitable_periods(
    samples: Sequence[Sample], rule: BinRule, calendar: Calendar, span: float, budget: int
) -> list[Period]:
    """The period nearest to the rule's width, and all longer ones. Empty for under a second."""
    unit = calendar.unit_seconds
    ideal = max(ideal_width(samples, rule, span), span / budget) * unit
    step = _regular_step(samples) * unit
    if max(ideal, step) < 0.7 and calendar.type != "date":
        return []

    def fits(period: Period) -> bool:
        steps = period.seconds / (step or 1)
        is_even = steps >= _MANY_STEPS or abs(steps - round(steps)) <= 0.04 * steps
        return (is_even or not step) and (period.seconds >= DAY or calendar.type != "date")

    periods = list(filter(fits, _ROUND_PERIODS)) or _ROUND_PERIODS
    nearest = min(periods, key=lambda period: abs(math.log(period.seconds / ideal)))
    return periods[periods.index(nearest) :]


def _regular_step(samples: Sequence[Sample]) -> float:
    """The usual gap between distinct values, as in weekly or monthly data; 0 if there is none."""
    if not samples:
        return 0.0
    x = max(samples, key=lambda sample: sample.length).x
    at = np.linspace(0, len(x) - 1, min(len(x), 200)).astype(np.int64)
    values = np.unique(x[at])[:-1]
    gaps = x[x.searchsorted(values, "right")] - values
    step = float(np.median(gaps)) if len(gaps) else 0.0
    return step if step and np.mean(np.abs(gaps - step) <= 0.11 * step) >= 0.6 else 0.0
