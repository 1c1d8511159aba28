"""The fast path: a flat JSON array of numbers and nulls, straight to float64."""

import math
from struct import Struct

import numpy as np
import orjson
import polars as pl

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats
from ogive.readers.json.syntax import WHITESPACE, Span
from ogive.readers.tally import blocks, tally

LEAST_BYTES_FOR_POLARS = 200_000
_PIECE_BYTES = 20 * 2**20
"""Copying more at once would hold up the event loop."""
_NOT_IN_NUMBERS = b'"[{tf'
"""Every string, array, object, true and false holds one of these."""
_CONTROLS = bytes(c if c >= 32 else ord(" " if c in WHITESPACE else "?") for c in range(256))


def flat_numbers(array: Span) -> Floats | None:
    """None if the array holds anything else or may be invalid: the general reader judges it."""
    try:
        return _by_orjson(array) if len(array) < LEAST_BYTES_FOR_POLARS else _by_polars(array)
    except (orjson.JSONDecodeError, pl.exceptions.PolarsError):
        return None


def _by_orjson(array: Span) -> Floats | None:
    if array.holds_any(_NOT_IN_NUMBERS):
        return None
    items = orjson.loads(array.view)
    if array.holds(b"n"):
        return np.array(items, np.float64)
    return np.frombuffer(Struct(f"{len(items)}d").pack(*items))


def _by_polars(array: Span) -> Floats | None:
    """The inside of the array is a one-column CSV whose line end is a comma."""
    opening = Span(array.body, array.start, array.start + 256)
    if opening.holds_any(_NOT_IN_NUMBERS) or array.body[array.stop - 1] != ord("]"):
        return None  # Polars itself refuses any that come later.
    pieces, start = [], array.start + 1
    while start < array.stop:
        check_deadline()
        stop = array.body.find(b",", start + _PIECE_BYTES, array.stop)
        stop = array.stop - 1 if stop < 0 else stop
        if (values := _piece(array.body[start:stop].strip(WHITESPACE))) is None:
            return None
        pieces.append(values)
        start = stop + 1
    return np.concatenate(pieces) if len(pieces) > 1 else pieces[0]


def _piece(text: bytes) -> Floats | None:
    if text and np.frombuffer(text, np.uint8).min() < ord(" "):
        text = text.translate(_CONTROLS)
    if not _is_strict(text):
        return None
    nulls = tally(text, b"n") if b"n" in text else 0
    series = pl.scan_csv(
        text,
        has_header=False,
        eol_char=",",
        separator="\x1f",
        quote_char=None,
        null_values=_null_spellings(text) if nulls else None,
        schema={"x": pl.Float64},
    ).collect()[:, 0]
    # Polars also reads an empty item as null, and takes nan and 1e999.
    values = series.to_numpy()
    if not nulls and math.isfinite(np.vdot(values, values)):
        return values
    numbers = np.count_nonzero(np.isfinite(values))
    return values if series.null_count() == nulls == len(values) - numbers else None


def _null_spellings(text: bytes) -> list[str]:
    """Polars trims the indent of a number, but not that of a null."""
    at = text.find(b",", 0) + 1
    indent = text[at : at + 64]
    return ["null", " " * (len(indent) - len(indent.lstrip())) + "null"]


def _is_strict(text: bytes) -> bool:
    """False for what Polars takes and JSON does not: +1, 01, .5, 5. and a last comma."""
    if not (text[:1] in b"-0123456789n" and text[-1:] in b"0123456789l" and text):
        return False
    opening = np.frombuffer(b",," + text[:3], np.uint8)
    has_plus = b"+" in text
    return not any(_has_lax_number(block, has_plus) for block in (opening, *blocks(text, 3)))


def _has_lax_number(codes: np.ndarray, has_plus: bool) -> bool:
    """Judges each byte by the two before it and the one after."""
    is_digit = codes - np.uint8(ord("0")) < 10
    here, before, digit_after = codes[2:-1], codes[1:-2], is_digit[3:]
    if ((here == ord(".")) > (is_digit[1:-2] & digit_after)).any():
        return True
    # The comma, the space and both signs are the bytes below the point.
    leading_zero = (here == ord("0")) & digit_after & (before < ord("."))
    # Only an exponent may have a leading zero or a plus, as in 1e+05.
    two_before = codes[leading_zero.nonzero()[0]] if leading_zero.any() else codes[:0]
    marks = np.append(two_before, before[here == ord("+")]) if has_plus else two_before
    return bool(len(marks) and (marks | np.uint8(32) != ord("e")).any())
