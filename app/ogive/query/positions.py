"""Text that a caller gives as a position on a column, read as one of that column's numbers."""

import math
from collections.abc import Sequence
from contextlib import suppress

from ogive.data.table import Column
from ogive.problems import RequestError, quoted
from ogive.query.times import Calendar, Period, parse_clock_time, parse_iso, parse_period

_BOOLEANS = {"true": 1.0, "false": 0.0}
_YEAR = Period(1, "y").seconds


def read_position(column: Column, text: str, zone: str) -> float | None:
    """None if the text is not a value of the column's type."""
    with suppress(ValueError):
        return number if math.isfinite(number := float(text)) else None
    if calendar := Calendar.of(column.type, zone):
        moment = parse_iso(text)
        return calendar.position(moment) if moment else None
    if column.type in ("time", "duration"):
        period = parse_period(text)
        return period.seconds if period else parse_clock_time(text)
    if column.type == "empty":
        return 0.0  # No row passes, whatever the value.
    return _BOOLEANS.get(text.lower()) if column.type == "boolean" else None


def describe_values(column: Column) -> str:
    if column.type in ("time", "duration"):
        return "It holds times: write one as 14:30, 14:30:15 or in seconds."
    if Calendar.of(column.type, "UTC"):
        return "It holds dates: write one as 2026-03-01 or 2026-03-01T14:00:00Z."
    return "It holds numbers: write one as 1234.5."


def refuse_unlikely_dates(column: Column, numbers: Sequence[float]) -> None:
    """Refuses numbers that are far from all of a column's dates, or that look like their year.

    A plain number counts days or seconds since 1970, which such a caller cannot have meant.
    """
    calendar = Calendar.of(column.type, "UTC")
    if not calendar or not numbers:
        return
    low, high = (end * calendar.unit_seconds / _YEAR for end in column.extent)
    margin = 3 * (high - low) + 1

    def is_near(years_since_1970: float) -> bool:
        return low - margin <= years_since_1970 <= high + margin

    is_likely = any(
        is_near(number * calendar.unit_seconds / _YEAR)
        and not (1900 <= number <= 2100 and number % 1 == 0 and is_near(number - 1970))
        for number in numbers
    )
    if not is_likely and math.isfinite(margin):
        unit = "days" if column.type == "date" else "seconds"
        raise RequestError(
            "invalid-option",
            f"On column {quoted(column.name)}, a plain number counts {unit} since 1970, and "
            f"{numbers[0]:.15g} is unlikely to be meant so. {describe_values(column)}",
        )
