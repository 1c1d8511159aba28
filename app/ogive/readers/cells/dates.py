"""A column of text as dates or times. The order of day and month is never guessed."""

import numpy as np
import polars as pl

from ogive.data.table import Numbers
from ogive.data.types import DAYS, DURATION, SECONDS, TIME_OF_DAY, UNITS, ColumnType
from ogive.problems import RequestError, quoted
from ogive.readers.cells.spelling import DATE, MISSING, MONTHS
from ogive.readers.options import DateOrder

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_ISO_FORMATS = {10: ("%Y-%m-%d", 86_400_000, DAYS), 19: ("%Y-%m-%d{}%H:%M:%S", 1000, SECONDS)}
# As in POSIX, two digits stand for a year from 1969 to 2068.
_FIRST_SHORT_YEAR = 69


def read_dates(name: str, cells: pl.Series, order: DateOrder | None) -> Numbers:
    if numbers := _uniform_iso(cells):
        return numbers
    text = cells.str.strip_chars().str.to_lowercase()
    distinct = text.drop_nulls().unique()
    parts = distinct.str.extract_groups(f"^{DATE}$").struct.unnest()
    clock = parts.select(_seconds_since_midnight()).to_series()
    if parts["calendar"].is_null().all():
        moments, unit = clock, DURATION if (clock > 86_400).any() else TIME_OF_DAY
    else:
        moments, unit = _days(name, parts["calendar"], order), DAYS
        if parts["hour"].is_not_null().any():
            moments, unit = moments * 86_400 + clock.set(parts["hour"].is_null(), 0), SECONDS
    moments = moments.set(_are_spans(distinct, parts["calendar"]), None)
    values = text.replace_strict(distinct, moments, return_dtype=pl.Float64).to_numpy()
    unreadable = np.isnan(values) & ~text.str.contains(f"^{MISSING}$").fill_null(True).to_numpy()
    return Numbers(values, unreadable if unreadable.any() else None, unit)


def temporal_type(cells: pl.Series, unit: str | None) -> ColumnType:
    """Of text that `read_dates` gave this unit."""
    if unit != SECONDS:
        return next((each for each in UNITS if UNITS[each] == unit), "date")
    has_offset = r"(?i):[0-9.]+\s?(?:[ap]m)?\s?(?:z|utc|gmt|[-+][0-9]{2})"
    return "instant" if cells.str.contains(has_offset).any() else "datetime"


def _are_spans(text: pl.Series, calendar: pl.Series) -> pl.Series:
    """08:00-09:00 is no time with an offset, and 2010-11 beside 2011-12 is no month."""
    ends = text.str.extract(r"(?:^| )[0-9]+:[0-9]{2}\s?(?:[ap]m)?\s?-([0-9]+:[0-9]+)$")
    # After a date it is an offset, unless there are more than summer's and winter's.
    is_span = ends.is_not_null() & (calendar.is_null() | (ends.drop_nulls().n_unique() > 2))
    years = text.str.extract_groups(r"^[0-9]{2}([0-9]{2})[-/]([0-9]{2})$").struct.unnest()
    first, second = years.cast(pl.Int32)
    follows = ((first + 1) % 100 == second).fill_null(False)
    is_fiscal = follows.sum() > 1 and follows.filter(calendar.is_not_null()).all()
    return is_span | follows if is_fiscal else is_span


def _uniform_iso(cells: pl.Series) -> Numbers | None:
    first = cells.drop_nulls().first()
    if not isinstance(first, str) or len(first) not in _ISO_FORMATS or first[4] != "-":
        return None
    layout, milliseconds, unit = _ISO_FORMATS[len(first)]
    layout = layout.format("T" if "T" in first else " ")
    moments = cells.str.to_datetime(layout, time_unit="ms", strict=False, cache=False)
    if moments.null_count() > cells.null_count() or (cells.str.len_bytes() != len(first)).any():
        return None
    return Numbers(moments.to_physical().to_numpy() / milliseconds, None, unit)


def _seconds_since_midnight() -> pl.Expr:
    hour, minute, second, east, east_minutes = (
        pl.col(name).cast(pl.Float64)
        for name in ("hour", "minute", "second", "east", "east_minutes")
    )
    half = pl.col("half")
    hours = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    direction = 1 - 2 * pl.col("east").str.starts_with("-").cast(pl.Int8)
    offset = (east * 60 + direction * east_minutes.fill_null(0)).fill_null(0)
    # 30:00 may be minutes and seconds, but 30:00:00 can only be a duration in hours.
    is_duration = second.is_not_null() & pl.col("calendar").is_null()
    return pl.when((hour <= 24) | is_duration).then(
        (hours * 60 + minute - offset) * 60 + second.fill_null(0)
    )


def _days(name: str, calendar: pl.Series, given: DateOrder | None) -> pl.Series:
    """Read in the one order that makes a date of every cell that any order does."""
    words = calendar.str.extract_all(f"[0-9]+|{'|'.join(MONTHS)}")
    fields = pl.DataFrame({f"f{i}": words.list.get(i, null_on_oob=True) for i in range(3)})
    readings = fields.select(_day(order).alias(order) for order in ([given] if given else _ORDERS))
    known = readings.select(pl.coalesce(pl.all())).to_series()
    complete = [days for days in readings if days.null_count() == known.null_count()]
    if not complete or not all(days.equals(complete[0]) for days in complete):
        choices = " or ".join(f"date_order={days.name}" for days in complete or readings)
        raise RequestError(
            "ambiguous-file",
            f"The dates of column {quoted(name)} do not settle the order of day, month "
            f"and year. Send {choices}.",
        )
    return complete[0].cast(pl.Float64)


def _day(order: DateOrder) -> pl.Expr:
    """`order` applies only where neither a month's name nor a leading year gives it away."""
    first, second, third = pl.col("f0"), pl.col("f1"), pl.col("f2")
    by_order = {"dmy": (third, second, first), "mdy": (third, first, second)}
    layouts = [
        (first.str.len_bytes() == 4, (first, second, third.fill_null("1"))),
        (third.is_null(), (second, first, pl.lit("1"))),
        (first.is_in(MONTHS), by_order["mdy"]),
        (second.is_in(MONTHS), by_order["dmy"]),
        (pl.lit(True), by_order.get(order, (first, second, third))),
    ]
    year, month, day = (
        pl.coalesce(pl.when(applies).then(fields[i]) for applies, fields in layouts)
        for i in range(3)
    )
    short = year.cast(pl.Int32, strict=False)
    century = pl.when(short < _FIRST_SHORT_YEAR).then(pl.lit("20")).otherwise(pl.lit("19"))
    year = pl.when(year.str.len_bytes() <= 2).then(century + year.str.zfill(2)).otherwise(year)
    month = month.replace(MONTHS, [str(number) for number in range(1, 13)])
    iso = pl.concat_str(year, month, day, separator="-")
    return iso.str.to_date("%Y-%m-%d", strict=False).to_physical()
