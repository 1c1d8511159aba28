"""Fetching whole rows: all that pass the filters, or a uniform sample of them."""

import math
from collections.abc import Sequence

import polars as pl
from sqlglot import exp

from ogive.data.table import Table
from ogive.datasets.sources.remote import Remote
from ogive.datasets.sources.sql import Sql, call, cast, column, integer, row_count, select, text

_HASH_RANGE = 2**52


def count_rows(remote: Remote, where: Sequence[Sql]) -> int:
    query = select({"n": row_count()}, remote.session.engine.table).where(*where)
    return int(remote.session.fetch(query, {"n": pl.Int64}).item())


def fetch_rows(remote: Remote, names: Sequence[str], where: Sequence[Sql], most: int) -> Table:
    """At most `most`, in case the table has grown since its rows were counted."""
    columns = remote.fetched_columns(names)
    query = remote.session.rows(columns, where)
    if not remote.dialect.has_row_order:  # Files do not grow, and a limit would buffer them.
        query = query.limit(most)
    rows = remote.session.fetch(query, {name: dtype for name, (_, dtype) in columns.items()})
    return _as_table(remote, names, rows)


def fetch_sample(
    remote: Remote, names: Sequence[str], where: Sequence[Sql], size: int, count: int
) -> Table:
    """The `size` rows with the least hashes: the same ones each time, from the same table."""
    columns, dialect = remote.fetched_columns(names), remote.dialect
    values = {name: column(name) for name in columns}
    if dialect.has_row_order:
        identity: Sql = exp.Window(this=exp.RowNumber())
    else:  # Equal rows are numbered, so that each is drawn on its own.
        number = exp.Window(this=exp.RowNumber(), partition_by=list(values.values()))
        parts = [call("COALESCE", cast(v, pl.String), text("")) for v in (number, *values.values())]
        identity = call("CONCAT_WS", text("\x1f"), *parts)
    draw = cast(dialect.fill(dialect.hash, identity), pl.Int64)
    drawn = select(values | {"u": draw}, remote.session.rows(columns, where))
    # Seven standard deviations more than is needed, so that enough rows come.
    share = min((size + 7 * math.sqrt(size) + 30) / count, 1)
    query = select(values | {"u": column("u")}, drawn)
    rows = remote.session.fetch(
        query.where(column("u") <= integer(int(share * _HASH_RANGE))),
        {name: dtype for name, (_, dtype) in columns.items()} | {"u": pl.Int64},
    )
    return _as_table(remote, names, rows.filter(pl.col("u").rank("ordinal") <= size).drop("u"))


def _as_table(remote: Remote, names: Sequence[str], rows: pl.DataFrame) -> Table:
    if not remote.dialect.has_row_order:
        # A database's order changes from run to run. Sorting by value would look like a trend.
        rows = rows[rows.hash_rows().arg_sort()]
    return remote.local_table(dict(zip(names, rows, strict=True)))
