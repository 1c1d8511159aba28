"""Columns of the types that a file declares."""

import polars as pl

from ogive.core.lazy import lazy
from ogive.data.table import Column, Numbers
from ogive.data.types import ColumnType
from ogive.problems import RequestError
from ogive.readers.cells.missing import blank_codes
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.typed import SeriesColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.options import FileOptions


def series_column(name: str, series: pl.Series, options: FileOptions) -> Column:
    """Text is a label even if it is all digits, as a postcode is."""
    if series.dtype in (pl.String, pl.Categorical, pl.Enum, pl.Null):
        return TextColumn(name, series.cast(pl.String), Notation(options), declared="label")
    return SeriesColumn(name, series, options.na)


class CodedColumn(SeriesColumn):
    """Numbers, of which some or all stand for labels: 1 for "male"."""

    def __init__(
        self, name: str, codes: pl.Series, labels: dict[float, str], options: FileOptions
    ) -> None:
        super().__init__(name, codes, options.na)
        self._labels = pl.Series(self.numbers.values).replace_strict(
            labels, default=None, return_dtype=pl.String
        )

    @lazy
    def type(self) -> ColumnType:
        """A scale whose ends alone have labels is still a number."""
        present = len(self) - self._codes.null_count()
        if not present:
            return "empty"
        return "label" if self._labels.count() == present else "number"

    @property
    def has_codes(self) -> bool:
        return True

    @property
    def _codes(self) -> pl.Series:
        return pl.Series(self.numbers.values, nan_to_null=True)

    @lazy
    def cells(self) -> pl.Series:
        unlabelled = self._codes.cast(pl.String).str.strip_suffix(".0")
        return blank_codes(self._labels.fill_null(unlabelled), self._na)


class RefusedColumn(Column):
    """One that cannot be read. The table's other columns can still be used."""

    def __init__(self, name: str, length: int, reason: str) -> None:
        super().__init__(name)
        self._length = length
        self._reason = reason

    def __len__(self) -> int:
        return self._length

    @property
    def type(self) -> ColumnType:
        return "label"

    @property
    def numbers(self) -> Numbers:
        raise RequestError("invalid-value", self._reason)

    @property
    def cells(self) -> pl.Series:
        raise RequestError("invalid-value", self._reason)
