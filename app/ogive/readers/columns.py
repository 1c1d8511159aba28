"""A column backed by a Polars series."""

from functools import cached_property

import polars as pl

from ogive.readers.table import Column, Kind, Numbers


class SeriesColumn(Column):
    def __init__(self, name: str, series: pl.Series) -> None:
        super().__init__(name)
        self._series = series

    def __len__(self) -> int:
        return len(self._series)

    @cached_property
    def kind(self) -> Kind:
        present = len(self) - self._series.null_count()
        if not present:
            return "empty"
        if self._series.dtype == pl.Boolean:
            return "boolean"
        unreadable = self.numbers.unreadable
        return "number" if unreadable is None or unreadable.sum() < present / 2 else "text"

    @cached_property
    def numbers(self) -> Numbers:
        values = self._series.cast(pl.Float64, strict=False)
        if values.null_count() == self._series.null_count():
            return Numbers(values.to_numpy())
        return Numbers(
            values.to_numpy(), (values.is_null() & self._series.is_not_null()).to_numpy()
        )

    @property
    def cells(self) -> pl.Series:
        return self._series
