"""Columns whose values came typed: from JSON, Parquet, Arrow or NumPy."""

import math
from collections.abc import Callable, Sequence

import numpy as np
import polars as pl

from ogive.core.lazy import lazy
from ogive.data.labels import Labels
from ogive.data.table import Column, Numbers
from ogive.data.types import DAYS, SECONDS, UNITS, ColumnType
from ogive.readers.cells.missing import blank_codes, without_codes

_TICKS = {"ms": 1e3, "us": 1e6, "ns": 1e9}
_TYPES: dict[object, ColumnType] = {
    pl.Date: "date",
    pl.Time: "time",
    pl.Duration: "duration",
    pl.Boolean: "boolean",
}


class NumberColumn(Column):
    """Values already parsed. Their cells cost more, and are fetched only if needed as labels."""

    def __init__(
        self, name: str, numbers: Numbers, cells: Callable[[], pl.Series], na: Sequence[str] | None
    ) -> None:
        super().__init__(name)
        self._numbers = without_codes(numbers, na)
        self._fetch_cells = cells
        self._na = na

    def __len__(self) -> int:
        return len(self._numbers.values)

    @lazy
    def type(self) -> ColumnType:
        values = self._numbers.values
        if self._numbers.unreadable is not None:
            return "number" if is_mostly_read(self._numbers) else "label"
        is_empty = not len(values) or (math.isnan(values[0]) and np.isnan(values).all())
        return "empty" if is_empty else "number"

    @property
    def numbers(self) -> Numbers:
        return self._numbers

    @lazy
    def cells(self) -> pl.Series:
        return blank_codes(self._fetch_cells(), self._na)


class SeriesColumn(Column):
    """A Polars series of numbers, booleans, dates or times."""

    def __init__(self, name: str, series: pl.Series, na: Sequence[str] | None = None) -> None:
        super().__init__(name)
        if series.dtype == pl.Float32:  # As the decimal that it shows: 0.7, not 0.699999988.
            series = series.cast(pl.String).cast(pl.Float64)
        self._series = series
        self._na = na

    def __len__(self) -> int:
        return len(self._series)

    @lazy
    def type(self) -> ColumnType:
        dtype = self._series.dtype
        if self._series.null_count() == len(self):
            return "empty"
        if isinstance(dtype, pl.Datetime):
            return "instant" if dtype.time_zone else "datetime"
        return _TYPES.get(dtype.base_type(), "number")

    @lazy
    def numbers(self) -> Numbers:
        series, dtype = self._series, self._series.dtype
        if not dtype.is_temporal():
            return without_codes(Numbers(series.cast(pl.Float64).to_numpy()), self._na)
        ticks = series.to_physical().cast(pl.Float64).to_numpy()
        if isinstance(dtype, pl.Datetime | pl.Duration):
            ticks = ticks / _TICKS[dtype.time_unit]
        return Numbers(ticks / 1e9 if dtype == pl.Time else ticks, None, UNITS.get(self.type))

    @lazy
    def cells(self) -> pl.Series:
        series = self._series
        if series.dtype == pl.Duration:
            return pl.Series(self.numbers.values)
        if series.dtype.is_temporal():
            return _as_text(series, self.numbers)
        return blank_codes(series, self._na)


class DeferredColumn(Column):
    """A column that the request did not name, read only if it is used after all."""

    def __init__(self, name: str, length: int, read: Callable[[], Column]) -> None:
        super().__init__(name)
        self._length = length
        self._read = read

    @lazy
    def _column(self) -> Column:
        return self._read()

    def __len__(self) -> int:
        return self._length

    @property
    def type(self) -> ColumnType:
        return self._column.type

    @property
    def numbers(self) -> Numbers:
        return self._column.numbers

    @property
    def cells(self) -> pl.Series:
        return self._column.cells

    @lazy
    def labels(self) -> Labels:
        return self._column.labels


def is_mostly_read(numbers: Numbers) -> bool:
    if numbers.unreadable is None:
        return True
    return bool(np.count_nonzero(~np.isnan(numbers.values)) >= np.count_nonzero(numbers.unreadable))


def _as_text(moments: pl.Series, numbers: Numbers) -> pl.Series:
    """ISO text. Polars panics on a date that no calendar holds, so such a one stays a number."""
    limit = {DAYS: 9e7, SECONDS: 7e12}.get(numbers.unit or "", 86_400)
    is_outside = np.abs(numbers.values) >= limit
    if is_outside.any() or (moments.dtype == pl.Time and (numbers.values < 0).any()):
        return pl.Series(numbers.values)
    return moments.cast(pl.String).str.replace(r"\.0+(\+|-|$)", "$1")
