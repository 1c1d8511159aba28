"""Parquet and Arrow IPC, by pyarrow."""

import re
from collections.abc import Callable, Iterable
from functools import partial
from typing import Literal, NamedTuple

import polars as pl
import pyarrow as pa
import pyarrow.parquet as pq
from stringzilla import contains

from ogive.data.names import unique_names
from ogive.data.table import Column, Source, Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.readers.binary.arrow_types import UnknownTypeError, to_series
from ogive.readers.cells.declared import RefusedColumn, series_column
from ogive.readers.cells.typed import DeferredColumn
from ogive.readers.options import FileOptions
from ogive.readers.sandbox import confined, damaged
from ogive.settings import enforce

ColumnarFormat = Literal["parquet", "arrow"]

_is_pandas_index = re.compile(r"__index_level_\d+__").fullmatch
# Each compressed buffer of Arrow starts as an LZ4 or a Zstandard frame does.
_COMPRESSED = b"\x04\x22\x4d\x18", b"\x28\xb5\x2f\xfd"
_SERIALLY = pa.ipc.IpcReadOptions(use_threads=False)


class _Contents(NamedTuple):
    schema: pa.Schema
    rows: int
    read: Callable[[int], pa.ChunkedArray]


class _Loaded(NamedTuple):
    names: list[str]
    rows: int
    series: dict[int, pl.Series | str]
    """For a column of a type that is not read, the name of that type."""


def read_columnar(
    form: ColumnarFormat, content: bytes, options: FileOptions, wanted: Wanted
) -> Table:
    def load(wanted: Wanted) -> _Loaded:
        if form == "parquet" or any(contains(content, start) for start in _COMPRESSED):
            return confined(_load, content, form, wanted)
        try:  # Plain Arrow is read in place, so its size is that of the file.
            return _load(content, form, wanted)
        except RequestError:
            raise
        except (Exception, pl.exceptions.PanicException):
            raise damaged() from None

    def column(i: int, loaded: _Loaded | None = None) -> Column:
        name = names[i]
        series = (loaded or load(Wanted([name]))).series[i]
        if isinstance(series, pl.Series):
            return series_column(name, series, options)
        reason = f"Column {quoted(name)} has the type {quoted(series)}, which is not read."
        return RefusedColumn(name, rows, f"{reason} Save it as numbers, dates or text.")

    loaded = names, rows, series = load(wanted)
    named = wanted._replace(everything=False).positions(names)
    columns = [
        column(i, loaded) if i in series else DeferredColumn(name, rows, partial(column, i))
        for i, name in enumerate(names)
        if i in named or not _is_pandas_index(name)
    ]
    return Table(columns, Source(form, rows))


def _load(content: bytes, form: ColumnarFormat, wanted: Wanted) -> _Loaded:
    schema, rows, read = _open_parquet(content) if form == "parquet" else _open_arrow(content)
    names = unique_names(schema.names)
    chosen = sorted(wanted.positions(names))
    enforce("max_values", rows * max(len(chosen), 1), "values")
    series: dict[int, pl.Series | str] = {}
    text_bytes = 0
    for i in chosen:
        array = read(i)
        array.validate(full=True)
        if len(array) != rows:
            raise damaged()
        try:
            series[i] = cells = to_series(schema.field(i), array)
        except UnknownTypeError as unknown:
            series[i] = str(unknown)
            continue
        # Rows can share one long string, which every later step would copy for each of them.
        if cells.dtype == pl.String:
            text_bytes += int(cells.str.len_bytes().cast(pl.Int64).sum())
            enforce("max_body_bytes", text_bytes, "bytes of text after unpacking")
    return _Loaded(names, rows, series)


def _open_parquet(content: bytes) -> _Contents:
    # In nanoseconds, the old timestamps of Hive and Spark overflow after the year 2262.
    open_file = partial(pq.ParquetFile, pa.py_buffer(content), coerce_int96_timestamp_unit="us")
    schema = open_file().schema_arrow
    text = [field.name for field in schema if field.type in (pa.string(), pa.large_string())]
    file = open_file(read_dictionary=text)

    def read(i: int) -> pa.ChunkedArray:
        name = schema.names[i]
        found = file.read([name], use_threads=False)
        places = found.schema.get_all_field_indices(name)
        return found.column(places[schema.names[:i].count(name)])

    return _Contents(schema, file.metadata.num_rows, read)


def _open_arrow(content: bytes) -> _Contents:
    batches: Iterable[pa.RecordBatch]
    if content.startswith(b"ARROW1"):
        reader = pa.ipc.open_file(pa.py_buffer(content), options=_SERIALLY)
        batches = map(reader.get_batch, range(reader.num_record_batches))
    else:
        batches = reader = pa.ipc.open_stream(pa.py_buffer(content), options=_SERIALLY)
    kept = []
    for batch in batches:
        kept.append(batch)
        # A file may list one batch many times, and each of its columns has a fixed cost.
        enforce("max_values", 25 * (len(kept) - 1) * len(reader.schema), "values")
    table = pa.Table.from_batches(kept, reader.schema)
    return _Contents(reader.schema, table.num_rows, table.column)
