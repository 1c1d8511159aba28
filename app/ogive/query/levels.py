"""A column as ordered levels: its labels, or the buckets that hold its numbers."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ogive.core.results import Floats, Ints
from ogive.data.table import Column, Table
from ogive.problems import RequestError
from ogive.query.buckets import Buckets
from ogive.query.model import Use

UnsignedCodes = NDArray[np.unsignedinteger[Any]]

_NAME_BYTES = 80


class LevelCodes(NamedTuple):
    codes: UnsignedCodes
    """For each row, its level's place in the order. A missing value has the code `size`."""
    size: int
    names: Callable[[Ints], list[str]]
    """The names of some levels, given in order. There may be too many buckets to name them all."""


def levels_of(table: Table, use: Use) -> LevelCodes:
    column = table.column(use.column)
    return table.remember(
        ("levels", column.name, use.buckets),
        lambda: _of_buckets(column, use.buckets) if use.buckets else _of_labels(column),
        lambda levels: levels.codes.nbytes + _NAME_BYTES * levels.size,
        evict_first=True,
    )


def _of_buckets(column: Column, buckets: Buckets) -> LevelCodes:
    values = column.numbers.values
    starts = buckets.starts(np.where(np.isinf(values), np.nan, values))
    distinct: Floats = pl.Series(starts, nan_to_null=True).drop_nulls().unique().sort().to_numpy()
    codes = distinct.searchsorted(starts).astype(np.min_scalar_type(len(distinct)))
    return LevelCodes(codes, len(distinct), lambda chosen: buckets.names(distinct[chosen]))


def _of_labels(column: Column) -> LevelCodes:
    codes, names = column.labels
    if _needs_numbers_to_sort(column, names):
        with suppress(RequestError):  # A column of ambiguous numbers still has labels.
            values = np.empty(len(names) + 1)
            values[codes] = column.numbers.values
            values[-1] = np.nan
            order = values.argsort(kind="stable")
            codes = order.argsort().astype(codes.dtype).take(codes)
            names = [names[i] for i in order[:-1].tolist()]

    def names_of(chosen: Ints) -> list[str]:
        return names if len(chosen) == len(names) else [names[i] for i in chosen.tolist()]

    return LevelCodes(codes, len(names), names_of)


def _needs_numbers_to_sort(column: Column, names: list[str]) -> bool:
    """Labels come sorted as plain numbers or as text, which misplaces 12/31/2022 and $1,200."""
    if column.type in ("label", "empty"):
        return False
    return pl.Series(names, dtype=pl.String).cast(pl.Float64, strict=False).has_nulls()
