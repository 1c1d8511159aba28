"""One JSON array as a column."""

from contextlib import suppress
from typing import Any

import msgspec
import numpy as np
import polars as pl

from ogive.data.table import Column, Numbers
from ogive.problems import RequestError, quoted
from ogive.readers.cells.missing import blank_codes
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.spelling import MISSING
from ogive.readers.cells.typed import NumberColumn, SeriesColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.json.numbers import LEAST_BYTES_FOR_POLARS, flat_numbers
from ogive.readers.json.syntax import Span, enforce_depth, parse
from ogive.readers.options import FileOptions
from ogive.readers.tally import tally

_NULL = type(None)


def array_column(name: str, array: Span, options: FileOptions) -> Column:
    if (values := flat_numbers(array)) is not None:
        numbers = Numbers(values)
        return NumberColumn(name, numbers, lambda: _number_cells(numbers, array), options.na)
    if (strings := _flat_strings(array)) is not None:
        return TextColumn(name, strings, Notation(options))
    return items_column(name, parse(array), options)


def items_column(name: str, items: list[Any], options: FileOptions) -> Column:
    types = set(map(type, items)) - {_NULL}
    if types == {str}:
        return TextColumn(name, pl.Series(items, dtype=pl.String), Notation(options))
    if types == {bool}:
        return SeriesColumn(name, pl.Series(items, dtype=pl.Boolean))
    if types <= {int, float}:
        numbers = Numbers(_floats(name, items))
        return NumberColumn(name, numbers, lambda: _number_cells(numbers, items), options.na)
    if types == {bool, str}:
        return TextColumn(name, _as_text(items), Notation(options))
    enforce_depth(items, 2)
    cells = _as_text(items)
    values = _floats(name, [item if type(item) in (int, float) else None for item in items])
    is_missing = blank_codes(cells, options.na).str.contains(rf"^\s*{MISSING}\s*$").fill_null(True)
    is_nested = np.array([type(item) in (list, dict) for item in items])
    unreadable = np.isnan(values) & (is_nested | ~is_missing.to_numpy())
    numbers = Numbers(values, unreadable if unreadable.any() else None)
    as_text = TextColumn(name, cells, Notation(options))
    return NumberColumn(name, numbers, lambda: as_text.cells, options.na)


def _floats(name: str, items: list[Any]) -> Any:
    try:
        return np.array(items, np.float64)
    except OverflowError:
        raise RequestError(
            "malformed-body", f"Column {quoted(name)} holds a number beyond what float64 can hold."
        ) from None


def _number_cells(numbers: Numbers, written: Span | list[Any]) -> pl.Series:
    """The values serve as labels, unless float64 may have lost digits of them."""
    cells = pl.Series(numbers.values, nan_to_null=True)
    if (np.abs(numbers.values) >= 2**53).any():
        return _as_text(parse(written) if isinstance(written, Span) else written)
    whole = cells.cast(pl.Int64)
    return whole if (whole == cells).all() else cells


def _as_text(items: list[Any]) -> pl.Series:
    def text(item: Any) -> str | None:
        if item is None or type(item) is str:
            return item
        return msgspec.json.encode(item).decode().removesuffix(".0")

    return pl.Series([text(item) for item in items], dtype=pl.String)


def _flat_strings(array: Span) -> pl.Series | None:
    """A long array of strings with no commas or escapes in them, read as CSV like the numbers."""
    if len(array) < LEAST_BYTES_FOR_POLARS or array.holds(b"\\") or array.view[-1] != ord("]"):
        return None
    text = array.body[array.start + 1 : array.stop - 1]
    if b" " in text:
        text = text.replace(b'", "', b'","') if tally(text, b'", "') == tally(text, b",") else text
    rows = tally(text, b",") + 1
    is_regular = tally(text, b'","') == rows - 1 and tally(text, b'"') == 2 * rows
    if not (
        is_regular and text[:1] == text[-1:] == b'"' and np.frombuffer(text, np.uint8).min() >= 32
    ):
        return None
    with suppress(pl.exceptions.PolarsError):
        lines = pl.scan_csv(
            text, has_header=False, eol_char=",", separator="\x1f", schema={"x": pl.String}
        ).collect()
        return lines.to_series() if len(lines) == rows else None
    return None
