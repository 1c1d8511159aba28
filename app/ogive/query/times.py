"""Between a column's numbers and the calendar: ISO text, time zones and calendar periods."""

import math
import re
from contextlib import suppress
from dataclasses import dataclass
from datetime import UTC, datetime, timedelta
from typing import NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Floats
from ogive.data.types import ColumnType

DAY = 86_400
_UNIT_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": DAY, "w": 7 * DAY}
_UNIT_SECONDS |= {"mo": 2_629_746, "q": 7_889_238, "y": 31_556_952}
_PERIOD = re.compile(rf"([1-9][0-9]{{0,5}})({'|'.join(_UNIT_SECONDS)})")
_EPOCH = datetime(1970, 1, 1)
_FARTHEST = 4e11
"""Seconds either side of 1970 that can be converted. They take in the years 1 to 9999."""


class Period(NamedTuple):
    """A length of time on the calendar, such as 5 minutes or 1 month."""

    size: int
    unit: str

    def __str__(self) -> str:
        return f"{self.size}{self.unit}"

    @property
    def seconds(self) -> int:
        """Its mean length."""
        return self.size * _UNIT_SECONDS[self.unit]

    @property
    def is_days(self) -> bool:
        return self.unit not in ("s", "m", "h")


def parse_period(text: str) -> Period | None:
    found = _PERIOD.fullmatch(text.strip())
    period = Period(int(found[1]), found[2]) if found else None
    if not period or period.seconds > 1000 * _UNIT_SECONDS["y"]:
        return None
    # 24h means a day, which keeps to midnight when summer time starts.
    is_whole_days = not period.is_days and period.seconds % DAY == 0
    return Period(period.seconds // DAY, "d") if is_whole_days else period


def parse_iso(text: str) -> datetime | None:
    """A month, a date, or a date and time with or without an offset."""
    text = text.strip().upper()
    if re.fullmatch(r"[0-9]{4}-[0-9]{2}", text):
        text += "-01"
    # In a query string, the + of an offset arrives as a space.
    text = re.sub(r"(?<=:[0-9]{2})(\.[0-9]+)? (?=[0-9]{2}:?[0-9]{2}$)", r"\1+", text)
    with suppress(ValueError):
        return datetime.fromisoformat(text) if text[4:5] == "-" else None
    return None


def parse_clock_time(text: str) -> float | None:
    """Hours and minutes, and perhaps seconds, as seconds."""
    found = re.fullmatch(r"([0-9]{1,6}):([0-5][0-9])(?::([0-5][0-9](?:\.[0-9]+)?))?", text.strip())
    return int(found[1]) * 3600 + int(found[2]) * 60 + float(found[3] or 0) if found else None


def seconds_since_1970(moment: datetime) -> float:
    """A moment with no offset is taken as UTC."""
    epoch = _EPOCH.replace(tzinfo=UTC) if moment.tzinfo else _EPOCH
    return (moment - epoch) / timedelta(seconds=1)


def is_time_zone(name: str) -> bool:
    if re.fullmatch(r"[A-Za-z][A-Za-z0-9/_+-]{1,40}", name):
        with suppress(pl.exceptions.PolarsError):
            return _datetimes(np.zeros(1)).dt.replace_time_zone(name).null_count() == 0
    return False


@dataclass(frozen=True)
class Calendar:
    """The calendar of a column of dates, wall-clock times or instants, seen from a time zone.

    Only instants are shifted by the zone. The other two are already local.
    """

    type: ColumnType
    zone: str = "UTC"

    @staticmethod
    def of(column_type: ColumnType, zone: str) -> "Calendar | None":
        is_dated = column_type in ("date", "datetime", "instant")
        return Calendar(column_type, zone) if is_dated else None

    @property
    def unit_seconds(self) -> int:
        return DAY if self.type == "date" else 1

    @property
    def _is_shifted(self) -> bool:
        return self.type == "instant" and self.zone != "UTC"

    def holds(self, low: float, high: float) -> bool:
        """Whether these positions, and a long period either side, can be converted."""
        return max(-low, high) * self.unit_seconds < 0.75 * _FARTHEST

    def position(self, moment: datetime) -> float:
        """The number that stands for this moment in the column."""
        seconds = seconds_since_1970(moment)
        if self._is_shifted and not moment.tzinfo:
            whole = np.floor([seconds])
            seconds += (self._to_utc(whole) - whole)[0]
        elif self.type != "instant" and moment.tzinfo and self.zone != "UTC":
            whole = np.floor([seconds])
            seconds += (Calendar("instant", self.zone)._to_wall_clock(whole) - whole)[0]
        return float(seconds) / self.unit_seconds

    def starts(self, values: Floats, period: Period) -> Floats:
        """The start of the period that holds each value. Weeks start on Monday."""
        seconds = np.floor(values * self.unit_seconds)
        # Rounding down first leaves few distinct values to convert. Since 1973, every zone's offset
        # has been a multiple of 15 minutes.
        step = DAY if period.is_days else period.seconds
        if self._is_shifted:
            step = math.gcd(step, 900) if np.nanmin(seconds, initial=math.inf) > 1e8 else 1
        seconds = np.floor(seconds / step) * step
        moments = pl.Series(seconds, nan_to_null=True)
        distinct = moments.drop_nulls().unique()
        if self._is_shifted and period.is_days:  # A midnight that repeats starts only one day.
            local = _datetimes(self._to_wall_clock(distinct.to_numpy()))
            starts = self._to_utc(_seconds(local.dt.truncate(str(period))))
        else:
            starts = _seconds(self._local(distinct.to_numpy()).dt.truncate(str(period)))
        found = moments.replace_strict(distinct, starts, default=None, return_dtype=pl.Float64)
        positions: Floats = found.to_numpy() / self.unit_seconds
        return positions

    def edges(self, low: float, high: float, period: Period) -> Floats:
        """The start of each period from the one that holds `low` to the one after `high`."""
        # A change of the clocks may shorten a period, so each is probed several times.
        first, last = low * self.unit_seconds, high * self.unit_seconds
        probes = np.arange(first, last + 3 * period.seconds, period.seconds / 4)
        starts = np.unique(self.starts(probes / self.unit_seconds, period))
        edges: Floats = starts[: starts.searchsorted(high, "right") + 1]
        return edges

    def iso(self, values: Floats, dates_only: bool = False) -> pl.Series:
        """ISO 8601 text, to the microsecond; null where a value is missing or too far off."""
        if dates_only or (self.type == "date" and not (values % 1 > 0).any()):
            layout = "%Y-%m-%d"
        else:
            offset = "" if self.type != "instant" else "%:z" if self._is_shifted else "Z"
            layout = f"%Y-%m-%dT%H:%M:%S%.f{offset}"
        return self._local(values * self.unit_seconds).dt.to_string(layout)

    def _to_wall_clock(self, seconds: Floats) -> Floats:
        return _seconds(self._local(seconds).dt.replace_time_zone(None))

    def _to_utc(self, wall_clock: Floats) -> Floats:
        """A time that occurs twice is the first. One that is skipped keeps the earlier offset."""

        def convert(local: Floats) -> Floats:
            moments = _datetimes(local).dt
            return _seconds(
                moments.replace_time_zone(self.zone, ambiguous="earliest", non_existent="null")
            )

        found = convert(wall_clock)
        is_skipped = np.isnan(found)
        return (
            np.where(is_skipped, convert(wall_clock - DAY) + DAY, found)
            if is_skipped.any()
            else found
        )

    def _local(self, seconds: Floats) -> pl.Series:
        moments = _datetimes(seconds)
        if self._is_shifted:
            return moments.dt.replace_time_zone("UTC").dt.convert_time_zone(self.zone)
        return moments


def _datetimes(seconds: Floats) -> pl.Series:
    known = np.where(np.abs(seconds) < _FARTHEST, np.rint(seconds * 1e6), np.nan)
    return pl.Series(known, nan_to_null=True).cast(pl.Int64).cast(pl.Datetime("us"))


def _seconds(moments: pl.Series) -> Floats:
    """Of moments that fall on whole seconds."""
    return (moments.to_physical() // 1_000_000).cast(pl.Float64).to_numpy()
