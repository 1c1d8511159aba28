"""Keys as SQL. The engine groups by raw values and buckets, and `query` names and orders them."""

import math
from collections.abc import Sequence
from dataclasses import replace
from decimal import Decimal
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from sqlglot import exp

from ogive.data.table import Column, Table
from ogive.datasets.sources.remote import Remote
from ogive.datasets.sources.session import Columns
from ogive.datasets.sources.sql import LARGEST, Sql, call, divide, double, is_finite
from ogive.query.buckets import Cuts, Periods, Widths
from ogive.query.in_memory import run
from ogive.query.model import Query, Use
from ogive.query.ordering import GroupKey
from ogive.query.partition import TOO_MANY_GROUPS
from ogive.query.times import DAY
from ogive.readers.cells.declared import series_column
from ogive.readers.options import FileOptions
from ogive.settings import current_settings, enforce

_MOST_STEPS = 1_000_000
_SPELLINGS_OF_A_KEY = 4
"""Several raw values, such as 'a' and 'a ', may make one group."""
# Since 1973 the offset of every time zone has been a multiple of 15 minutes.
_QUARTER_HOUR, _YEAR_1973 = 900, 1e8


class KeyGroups(NamedTuple):
    keys: list[GroupKey]
    sizes: list[int]
    members: pl.DataFrame
    """Each combination of raw keys, with the number `g` of its group."""


def key_columns(remote: Remote, uses: Sequence[Use], where: Sequence[Sql]) -> Columns:
    """As `Remote.fetched_columns`, but with one value for each bucket, where a use has them."""
    columns = dict(remote.fetched_columns([use.column for use in uses]))
    for name, use in zip(columns, uses, strict=True):
        if use.buckets:
            columns[name] = _bucket(remote, use, where), pl.Float64
    return columns


def find_groups(remote: Remote, query: Query, columns: Columns, where: Sequence[Sql]) -> KeyGroups:
    most = _SPELLINGS_OF_A_KEY * current_settings().max_groups
    found = _tally_keys(remote, columns, where, most)
    table, place = tallied_table(remote, query.keys, found, pl.int_range(len(found), eager=True))
    groups = run(table, replace(query, roles=(("x", Use(place.name)),), filters=()))
    numbers = np.empty(len(found), np.int64)
    for number, group in enumerate(groups):
        numbers[group.data.values.astype(np.int64)] = number
    sizes = np.bincount(numbers, found["n"].to_numpy()).astype(np.int64).tolist()
    return KeyGroups([each.key for each in groups], sizes, found.drop("n").with_columns(g=numbers))


def _tally_keys(remote: Remote, columns: Columns, where: Sequence[Sql], most: int) -> pl.DataFrame:
    found = remote.session.tally(columns, where, most)
    enforce("max_groups", math.inf if found is None else 0, TOO_MANY_GROUPS)
    assert found is not None
    return found


def tallied_table(
    remote: Remote, uses: Sequence[Use], found: pl.DataFrame, extra: pl.Series
) -> tuple[Table, Column]:
    """The fetched keys as a table, with one more column under a name that no other has."""
    values = {use.column: found[f"c{i}"] for i, use in enumerate(uses)}
    added = series_column("#" + max(values, key=len), extra, FileOptions())
    # The value that stands for a bucket need not be one that the column's type can hold.
    starts = [
        series_column(u.column, values.pop(u.column), FileOptions()) for u in uses if u.buckets
    ]
    return remote.local_table(values, *starts, added), added


def _bucket(remote: Remote, use: Use, where: Sequence[Sql]) -> Sql:
    field, buckets = remote.field(use.column), use.buckets
    value = remote.dialect.without_infinite_dates(field, remote.dialect.number(field))
    if isinstance(buckets, Periods):
        return _period(remote, value, buckets, where)
    if isinstance(buckets, Cuts):
        start = remote.dialect.edge_below(value, buckets.edges)
    else:
        assert buckets
        start = _multiple_below(value, buckets)
    has_number = exp.not_(remote.dialect.is_missing(field))
    return exp.case().when(is_finite(value), start).when(has_number, value)


def _multiple_below(value: Sql, buckets: Widths) -> Sql:
    """As `Widths.starts`."""
    top, bottom = Decimal(repr(buckets.width)).as_integer_ratio()
    scale: Any = (top, bottom) if max(top, bottom) <= 2**53 else (buckets.width, 1)
    index = call("FLOOR", divide(value, buckets.width))
    below, start, above = (divide((index + i) * double(scale[0]), scale[1]) for i in (-1, 0, 1))
    return exp.case().when(value >= above, above).when(value < start, below).else_(start)


def _period(remote: Remote, value: Sql, buckets: Periods, where: Sequence[Sql]) -> Sql:
    """The start of each value's bucket. Calendars and time zones are left to `query`.

    The engine rounds values down to an even step that divides every bucket. Where buckets are
    uneven, the steps that occur are fetched, and the first of each bucket becomes an edge.
    """
    period, calendar = buckets.period, buckets.calendar
    is_shifted = calendar.type == "instant" and calendar.zone != "UTC"
    seconds = DAY if period.is_days else period.seconds
    step = (math.gcd(seconds, _QUARTER_HOUR) if is_shifted else seconds) / calendar.unit_seconds
    start: Sql = call("FLOOR", divide(value, step)) * double(step)
    if is_shifted:
        start = exp.case().when(value > double(_YEAR_1973), start).else_(call("FLOOR", value))
    elif seconds == period.seconds:
        return start
    steps = _tally_keys(remote, {"c0": (start, pl.Float64)}, where, _MOST_STEPS)
    found = steps["c0"].drop_nulls().to_numpy()
    edges = found[np.diff(buckets.starts(found), prepend=-LARGEST) != 0]
    enforce("max_groups", len(edges), TOO_MANY_GROUPS)
    edge = remote.dialect.edge_below(value, edges.tolist())
    return exp.case().when(value.is_(exp.null()).not_(), edge)
