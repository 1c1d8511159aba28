"""A column of text as dates, times or durations. What reads in two ways is never guessed."""

import re
from contextlib import suppress

import numpy as np
import polars as pl

from ogive.data.table import Numbers
from ogive.data.types import UNITS, ColumnType
from ogive.problems import RequestError, quoted
from ogive.readers.cells.spelling import DATE, MISSING, MONTHS
from ogive.readers.options import DateOrder, FileOptions

_ORDERS: tuple[DateOrder, ...] = ("dmy", "mdy", "ymd")
_is_iso = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:[\d:.]+(Z|[-+][\d:]+)?)?").fullmatch
# As in POSIX, two digits stand for a year from 1969 to 2068. The last of those are more often
# years of birth, a century earlier.
_FIRST_YEAR = 1969
_DOUBTFUL_YEARS = 40, 68


def read_dates(name: str, cells: pl.Series, options: FileOptions) -> tuple[ColumnType, Numbers]:
    if found := _uniform_iso(cells):
        return found
    text = cells.str.strip_chars().str.to_lowercase()
    distinct = text.drop_nulls().unique()
    parts = distinct.str.extract_groups(f"^{DATE}$").struct.unnest()
    is_span = _are_spans(distinct, parts["calendar"])
    if parts["calendar"].is_null().all():
        found_type, moments = _times(name, parts, options)
    else:
        found_type, moments = _moments(name, parts, options)
    moments = moments.set(is_span, None)
    values = text.replace_strict(distinct, moments, return_dtype=pl.Float64).to_numpy()
    unreadable = np.isnan(values) & ~text.str.contains(f"^{MISSING}$").fill_null(True).to_numpy()
    return found_type, Numbers(values, unreadable if unreadable.any() else None, UNITS[found_type])


def _uniform_iso(cells: pl.Series) -> tuple[ColumnType, Numbers] | None:
    """Arrow's parser is many times faster than a pattern, but takes all the cells or none."""
    first = _is_iso(str(cells.drop_nulls().first()))
    if not first:
        return None
    import pyarrow as pa

    zone = "UTC" if first[2] else None
    found: ColumnType = "instant" if zone else "datetime" if first[1] else "date"
    ways = [(pa.timestamp("us", zone), 1e6), (pa.timestamp("ns", zone), 1e9)]
    text = cells.to_arrow()
    for arrow_type, ticks in ways if first[1] else [(pa.date32(), 1)]:
        with suppress(pa.ArrowInvalid):
            values = pl.Series(text.cast(arrow_type)).to_physical().to_numpy() / ticks
            return found, Numbers(values, None, UNITS[found])
    return None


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


def _number(part: str) -> pl.Expr:
    return pl.col(part).str.replace(",", ".", literal=True).cast(pl.Float64)


def _clock_seconds() -> pl.Expr:
    """Since midnight, in UTC if there is an offset."""
    hour, half = _number("hour"), pl.col("half")
    hours = pl.when(half.is_null()).then(hour).otherwise(hour % 12 + 12 * (half == "pm"))
    direction = 1 - 2 * pl.col("east").str.starts_with("-").cast(pl.Int8)
    offset = (_number("east") * 60 + direction * _number("east_minutes").fill_null(0)).fill_null(0)
    return (hours * 60 + _number("minute") - offset) * 60 + _number("second").fill_null(0)


def _times(name: str, parts: pl.DataFrame, options: FileOptions) -> tuple[ColumnType, pl.Series]:
    """Times of day, or durations if any has a sign or days, counts minutes or passes 24 hours."""
    is_pair = pl.col("second").is_null() & pl.col("half").is_null()
    pairs, others = (parts.filter(rows)["hour"].cast(pl.Int32) for rows in (is_pair, ~is_pair))
    clock = options.clock or ("m:ss" if parts["minute"].str.contains(r"\.").any() else None)
    # 17:41 beside 1:01:58 is more likely a shorter race than a later hour.
    if clock is None and (pairs > min(max(others.drop_nulls(), default=24) + 1, 24)).any():
        raise RequestError(
            "ambiguous-file",
            f"In column {quoted(name)}, a time with one colon may be hours and minutes or "
            "minutes and seconds. Send clock=m:ss or clock=h:mm.",
        )
    seconds = _clock_seconds()
    if clock == "m:ss":
        seconds = pl.when(is_pair).then(_number("hour") * 60 + _number("minute")).otherwise(seconds)
    seconds = pl.when(pl.col("sign").is_null()).then(seconds).otherwise(-seconds)
    values = parts.select(seconds + _number("days").fill_null(0) * 86_400).to_series()
    is_marked = parts["sign"].is_not_null().any() or parts["days"].is_not_null().any()
    is_duration = clock == "m:ss" or is_marked or (values > 86_400).any()
    return "duration" if is_duration else "time", values


def _moments(name: str, parts: pl.DataFrame, options: FileOptions) -> tuple[ColumnType, pl.Series]:
    calendars = parts["calendar"].drop_nulls().unique()
    days = parts["calendar"].replace_strict(calendars, _days(name, calendars, options))
    if parts["hour"].is_null().all():
        return "date", days
    clock = pl.when(_number("hour") <= 24).then(_clock_seconds())
    seconds = parts.select(pl.when(pl.col("hour").is_null()).then(0).otherwise(clock)).to_series()
    has_offset = (parts["zone"] != "").any()
    return "instant" if has_offset else "datetime", days * 86_400 + seconds


def _days(name: str, calendar: pl.Series, options: FileOptions) -> pl.Series:
    """Read in the one order that makes a date of every cell that any order does."""
    words = calendar.str.extract_all(f"[0-9]+|{'|'.join(MONTHS)}")
    fields = pl.DataFrame({f"f{i}": words.list.get(i, null_on_oob=True) for i in range(3)})
    orders = (options.date_order,) if options.date_order else _ORDERS
    first_year = options.first_year or _FIRST_YEAR
    readings = fields.select(_day(order, first_year).alias(order) for order in orders)
    known = readings.select(pl.coalesce(pl.all())).to_series()
    complete = [order for order in orders if readings[order].null_count() == known.null_count()]
    if not complete or not all(readings[each].equals(readings[complete[0]]) for each in complete):
        choices = " or ".join(f"date_order={order}" for order in complete or orders)
        raise RequestError(
            "ambiguous-file",
            f"The dates of column {quoted(name)} do not settle the order of day, month "
            f"and year. Send {choices}.",
        )
    years = fields.select(_year_month_day(complete[0])[0].cast(pl.Int32, strict=False)).to_series()
    if options.first_year is None and years.is_between(*_DOUBTFUL_YEARS).any():
        raise RequestError(
            "ambiguous-file",
            f"Column {quoted(name)} has years of two digits, whose century is not clear. Send the "
            "first year that they could stand for: first_year=1930 reads them as 1930 to 2029, "
            "and first_year=2000 as 2000 to 2099.",
        )
    return readings[complete[0]].cast(pl.Float64)


def _year_month_day(order: DateOrder) -> list[pl.Expr]:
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
    return [
        pl.coalesce(pl.when(applies).then(fields[i]) for applies, fields in layouts)
        for i in range(3)
    ]


def _day(order: DateOrder, first_year: int) -> pl.Expr:
    year, month, day = _year_month_day(order)
    in_full = first_year + (year.cast(pl.Int32, strict=False) - first_year) % 100
    year = pl.when(year.str.len_bytes() <= 2).then(in_full.cast(pl.String)).otherwise(year)
    month = month.replace(MONTHS, [str(number) for number in range(1, 13)])
    iso = pl.concat_str(year, month, day, separator="-")
    return iso.str.to_date("%Y-%m-%d", strict=False).to_physical()
