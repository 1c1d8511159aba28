"""NumPy's .npy files."""

import io
import math
from typing import Any

import numpy as np
import polars as pl
from numpy.lib import format as npy

from ogive.data.names import unique_names
from ogive.data.table import Source, Table
from ogive.problems import RequestError
from ogive.readers.cells.declared import series_column
from ogive.readers.options import FileOptions
from ogive.readers.sandbox import damaged
from ogive.settings import enforce


def read_npy(content: bytes, options: FileOptions) -> Table:
    """A vector is the column `x`; a matrix has a row for each observation."""
    array = _array(content)
    if fields := array.dtype.names:
        names, vectors = list(fields), [array[name] for name in fields]
    elif array.ndim == 2:
        names, vectors = [""] * array.shape[1], list(array.T)
    else:
        names, vectors = ["x"], [array]
    if any(vector.ndim != 1 or vector.dtype.kind not in "biufMmUS" for vector in vectors):
        raise _not_a_table()
    try:
        if content[6] == 3:  # Version 3 has its header in UTF-8, which was read as Latin-1.
            names = [name.encode("latin-1").decode() for name in names]
        series = [_text(each) if each.dtype.kind in "US" else from_numpy(each) for each in vectors]
    except (ValueError, TypeError, OverflowError, SystemError, pl.exceptions.PolarsError):
        raise damaged() from None
    named = zip(unique_names(names), series, strict=True)
    return Table([series_column(*each, options) for each in named], Source("npy", len(array)))


def _array(content: bytes) -> np.ndarray:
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


def _text(vector: np.ndarray) -> pl.Series:
    if vector.dtype.kind == "S":
        return pl.Series([cell.decode() for cell in vector.tolist()], dtype=pl.String)
    text = vector.astype(f"<U{vector.dtype.itemsize // 4}")
    text.tobytes().decode("utf-32-le")  # NumPy takes any four bytes for a character.
    return pl.Series(text.tolist(), dtype=pl.String)


def from_numpy(vector: Any) -> pl.Series:
    """Of numbers, booleans, dates or durations, with any byte order and unit."""
    kind, size = vector.dtype.kind, vector.dtype.itemsize
    if kind in "Mm":
        unit = np.datetime_data(vector.dtype)[0]
        is_day = kind == "M" and unit in "YMWD"
        unit = "D" if is_day else "ns" if unit in ("ns", "ps", "fs", "as") else "us"
        return pl.Series(vector.astype(f"{kind}8[{unit}]"))
    if kind == "b":
        return pl.Series(vector != 0)
    if kind == "f" and size == 2:  # As the shortest decimal that it stands for.
        distinct, codes = np.unique(vector, return_inverse=True)
        return pl.Series(distinct.astype(str).astype(np.float64)[codes])
    with np.errstate(all="ignore"):
        return pl.Series(np.require(vector, f"{kind}{min(size, 8)}", ["C", "A"]))


def _not_a_table() -> RequestError:
    return RequestError(
        "unreadable-file",
        "A .npy file must hold a vector, a matrix or records, of real numbers, booleans, dates or "
        "text. Pickled objects are never read.",
    )
