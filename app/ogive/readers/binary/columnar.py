"""Parquet, Arrow IPC and NumPy files, whose columns come typed."""

import io
import math
from functools import partial
from typing import Literal, NamedTuple

import numpy as np
import polars as pl
from numpy.lib import format as npy

from ogive.data.names import unique_names
from ogive.data.table import Column, Source, Table, Wanted
from ogive.problems import RequestError
from ogive.readers.binary.arrow_layout import is_plain_arrow
from ogive.readers.binary.sandbox import confined, damaged
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.typed import DeferredColumn, SeriesColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.options import FileOptions
from ogive.settings import enforce

Format = Literal["parquet", "arrow"]

_AS_TEXT = pl.Categorical, pl.Enum, pl.Null


class _Loaded(NamedTuple):
    names: list[str]
    rows: int
    series: dict[int, pl.Series]


def read_columnar(form: Format, content: bytes, options: FileOptions, wanted: Wanted) -> Table:
    def load(wanted: Wanted) -> _Loaded:
        if form == "parquet" or not is_plain_arrow(content):
            return confined(_load, content, form, wanted)
        try:
            return _load(content, form, wanted, is_in_place=True)
        except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, ValueError):
            raise damaged() from None

    def late(i: int) -> Column:
        return _column(names[i], load(Wanted([names[i]])).series[i], options)

    names, rows, series = load(wanted)
    columns = [
        _column(name, series[i], options)
        if i in series
        else DeferredColumn(name, rows, partial(late, i))
        for i, name in enumerate(names)
    ]
    return Table(columns, Source(form, rows))


def _load(content: bytes, form: Format, wanted: Wanted, is_in_place: bool = False) -> _Loaded:
    if form == "parquet":
        frame = pl.scan_parquet(content)
    elif content.startswith(b"ARROW1"):
        frame = pl.scan_ipc(content)
    else:
        frame = pl.read_ipc_stream(content).lazy()
    schema = frame.collect_schema()
    names, dtypes = unique_names(schema.names()), schema.dtypes()
    chosen = sorted(wanted.positions(names))
    selected = frame.select(_flat(pl.nth(i), dtypes[i]).alias(str(i)) for i in chosen)
    # Columns that need no unpacking are as quick to read as to count.
    early = selected.collect() if is_in_place and chosen else None
    rows = frame.select(pl.len()).collect().item() if early is None else len(early)
    enforce("max_values", rows * max(len(chosen), 1), "values")
    cells = selected.collect() if early is None else early
    # Rows can share one long string, which every later step would copy for each of them.
    enforce("max_body_bytes", sum(map(_text_bytes, cells)), "bytes of text after unpacking")
    series = (each.cast(pl.String) if each.dtype in _AS_TEXT else each for each in cells)
    return _Loaded(names, rows, dict(zip(chosen, series, strict=True)))


def _text_bytes(series: pl.Series) -> int:
    if series.dtype not in (pl.String, pl.Categorical, pl.Enum):
        return 0
    lengths = series.str.len_bytes() if series.dtype == pl.String else series.cat.len_bytes()
    return int(lengths.cast(pl.Int64).sum())


def _flat(column: pl.Expr, dtype: pl.DataType) -> pl.Expr:
    others = pl.Boolean, pl.String, *_AS_TEXT
    if dtype.is_numeric() or dtype.is_temporal() or dtype in others:
        return column
    return pl.when(column.is_not_null()).then(
        pl.lit("(nested)" if dtype.is_nested() else "(bytes)")
    )


def _column(name: str, series: pl.Series, options: FileOptions) -> Column:
    if series.dtype == pl.String:
        return TextColumn(name, series, Notation(options))
    return SeriesColumn(name, series, options.na)


def read_npy(content: bytes, options: FileOptions) -> Table:
    """A vector is the column `x`; a matrix has a row for each observation."""
    array = _npy_array(content)
    if fields := array.dtype.names:
        names, vectors = unique_names(fields), [array[name] for name in fields]
    elif array.ndim == 2:
        names, vectors = unique_names([""] * array.shape[1]), list(array.T)
    else:
        names, vectors = ["x"], [array]
    if any(vector.ndim != 1 or vector.dtype.kind not in "biufMmUS" for vector in vectors):
        raise _not_a_table()
    try:
        series = [_series(vector) for vector in vectors]
    except (ValueError, TypeError, OverflowError, SystemError, pl.exceptions.PolarsError):
        raise damaged() from None
    columns = [_column(name, each, options) for name, each in zip(names, series, strict=True)]
    return Table(columns, Source("npy", len(array)))


def _npy_array(content: bytes) -> np.ndarray:
    """A view of the content, so that the header's claims cost no memory."""
    stream = io.BytesIO(content)
    try:
        read_header = {1: npy.read_array_header_1_0}.get(
            npy.read_magic(stream)[0], npy.read_array_header_2_0
        )
        shape, is_fortran, dtype = read_header(stream)
    except Exception:  # The header is a Python literal, whose parser raises many things.
        raise damaged() from None
    if dtype.hasobject or not dtype.itemsize or len(shape) not in (1, 2) or min(shape) < 0:
        raise _not_a_table()
    enforce("max_columns", math.prod(shape[1:]), "columns")
    enforce("max_values", max(math.prod(shape), shape[0]) * len(dtype.names or "x"), "values")
    if math.prod(shape) * dtype.itemsize > len(content) - stream.tell():
        raise damaged()
    values = np.frombuffer(content, dtype, math.prod(shape), stream.tell())
    return values.reshape([int(size) for size in shape], order="F" if is_fortran else "C")


def _series(vector: np.ndarray) -> pl.Series:
    kind = vector.dtype.kind
    if kind in "US":
        text = vector.astype(f"<U{vector.dtype.itemsize // (4 if kind == 'U' else 1)}")
        text.tobytes().decode("utf-32-le")  # NumPy takes any four bytes for a character.
        return pl.Series(text.tolist(), dtype=pl.String)
    if kind in "Mm":
        is_day = kind == "M" and np.datetime_data(vector.dtype)[0] in "YMWD"
        return pl.Series(vector.astype(f"{kind}8[{'D' if is_day else 'us'}]"))
    if kind == "b":
        return pl.Series(vector != 0)
    with np.errstate(all="ignore"):
        return pl.Series(np.require(vector, f"{kind}8", ["C", "A"]))


def _not_a_table() -> RequestError:
    return RequestError(
        "unreadable-file",
        "A .npy file must hold a vector, a matrix or records, of real numbers, booleans, dates or "
        "text. Pickled objects are never read.",
    )
