"""The first version of a dataset from a table, and the next one from an append."""

import time
from dataclasses import dataclass, replace
from hashlib import blake2b
from pathlib import Path
from typing import Any

import polars as pl
from msgspec import structs

from ogive.core.results import Note
from ogive.data.names import NameIndex
from ogive.data.table import Column, Table
from ogive.data.types import ColumnType
from ogive.datasets.cache import Cache
from ogive.datasets.manifest import ColumnRecord, Manifest
from ogive.datasets.segments import Segment, encode_segment
from ogive.datasets.stored import Dataset, StoredTable
from ogive.problems import RequestError, quoted, suggestion
from ogive.readers.cells.typed import SeriesColumn
from ogive.readers.options import FileOptions
from ogive.settings import MIB, enforce

SMALL_SEGMENT_BYTES = MIB
"""A small append rewrites a last segment under this size, so that segments stay few."""

_NOTATION_OPTIONS = {"na", "keep_na", "decimal", "date_order", "first_year", "clock"}
_MOST_NOTES = 20
_DIGEST_BYTES = 8
_RECEIPT_BYTES = 2 * _DIGEST_BYTES
_MOST_RECEIPTS = 10_000
_TYPE_NAMES: dict[ColumnType, str] = {
    "number": "numbers",
    "date": "dates",
    "datetime": "timestamps with no offset",
    "instant": "timestamps with an offset",
    "time": "times of day",
    "duration": "durations",
    "boolean": "booleans",
    "label": "text",
}


def first_version(
    folder: Path, table: Table, owner: str, ttl: float, options: FileOptions
) -> Dataset:
    records = [_record(column) for column in table.columns]
    segment = encode_segment(records, table.columns)
    notation = options.model_dump(include=_NOTATION_OPTIONS, exclude_unset=True)
    manifest = Manifest(
        time.time() + ttl,
        ttl,
        owner,
        table.source,
        table.notes,
        records,
        [segment.record],
        notation,
    )
    return Dataset(folder, manifest, [segment])


def _record(column: Column) -> ColumnRecord:
    record = ColumnRecord(column.name, column.type, len(column))
    try:
        if record.type == "label":
            column.cells  # noqa: B018 (it raises for a type that cannot be read)
        else:
            record.unit = column.numbers.unit
    except RequestError as error:
        if record.type == "label":
            record.cells_refusal = error.kind, error.detail
        else:
            record.numbers_refusal = error.kind, error.detail
    return record


@dataclass
class EncodedRows:
    """An append, encoded before the store is locked."""

    records: list[ColumnRecord]
    """In the order of the dataset's columns."""
    segment: Segment
    notes: list[Note]


def new_rows(manifest: Manifest, table: Table) -> EncodedRows:
    """Columns match by name. One that the table lacks is missing in its rows."""
    if len({each.length for each in manifest.columns}) > 1 or len({*map(len, table.columns)}) > 1:
        raise _mismatch("Columns of unequal lengths make no rows. Fill their gaps with null.")
    names = [record.name for record in manifest.columns]
    index, length = NameIndex(names), max(map(len, table.columns), default=0)
    given: dict[int, Column] = {}
    for column in table.columns if length else ():
        position = index.find(column.name)
        if position is None:
            hint = suggestion(column.name, names)
            raise _mismatch(f"The dataset has no column {quoted(column.name)}. {hint}")
        if position in given:
            raise _mismatch(f"Column {quoted(names[position])} is given twice.")
        given[position] = column
    absent = SeriesColumn("", pl.repeat(None, length, dtype=pl.Float64, eager=True))
    columns = [given.get(position, absent) for position in range(len(names))]
    records = [_appended_record(*pair) for pair in zip(manifest.columns, columns, strict=True)]
    notes = [
        Note("column_absent", f"Appended rows had no column {quoted(name)}: it is missing there.")
        for position, name in enumerate(names)
        if length and position not in given
    ]
    return EncodedRows(records, encode_segment(records, columns), [*table.notes, *notes])


def _appended_record(old: ColumnRecord, column: Column) -> ColumnRecord:
    new = _record(column)
    # Text that happens to be all digits, as a few codes may be, is still text.
    if old.type == "label" and not new.cells_refusal and column.cells.dtype == pl.String:
        return ColumnRecord(old.name, "label", new.length)
    return new


def next_version(dataset: Dataset, rows: EncodedRows, key: str | None) -> Dataset:
    """The dataset itself if it already has the append with this Idempotency-Key."""
    old = dataset.manifest
    receipt = b"" if key is None else _digest(key.encode()) + _digest(rows.segment.record.index)
    if receipt and _was_received(old.receipts, receipt):
        return dataset
    columns = [_grown(*pair) for pair in zip(old.columns, rows.records, strict=True)]
    length = columns[0].length if columns else 0
    enforce("max_values", length, "rows in a dataset")
    segments = [*dataset.segments, rows.segment]
    if all(each.record.size < SMALL_SEGMENT_BYTES for each in segments[-2:]):
        segments[-2:] = [_merged(dataset, columns, segments[-2:])]
    manifest = structs.replace(
        old,
        version=old.version + 1,
        expires=time.time() + old.ttl,
        source=replace(old.source, rows=length),
        notes=list(dict.fromkeys([*old.notes, *rows.notes]))[: max(len(old.notes), _MOST_NOTES)],
        columns=columns,
        segments=[segment.record for segment in segments],
        receipts=(old.receipts + receipt)[-_MOST_RECEIPTS * _RECEIPT_BYTES :],
    )
    return Dataset(dataset.folder, manifest, segments)


def _grown(old: ColumnRecord, new: ColumnRecord) -> ColumnRecord:
    length = old.length + new.length
    if new.type == "empty":
        return structs.replace(old, length=length)
    refusal = new.numbers_refusal or new.cells_refusal
    if refusal and not (old.numbers_refusal or old.cells_refusal):
        raise RequestError(*refusal)
    if old.type == "empty":
        return structs.replace(new, name=old.name, length=length)
    held, sent = _TYPE_NAMES[old.type], _TYPE_NAMES[new.type]
    if held == sent and old.unit != new.unit and not (refusal or old.numbers_refusal):
        held, sent = (
            f"numbers in {quoted(unit)}" if unit else "numbers with no unit"
            for unit in (old.unit, new.unit)
        )
    if held != sent:
        raise _mismatch(f"Column {quoted(old.name)} holds {held}, but the new rows have {sent}.")
    return structs.replace(old, length=length)


def _merged(dataset: Dataset, columns: list[ColumnRecord], segments: list[Segment]) -> Segment:
    records = [
        structs.replace(record, length=sum(each.piece(position).length for each in segments))
        for position, record in enumerate(columns)
    ]
    part = Dataset(dataset.folder, structs.replace(dataset.manifest, columns=records), segments)
    return encode_segment(records, StoredTable(part, Cache(0)).columns)


def _digest(content: Any) -> bytes:
    return blake2b(repr(content).encode(), digest_size=_DIGEST_BYTES).digest()


def _was_received(receipts: bytes, receipt: bytes) -> bool:
    start = receipts.find(receipt[:_DIGEST_BYTES])
    if start >= 0 and not receipts.startswith(receipt, start):
        raise RequestError(
            "invalid-option", "This Idempotency-Key was used for other rows. Send a new key."
        )
    return start >= 0


def _mismatch(cause: str) -> RequestError:
    return RequestError("columns-differ", f"{cause} Nothing was appended.")
