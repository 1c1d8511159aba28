"""A column of any Arrow type as a Polars series of numbers, dates, booleans or text."""

import json
from contextlib import suppress
from uuid import UUID
from zoneinfo import ZoneInfo

import polars as pl
import pyarrow as pa

from ogive.readers.binary.npy import from_numpy

# A pandas Period counts from 1970: NumPy's unit, the units in a period, and the start of period 0.
_PERIODS = {
    **dict.fromkeys(["Y-DEC", "A-DEC"], ("Y", 1, 0)),
    "Q-DEC": ("M", 3, 0),
    "M": ("M", 1, 0),
    "W-SUN": ("D", 7, -10),
    "D": ("D", 1, 0),
    **dict.fromkeys(["h", "H"], ("h", 1, 0)),
    **dict.fromkeys(["min", "T"], ("m", 1, 0)),
    **dict.fromkeys(["s", "S"], ("s", 1, 0)),
}
_TEXT = pa.string(), pa.large_string(), pa.string_view(), pa.null()
_BYTES = pa.binary(), pa.large_binary(), pa.binary_view()


class UnknownTypeError(Exception):
    """Its argument is the name of the type."""


def to_series(field: pa.Field, array: pa.ChunkedArray) -> pl.Series:
    if not len(array):
        return pl.Series(dtype=pl.String)
    metadata = field.metadata or {}
    name = metadata.get(b"ARROW:extension:name", b"").decode(errors="replace")
    return _convert(array, name, metadata.get(b"ARROW:extension:metadata", b"{}"))


def _convert(array: pa.ChunkedArray, extension: str, details: bytes) -> pl.Series:
    """`extension` names a type that is built on the array's own, and `details` are its JSON."""
    dtype, types = array.type, pa.types
    if types.is_dictionary(dtype):
        return pl.concat(
            _convert(pa.chunked_array([part.dictionary]), extension, details).gather(
                pl.Series(part.indices)
            )
            for part in array.chunks
        )
    if isinstance(dtype, pa.BaseExtensionType):
        details = dtype.__arrow_ext_serialize__() if isinstance(dtype, pa.ExtensionType) else b"{}"
        storage = pa.chunked_array([part.storage for part in array.chunks], dtype.storage_type)
        return _convert(storage, dtype.extension_name, details)
    if extension == "pandas.period":
        return _period_starts(array, json.loads(details)["freq"])
    if extension == "arrow.uuid":
        return pl.Series(
            [each and str(UUID(bytes=each)) for each in array.to_pylist()], dtype=pl.String
        )
    if extension == "arrow.bool8":
        return pl.Series(array) != 0
    if extension not in ("", "arrow.json") and not types.is_struct(dtype):
        raise UnknownTypeError(extension)
    if types.is_struct(dtype) and dtype.names == ["left", "right"]:
        return _intervals(array, json.loads(details).get("closed", "right"))
    if dtype in _BYTES or types.is_fixed_size_binary(dtype):
        return _decoded(pl.Series(array.cast(pa.large_binary())))
    if types.is_decimal(dtype):
        text = pl.Series(array.cast(pa.large_string()))
        return text.cast(pl.Decimal(38, dtype.scale) if _fits_polars(dtype) else pl.Float64)
    if types.is_timestamp(dtype) and dtype.tz and not _is_named_zone(dtype.tz):
        return pl.Series(array.cast(pa.timestamp(dtype.unit, "UTC")))
    if types.is_date(dtype):
        return pl.Series(array.cast(pa.date32(), safe=False))
    if dtype in _TEXT:
        return pl.Series(array).cast(pl.String)
    if not types.is_primitive(dtype) or types.is_interval(dtype):
        raise UnknownTypeError(str(dtype).partition("<")[0])
    if types.is_float16(dtype):
        return from_numpy(array.to_numpy())
    return pl.Series(array)


def _period_starts(ordinals: pa.ChunkedArray, frequency: str) -> pl.Series:
    if frequency not in _PERIODS:
        raise UnknownTypeError(f"pandas.period of {frequency}")
    unit, step, start = _PERIODS[frequency]
    counts = pl.Series(ordinals) * step + start
    return from_numpy(counts.fill_null(-(2**63)).to_numpy().view(f"M8[{unit}]"))  # That is NaT.


def _intervals(array: pa.ChunkedArray, closed: str) -> pl.Series:
    """Written as pandas writes them: (0, 18]."""
    left, right = (_convert(ends, "", b"{}").cast(pl.String) for ends in array.flatten())
    opening = "[" if closed in ("left", "both") else "("
    return opening + left + ", " + right + ("]" if closed in ("right", "both") else ")")


def _decoded(cells: pl.Series) -> pl.Series:
    with suppress(pl.exceptions.ComputeError):
        return cells.cast(pl.String)
    return cells.bin.encode("hex")


def _fits_polars(decimal: pa.DataType) -> bool:
    return bool(0 <= decimal.scale <= decimal.precision <= 38)


def _is_named_zone(zone: str) -> bool:
    """Polars takes no offset, such as +05:30, for a zone."""
    with suppress(KeyError, ValueError, OSError, pl.exceptions.PolarsError):
        pl.Series(dtype=pl.Datetime).dt.convert_time_zone(ZoneInfo(zone).key)
        return True
    return False
