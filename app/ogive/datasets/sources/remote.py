"""An engine's table, and the values fetched from it as columns in memory."""

import math
from collections.abc import Mapping, Sequence
from typing import Any, NoReturn

import polars as pl

from ogive.core.lazy import lazy
from ogive.data.table import Column, Source, Table
from ogive.data.types import UNITS, ColumnType
from ogive.datasets.sources.session import Columns, Session
from ogive.datasets.sources.sql import Field, Sql, TypeFamily, call, column, is_finite, select
from ogive.problems import RequestError, quoted
from ogive.readers.cells.declared import series_column
from ogive.readers.options import FileOptions

_COLUMN_TYPES: dict[TypeFamily, ColumnType] = {
    **dict.fromkeys(("integer", "long_integer", "float32", "float"), "number"),
    **dict.fromkeys(("text", "nested"), "label"),
    **{name: name for name in ("boolean", "date", "datetime", "instant", "time", "duration")},
}

_MOST_DISTINCT = 20_000
_LAST_NANOSECOND = 86_400 * 10**9 - 1
_POLARS_TYPES: dict[TypeFamily, Any] = {
    "float32": pl.Float32,
    "boolean": pl.Boolean,
    "date": pl.Date,
    "datetime": pl.Datetime("us"),
    "instant": pl.Datetime("us", "UTC"),
    "time": pl.Time,
    "duration": pl.Duration("us"),
}


class Remote:
    def __init__(self, session: Session) -> None:
        self.session, self.dialect = session, session.dialect
        self.fields = {field.name: field for field in session.run(session.engine.connect)}
        self._distinct: dict[tuple[str, tuple[Sql, ...]], pl.Series | None] = {}

    def field(self, name: str) -> Field:
        field = self.fields[name]
        if field.family == "nested":
            raise RequestError(
                "invalid-value", f"Column {quoted(name)} holds lists, objects or bytes."
            )
        return field

    def fetched_columns(self, names: Sequence[str]) -> Columns:
        """The columns as they are fetched, named `c0`, `c1` and so on."""
        fields = map(self.field, names)
        return {f"c{i}": (self.dialect.fetched(f), f.fetched_type) for i, f in enumerate(fields)}

    def distinct(self, name: str, where: Sequence[Sql] = ()) -> pl.Series | None:
        """A column's values among some rows. None if there are very many."""
        key = name, tuple(where)
        if key not in self._distinct:
            found = self.session.tally(self.fetched_columns([name]), where, _MOST_DISTINCT)
            self._distinct[key] = None if found is None else found["c0"]
        return self._distinct[key]

    def local_table(self, values: Mapping[str, pl.Series], *others: Column) -> Table:
        """Fetched values by their column's name, read as those of an uploaded file would be."""
        columns = [self._local_column(name, each) for name, each in values.items()]
        return Table([*columns, *others], Source(self.session.engine.format, 0))

    def _local_column(self, name: str, values: pl.Series) -> Column:
        family = self.fields[name].family
        if family != "text":
            try:
                return series_column(name, _typed(values, family), FileOptions())
            except pl.exceptions.InvalidOperationError:
                detail = f"Column {quoted(name)} holds a value that is too large to read."
                raise RequestError("invalid-value", detail) from None
        # Whether NA is missing or a country shows only among the rest of the column.
        if (values.str.strip_chars() == "NA").any() and (rest := self.distinct(name)) is not None:
            cells = series_column(name, pl.concat([values, rest]), FileOptions()).cells
            return series_column(name, cells[: len(values)], FileOptions(keep_na=True))
        return series_column(name, values, FileOptions())


class SourceColumn(Column):
    """It has no values of its own: a query fetches those that it needs."""

    def __init__(self, remote: Remote, name: str) -> None:
        super().__init__(name)
        self._remote = remote

    def __len__(self) -> int:
        return 0

    @property
    def type(self) -> ColumnType:
        return _COLUMN_TYPES[self._remote.fields[self.name].family]

    @property
    def unit(self) -> str | None:
        return UNITS.get(self.type)

    @lazy
    def extent(self) -> tuple[float, float]:
        session, value = (
            self._remote.session,
            self._remote.dialect.number(self._remote.field(self.name)),
        )
        rows = session.rows({"v": (value, pl.Float64)}, [is_finite(value)])
        ends = {"low": call("MIN", column("v")), "high": call("MAX", column("v"))}
        found = session.fetch(select(ends, rows), dict.fromkeys(ends, pl.Float64))
        low, high = found.fill_null(math.nan).row(0)
        return low, high

    @property
    def numbers(self) -> NoReturn:
        raise RequestError("invalid-option", "This cannot be asked of a source.")

    cells = numbers


def _typed(values: pl.Series, family: TypeFamily) -> pl.Series:
    if family == "long_integer":
        return values.cast(pl.Int128)
    if family in ("datetime", "instant", "duration", "time"):
        values = (values * 1e6).round().cast(pl.Int64)
        if family == "time":  # SQL also has 24:00:00.
            values = (values * 1000).clip(upper_bound=_LAST_NANOSECOND)
    elif family in ("date", "boolean"):
        values = values.cast(pl.Int32)
    return values.cast(_POLARS_TYPES.get(family, values.dtype))
