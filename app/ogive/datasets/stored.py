"""One version of a stored dataset, as a table whose columns and sorts outlive the request."""

import logging
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

import numpy as np
import polars as pl

from ogive.data.labels import Labels, encode_labels
from ogive.data.table import Column, Numbers, Table
from ogive.data.types import ColumnType
from ogive.datasets.cache import Cache
from ogive.datasets.manifest import DamageError, Manifest
from ogive.datasets.segments import Segment
from ogive.problems import RequestError
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.written import TextColumn
from ogive.readers.options import FileOptions

T = TypeVar("T")

_LABEL_BYTES = 64
_log = logging.getLogger("ogive")


def unknown_dataset() -> RequestError:
    return RequestError(
        "unknown-dataset",
        "There is no such dataset: it has expired, was deleted or belongs to another key. "
        "Store the data again with POST /v1/datasets.",
    )


@contextmanager
def reporting_damage(folder: Path) -> Iterator[None]:
    """Turns damage into a refusal. Another worker may also delete the dataset at any moment."""
    try:
        yield
    except DamageError as damage:
        if not folder.exists():
            raise unknown_dataset() from None
        _log.error("A stored file is damaged: %s/%s", folder.name, damage)
        raise RequestError(
            "damaged-dataset",
            f"The dataset is damaged on disk: its file {damage} is missing or fails its checksum. "
            "Delete the dataset, and store the data again.",
        ) from None


@dataclass
class Dataset:
    folder: Path
    manifest: Manifest
    segments: list[Segment]


class _RequestCache:
    """The worker's cache, as one request sees it. It also holds what is too large for that."""

    def __init__(self, dataset: Dataset, cache: Cache) -> None:
        self._dataset, self._cache = dataset, cache
        self._held: dict[Hashable, Any] = {}

    def get(
        self,
        key: Hashable,
        compute: Callable[[], T],
        size_of: Callable[[T], int],
        evict_first: bool,
    ) -> T:
        if key not in self._held:
            folder, version = self._dataset.folder, self._dataset.manifest.version
            self._held[key] = self._cache.get(folder, (version, key), compute, size_of, evict_first)
        value: T = self._held[key]
        return value


class StoredTable(Table):
    """Made for one request, so that only the cache holds memory between requests."""

    is_stored = True

    def __init__(self, dataset: Dataset, cache: Cache) -> None:
        manifest = dataset.manifest
        self.version = manifest.version
        self._cache = _RequestCache(dataset, cache)
        columns = [_StoredColumn(dataset, self._cache, i) for i in range(len(manifest.columns))]
        super().__init__(columns, manifest.source, list(manifest.notes))

    def remember(
        self,
        key: Hashable,
        compute: Callable[[], T],
        size_of: Callable[[T], int] | None = None,
        evict_first: bool = False,
    ) -> T:
        if size_of is None:
            return super().remember(key, compute)
        return self._cache.get(key, compute, size_of, evict_first)


class _StoredColumn(Column):
    def __init__(self, dataset: Dataset, cache: _RequestCache, position: int) -> None:
        self._dataset, self._cache, self._position = dataset, cache, position
        self._record = dataset.manifest.columns[position]
        super().__init__(self._record.name)

    def __len__(self) -> int:
        return self._record.length

    @property
    def type(self) -> ColumnType:
        return self._record.type

    @property
    def unit(self) -> str | None:
        return self._record.unit

    @property
    def numbers(self) -> Numbers:
        if refusal := self._record.numbers_refusal or self._record.cells_refusal:
            raise RequestError(*refusal)
        read = self._numbers_among_labels if self.type == "label" else self._read_numbers
        return self._cache.get(("numbers", self._position), read, lambda _: 9 * len(self), True)

    def _read_numbers(self) -> Numbers:
        segments, position = self._dataset.segments, self._position
        values, start, unreadable = np.empty(len(self)), 0, None
        with reporting_damage(self._dataset.folder):
            for segment in segments:
                stop = start + segment.piece(position).length
                segment.read_numbers(position, values[start:stop])
                start = stop
            if any(segment.piece(position).unreadable for segment in segments):
                unreadable = np.concatenate([each.unreadable(position) for each in segments])
        return Numbers(values, unreadable, self._record.unit)

    def _numbers_among_labels(self) -> Numbers:
        with reporting_damage(self._dataset.folder):
            has_codes = all(each.piece(self._position).numbers for each in self._dataset.segments)
        if has_codes:
            return self._read_numbers()
        manifest = self._dataset.manifest
        notation = Notation(FileOptions(**manifest.notation), manifest.source.delimiter or ",")
        return TextColumn(self.name, self.cells.cast(pl.String), notation).numbers

    @property
    def cells(self) -> pl.Series:
        parts = self._read_cells()
        return _joined([each.cast(pl.String) if each.dtype == pl.Enum else each for each in parts])

    @property
    def labels(self) -> Labels:
        return self._cache.get(("labels", self._position), self._read_labels, _weigh_labels, True)

    def _read_labels(self) -> Labels:
        """Where cells have a dictionary, only its entries are tidied and sorted."""
        parts = self._read_cells()
        entries = [
            part.dtype.categories.extend_constant(None, 1)
            if isinstance(part.dtype, pl.Enum)
            else part
            for part in parts
        ]
        codes, names = encode_labels(_joined(entries))
        by_part = np.split(codes, np.cumsum([len(each) for each in entries[:-1]], dtype=np.intp))
        for i, part in enumerate(parts):
            if part.dtype == pl.Enum:
                entry = part.to_physical().fill_null(len(by_part[i]) - 1)
                by_part[i] = by_part[i].take(entry.to_numpy())
        return Labels(np.concatenate(by_part), names)

    def _read_cells(self) -> list[pl.Series]:
        if self._record.cells_refusal:
            raise RequestError(*self._record.cells_refusal)
        with reporting_damage(self._dataset.folder):
            return [segment.cells(self._position) for segment in self._dataset.segments]


def _joined(parts: Sequence[pl.Series]) -> pl.Series:
    """Cells from files of several formats have only text in common."""
    if len({part.dtype for part in parts}) > 1:
        parts = [
            part.fill_nan(None).cast(pl.String).str.strip_suffix(".0")
            if part.dtype.is_float()
            else part.cast(pl.String)
            for part in parts
        ]
    return pl.concat(parts)


def _weigh_labels(labels: Labels) -> int:
    return labels.codes.nbytes + sum(map(len, labels.names)) + _LABEL_BYTES * len(labels.names)
