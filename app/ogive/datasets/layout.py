"""A table as files: a manifest, one Arrow file of numbers, and Arrow files of the other cells.

manifest.json    the format version, expiry time, source, notes and columns
numbers.arrow    every column's numbers, end to end, so that one mapping serves them all
cells-*.arrow    the cells of columns whose numbers do not spell them (text, `007`, `1.50`)
"""

import mmap
import struct
from pathlib import Path
from typing import Any, Literal

import msgspec
import numpy as np
import polars as pl

from ogive.core.results import Floats, Note
from ogive.data.table import Column, Source, Table
from ogive.data.types import Kind
from ogive.problems import Kind as ProblemKind
from ogive.problems import RequestError

Part = Literal["cells", "unreadable"]

FORMAT_VERSION = 1
MANIFEST = "manifest.json"
_NUMBERS = "numbers.arrow"
_COLUMNS_IN_A_FILE = 64
_SPELLABLE = {str(dtype): dtype for dtype in (pl.Float64, pl.Int64, pl.String)}


class ColumnRecord(msgspec.Struct):
    name: str
    kind: Kind
    length: int
    start: int
    """Where its numbers start in the file of numbers."""
    unit: str | None = None
    refusal: tuple[ProblemKind, str] | None = None
    """Why it has no numbers, if it reads in two ways."""
    spelled_as: str | None = None
    """The type in which its numbers spell its cells. None if the cells are in a file."""
    has_unreadable: bool = False


class Lease(msgspec.Struct):
    """The part of a manifest that every format version has."""

    version: int
    expires: float


class Manifest(Lease):
    source: Source
    notes: list[Note]
    columns: list[ColumnRecord]


class Draft:
    """A table with every column interpreted, as the bytes of its files."""

    def __init__(self, table: Table, expires: float) -> None:
        self.manifest = Manifest(FORMAT_VERSION, expires, table.source, table.notes, [])
        self._parts: dict[str, dict[str, Any]] = {}
        numbers = np.empty(sum(map(len, table.columns)))
        start = 0
        for position, column in enumerate(table.columns):
            numbers[start : start + len(column)] = self._add(position, column, start)
            start += len(column)
        self.files = {name: _arrow(parts, "lz4") for name, parts in self._parts.items()}
        self.files[_NUMBERS] = _arrow({"numbers": numbers}, "uncompressed")
        self.files[MANIFEST] = msgspec.json.encode(self.manifest)

    def _add(self, position: int, column: Column, start: int) -> Floats | float:
        record, cells = ColumnRecord(column.name, column.kind, len(column), start), column.cells
        self.manifest.columns.append(record)

        def keep(part: Part, content: object) -> None:
            file, name = _place(position, len(column), part)
            self._parts.setdefault(file, {})[name] = content

        try:
            numbers = column.numbers
        except RequestError as error:
            record.refusal = error.kind, error.detail
            keep("cells", cells)
            return np.nan
        record.unit = numbers.unit
        if numbers.unreadable is not None:
            record.has_unreadable = True
            keep("unreadable", numbers.unreadable)
        dtype = str(cells.dtype)
        if dtype in _SPELLABLE and spell(numbers.values, dtype).equals(cells):
            record.spelled_as = dtype
        else:
            keep("cells", cells)
        return numbers.values


def _arrow(columns: dict[str, Any], compression: Literal["uncompressed", "lz4"]) -> bytes:
    frame = pl.DataFrame(columns)
    one_batch = max(frame.height, 1)
    return frame.write_ipc(None, compression=compression, record_batch_size=one_batch).getvalue()


def spell(values: Floats, dtype: str) -> pl.Series:
    """Numbers as the cells that they are most simply written in."""
    cells = pl.Series(values, nan_to_null=True).cast(_SPELLABLE[dtype], strict=False)
    return cells.str.strip_suffix(".0") if cells.dtype == pl.String else cells


def _place(position: int, length: int, part: Part) -> tuple[str, str]:
    """The file and the name in it. Neighbours of one length share a file, as each costs a sync."""
    return f"cells-{position // _COLUMNS_IN_A_FILE}-{length}.arrow", f"{part} {position + 1}"


def read_part(folder: Path, position: int, length: int, part: Part) -> pl.Series:
    file_name, name = _place(position, length, part)
    with (folder / file_name).open("rb") as file:
        return pl.read_ipc(file, columns=[name]).to_series()


def map_numbers(folder: Path, count: int) -> Floats:
    """The numbers, mapped: workers share their pages. Polars would read them into a copy."""
    if not count:
        return np.empty(0)
    with (folder / _NUMBERS).open("rb") as file:
        mapped = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ)
    # One column without nulls, in one batch: the batch's body is the array itself.
    return np.frombuffer(mapped, "<f8", count, _first_batch_body(mapped))


def _first_batch_body(arrow: mmap.mmap) -> int:
    """Follows the footer, a FlatBuffers table (Arrow's File.fbs), to its first `Block`."""

    def number(code: str, at: int) -> int:
        return int(struct.unpack_from(f"<{code}", arrow, at)[0])

    footer = len(arrow) - 10 - number("i", len(arrow) - 10)
    table = footer + number("I", footer)
    field_offsets = table - number("i", table) + 4
    record_batches = table + number("H", field_offsets + 2 * 3)
    block = record_batches + number("I", record_batches) + 4
    return number("q", block) + number("i", block + 8)
