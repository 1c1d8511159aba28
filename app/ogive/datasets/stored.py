"""A stored dataset as a table, whose selections outlive the request."""

from collections.abc import Callable, Hashable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import TypeVar

import polars as pl

from ogive.core.results import Floats
from ogive.data.labels import Labels, encode_labels
from ogive.data.table import Column, Numbers, Table
from ogive.data.types import UNITS, ColumnType
from ogive.datasets.cache import Cache
from ogive.datasets.layout import Manifest, Part, read_part, spell
from ogive.problems import RequestError

T = TypeVar("T")

_LABEL_BYTES = 64
_HAS_OFFSET = r"(?i):[0-9.]+\s?(?:[ap]m)?\s?(?:z|utc|gmt|[-+][0-9]{2})"


def unknown_dataset() -> RequestError:
    return RequestError(
        "unknown-dataset",
        "There is no such dataset: it has expired, was deleted or belongs to another key. "
        "Store the data again with POST /v1/datasets.",
    )


@contextmanager
def reading() -> Iterator[None]:
    """Another worker may delete a dataset at any moment."""
    try:
        yield
    except FileNotFoundError:
        raise unknown_dataset() from None


@dataclass
class Dataset:
    folder: Path
    manifest: Manifest
    numbers: Floats
    cache: Cache

    def recall(
        self,
        key: Hashable,
        compute: Callable[[], T],
        weigh: Callable[[T], int],
        is_spare: bool = False,
    ) -> T:
        return self.cache.get(self.folder, key, compute, weigh, is_spare)


class StoredTable(Table):
    """Made for one request, so that only the cache holds memory between requests."""

    is_kept = True

    def __init__(self, dataset: Dataset) -> None:
        manifest = dataset.manifest
        columns = [_StoredColumn(dataset, position) for position in range(len(manifest.columns))]
        super().__init__(columns, manifest.source, list(manifest.notes))
        self._dataset = dataset

    def remember(
        self,
        key: Hashable,
        compute: Callable[[], T],
        weigh: Callable[[T], int] | None = None,
        is_spare: bool = False,
    ) -> T:
        if weigh is None:
            return super().remember(key, compute)
        return super().remember(key, lambda: self._dataset.recall(key, compute, weigh, is_spare))


class _StoredColumn(Column):
    def __init__(self, dataset: Dataset, position: int) -> None:
        self._dataset, self._position = dataset, position
        self._record = dataset.manifest.columns[position]
        super().__init__(self._record.name)

    def __len__(self) -> int:
        return self._record.length

    @cached_property
    def type(self) -> ColumnType:
        """Format version 1 has only the kind and the unit. An offset shows in the cells."""
        kind, unit = self._record.kind, self._record.unit
        if unit == UNITS["instant"]:
            first = self.cells.drop_nulls().head(1000).cast(pl.String)
            return "instant" if first.str.contains(_HAS_OFFSET).any() else "datetime"
        temporal = (each for each in UNITS if UNITS[each] == unit)
        return next(temporal, "label" if kind == "text" else kind)

    @cached_property
    def numbers(self) -> Numbers:
        if self._record.refusal:
            raise RequestError(*self._record.refusal)
        return self._dataset.recall(("numbers", self._position), self._numbers, lambda _: len(self))

    def _numbers(self) -> Numbers:
        record = self._record
        values = self._dataset.numbers[record.start : record.start + record.length]
        unreadable = self._read("unreadable").to_numpy() if record.has_unreadable else None
        return Numbers(values, unreadable, record.unit)

    @property
    def cells(self) -> pl.Series:
        dtype = self._record.spelled_as
        return spell(self.numbers.values, dtype) if dtype else self._read("cells")

    @cached_property
    def labels(self) -> Labels:
        return self._dataset.recall(
            ("labels", self._position),
            lambda: encode_labels(self.cells),
            lambda labels: labels.codes.nbytes + _weigh_names(labels.names),
        )

    def _read(self, part: Part) -> pl.Series:
        with reading():
            return read_part(self._dataset.folder, self._position, len(self), part)


def _weigh_names(names: list[str] | None) -> int:
    return sum(map(len, names or ())) + _LABEL_BYTES * len(names or ())
