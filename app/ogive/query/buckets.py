"""Ways to cut a column's numbers into buckets. Each bucket is known by its start.

`starts` gives the start of each value's bucket (NaN for NaN), and `names` each start's key.
"""

from dataclasses import dataclass
from decimal import Decimal

import numpy as np

from ogive.core.results import Floats
from ogive.query.times import Calendar, Period


@dataclass(frozen=True)
class Widths:
    """Buckets that start at the multiples of a width."""

    width: float
    as_time_of_day: bool = False

    def starts(self, values: Floats) -> Floats:
        index = np.floor(values / self.width)
        index += values >= self.start_of(index + 1)
        index -= values < self.start_of(index)
        # A width finer than float64 can resolve leaves each value in a bucket of its own.
        return np.where(np.abs(index) < 2**53, self.start_of(index), values)

    def start_of(self, index: Floats) -> Floats:
        """The float nearest to the decimal multiple: 3 / 10 is 0.3, where 3 × 0.1 is not."""
        top, bottom = Decimal(repr(self.width)).as_integer_ratio()
        if max(top, bottom) > 2**53:
            return index * self.width + 0.0
        return index * top / bottom + 0.0

    def names(self, starts: Floats) -> list[str]:
        if self.as_time_of_day:
            whole = starts.astype(np.int64).tolist()
            return [f"{s // 3600:02}:{s // 60 % 60:02}:{s % 60:02}" for s in whole]
        return [repr(start).removesuffix(".0") for start in starts.tolist()]


@dataclass(frozen=True)
class Periods:
    """Calendar buckets, such as hours or months."""

    period: Period
    calendar: Calendar

    def starts(self, values: Floats) -> Floats:
        return self.calendar.starts(values, self.period)

    def names(self, starts: Floats) -> list[str]:
        return self.calendar.iso(starts, self.period.is_days).to_list()


@dataclass(frozen=True)
class Cuts:
    """Buckets between given edges, each of which belongs to the bucket above it."""

    edges: tuple[float, ...]
    texts: tuple[str, ...]
    """The edges as they were sent."""

    def starts(self, values: Floats) -> Floats:
        index = np.searchsorted(self.edges, values, "right")
        return np.where(np.isnan(values), np.nan, np.array([-np.inf, *self.edges])[index])

    def names(self, starts: Floats) -> list[str]:
        texts = "", *self.texts, ""
        index = np.searchsorted(self.edges, starts, "right").tolist()
        return [f"{texts[i]}..{texts[i + 1]}" for i in index]


Buckets = Widths | Periods | Cuts
