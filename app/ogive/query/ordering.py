"""A table's rows in the order of their groups, and its columns in that same order.

The order does not depend on any filter, so a stored table keeps it between requests. If it is by
value within each group too, a filter leaves sorted values and nothing has to be sorted again.
"""

from collections.abc import Callable, Hashable
from typing import Any, NamedTuple, TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from ogive.core.results import Ints, Mask
from ogive.data.table import Table
from ogive.query.levels import UnsignedCodes, levels_of
from ogive.query.model import Use
from ogive.query.yes_no import numbers_of
from ogive.settings import current_settings

Scalar = TypeVar("Scalar", bound=np.generic)
GroupKey = dict[str, str | None]

_RADIX_SORTED = 2**16
"""NumPy sorts codes of up to 16 bits in linear time."""
_POLARS_FILTERS_FROM = 50_000


class _Order(NamedTuple):
    rows: NDArray[np.integer[Any]] | None
    """The input's row at each position. None if the order is the input's own."""
    bounds: Ints
    """Where each group starts, followed by the number of rows."""


class OrderedRows:
    def __init__(
        self, table: Table, length: int, keys: tuple[Use, ...] = (), sorted_by: Use | None = None
    ) -> None:
        self.table, self.keys, self._sorted_by = table, keys, sorted_by
        self.is_sorted = sorted_by is not None
        self.name = "order", keys, sorted_by
        order = _Order(None, np.array([0, length]))
        if keys or sorted_by:
            order = table.remember(self.name, self._sort, lambda new: sum(map(bytes_of, new)))
        self.rows, self.bounds = order

    def _sort(self) -> _Order:
        rows = None
        if use := self._sorted_by:
            column = self.table.column(use.column)
            values = levels_of(self.table, use).codes if use.labels else numbers_of(column).values
            rows = np.fmin(values, np.inf).argsort()  # NumPy's fast sort cannot take NaN.
        if not self.keys:
            assert rows is not None
            return _Order(_narrowed(rows), np.array([0, len(rows)]))
        codes = self._group_codes()
        if rows is None:
            rows = codes.argsort(kind="stable")
        else:
            rows = rows.take(codes.take(rows).argsort(kind="stable"))
        sizes = np.bincount(codes)
        return _Order(_narrowed(rows), np.append(0, sizes[sizes > 0].cumsum()))

    def _group_codes(self) -> UnsignedCodes:
        codes: Any = 0
        span = 1
        for key in self.keys:
            levels = levels_of(self.table, key)
            codes = levels.codes if span == 1 else np.int64(levels.size + 1) * codes + levels.codes
            span *= levels.size + 1
            if span > _RADIX_SORTED:
                codes = pl.Series(codes).rank("dense").to_numpy()
                span = int(codes.max()) + 1
        narrow: UnsignedCodes = codes.astype(np.min_scalar_type(span - 1), copy=False)
        return narrow

    def group_keys(self, groups: Ints) -> list[GroupKey]:
        if not self.keys:
            return [{}]
        every = np.arange(len(self.bounds) - 1)
        if not self.table.is_stored or len(every) > current_settings().max_groups:
            return self._name(groups)
        keys = self.table.remember(
            (self.name, "keys"), lambda: self._name(every), _bytes_of_keys, evict_first=True
        )
        return [keys[i] for i in groups.tolist()]

    def _name(self, groups: Ints) -> list[GroupKey]:
        assert self.rows is not None
        first_rows, columns = self.rows[self.bounds[groups]], []
        for key in self.keys:
            levels = levels_of(self.table, key)
            used, places = np.unique(levels.codes[first_rows], return_inverse=True)
            names = [*levels.names(used[used < levels.size].astype(np.int64)), None]
            columns.append([names[place] for place in places.tolist()])
        titles = [key.column for key in self.keys]
        return [dict(zip(titles, each, strict=True)) for each in zip(*columns, strict=True)]

    def take(self, values: NDArray[Scalar]) -> NDArray[Scalar]:
        return values if self.rows is None else values.take(self.rows)

    def remember(self, name: Hashable, compute: Callable[[], NDArray[Scalar]]) -> NDArray[Scalar]:
        """An array that a filter reads, put in this order and cached."""
        if self.rows is None:
            return compute()
        return self.table.remember(
            (self.name, name), lambda: self.take(compute()), bytes_of, evict_first=True
        )

    def count(self, marked: Mask | None) -> Ints:
        """How many rows of each group are marked. None marks all."""
        if marked is None:
            return np.diff(self.bounds)
        if len(self.bounds) == 2:
            return np.array([np.count_nonzero(marked)])
        # Counting bits, 64 rows at a time, is ten times as fast as adding booleans.
        words = np.zeros(len(marked) // 64 + 1, "<u8")
        packed = np.packbits(marked, bitorder="little")
        words.view(np.uint8)[: len(packed)] = packed
        word, bit = np.divmod(self.bounds, 64)
        through = np.bitwise_count(words).cumsum(dtype=np.int64)[word]
        before: Ints = through - np.bitwise_count(words[word] >> bit.astype(np.uint64))
        return np.diff(before)

    def input_rows(self, marked: Mask) -> Ints:
        """The input's rows that are marked, in this order."""
        return marked.nonzero()[0] if self.rows is None else self.rows[marked].astype(np.int64)


def compress(values: NDArray[Scalar], kept: Mask | None) -> NDArray[Scalar]:
    if kept is None:
        return values
    if len(values) < _POLARS_FILTERS_FROM:
        return values[kept]
    return pl.Series(values).filter(pl.Series(kept)).to_numpy()  # Twice as fast as NumPy.


def _narrowed(rows: Ints) -> NDArray[np.integer[Any]]:
    return rows.astype(np.uint32) if len(rows) < 2**32 else rows


def _bytes_of_keys(keys: list[GroupKey]) -> int:
    return sum(200 + sum(map(len, filter(None, key.values()))) for key in keys)


def bytes_of(array: NDArray[Any] | None) -> int:
    return 0 if array is None else array.nbytes
