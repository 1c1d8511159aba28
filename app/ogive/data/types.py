"""The types of a column, and what the numbers of a date or a time count."""

from typing import Literal

ColumnType = Literal[
    "number",
    "date",  # Days since 1970.
    "datetime",  # Wall-clock time, with no offset: seconds since 1970.
    "instant",  # With an offset or a zone: seconds since 1970 in UTC.
    "time",  # Seconds since midnight.
    "duration",  # Seconds.
    "boolean",
    "label",
    "empty",
]
Kind = Literal["number", "boolean", "date", "text", "empty"]
"""The coarser types that answers give."""

DAYS = "days since 1970-01-01"
SECONDS = "seconds since 1970-01-01"
TIME_OF_DAY = "seconds since midnight"
DURATION = "seconds"

UNITS: dict[ColumnType, str] = {
    "date": DAYS,
    "datetime": SECONDS,
    "instant": SECONDS,
    "time": TIME_OF_DAY,
    "duration": DURATION,
}
KINDS: dict[ColumnType, Kind] = {
    "number": "number",
    "date": "date",
    "datetime": "date",
    "instant": "date",
    "time": "date",
    "duration": "number",
    "boolean": "boolean",
    "label": "text",
    "empty": "empty",
}
