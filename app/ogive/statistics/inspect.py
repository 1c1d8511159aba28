from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from ogive.data.table import Column, Source, Table
from ogive.data.types import Kind
from ogive.problems import RequestError
from ogive.report import Caveat

_FIRST_ROWS = 5
_LONGEST_TEXT = 100


@dataclass
class ColumnReading:
    """How one column was read."""

    name: str
    type: Kind
    """What most of its cells are."""
    unit: str | None
    missing: int
    """Blank cells and, except in a text column, those that spell a missing value."""
    unreadable: int
    """Cells that are not of the column's type."""
    first: list[float | str | None]
    """Its first values: numbers as they were understood, and anything else as it was written."""
    problem: str | None
    """Why the column cannot be used, if it is ambiguous or has an unsupported type."""


@dataclass
class Inspection:
    source: Source
    columns: list[ColumnReading]
    warnings: list[Caveat]


def inspect_table(table: Table) -> Inspection:
    columns = [_reading(column) for column in table.columns]
    units = {column.name: column.unit for column in columns if column.unit}
    warnings = [Caveat(note.code, note.message) for note in table.notes]
    return Inspection(replace(table.source, units=units), columns, warnings)


def _reading(column: Column) -> ColumnReading:
    if column.kind == "text":
        return _as_written(column, None)
    try:
        numbers = column.numbers
    except RequestError as refusal:
        return _as_written(column, refusal.detail)
    unreadable = 0 if numbers.unreadable is None else int(np.count_nonzero(numbers.unreadable))
    missing = int(np.count_nonzero(np.isnan(numbers.values))) - unreadable
    first: list[float | str | None] = numbers.values[:_FIRST_ROWS].tolist()
    if column.kind == "date":
        first = _tidy(column.cells.head(_FIRST_ROWS)).to_list()
    return ColumnReading(column.name, column.kind, numbers.unit, missing, unreadable, first, None)


def _as_written(column: Column, problem: str | None) -> ColumnReading:
    try:
        cells = _tidy(column.cells)
    except RequestError as refusal:
        return ColumnReading(column.name, column.kind, None, 0, len(column), [], refusal.detail)
    first = cells.head(_FIRST_ROWS).to_list()
    return ColumnReading(column.name, column.kind, None, cells.null_count(), 0, first, problem)


def _tidy(cells: pl.Series) -> pl.Series:
    return cells.cast(pl.String).str.strip_chars().str.head(_LONGEST_TEXT).replace("", None)
