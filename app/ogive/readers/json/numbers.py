"""The fast path: a flat JSON array of numbers and nulls, straight to float64."""

from struct import Struct

import numpy as np
import orjson
import polars as pl

from ogive.core.results import Floats
from ogive.readers.json.syntax import WHITESPACE, Span
from ogive.readers.tally import tally

POLARS_PAYS_FROM = 200_000
_BLOCK = 2**17
_BLANKS_TO_SPACES = bytes.maketrans(b"\t\r\n", b"   ")


def flat_numbers(array: Span) -> Floats | None:
    """None if the array holds anything else or may be invalid: the general reader judges it."""
    # Every string, array, object, true and false holds one of these.
    for byte in (b'"', b"[", b"{", b"t", b"f"):
        if array.holds(byte):
            return None
    try:
        if len(array) < POLARS_PAYS_FROM:
            return _by_orjson(array)
        return _by_polars(array)
    except (orjson.JSONDecodeError, pl.exceptions.PolarsError):
        return None


def _by_orjson(array: Span) -> Floats:
    items = orjson.loads(array.view)
    if array.holds(b"n"):
        return np.array(items, np.float64)
    return np.frombuffer(Struct(f"{len(items)}d").pack(*items))


def _by_polars(array: Span) -> Floats | None:
    """The inside of the array is a one-column CSV whose line end is a comma."""
    text = array.body[array.start + 1 : array.stop - 1].strip(WHITESPACE)
    if b"\n" in text or b"\r" in text or b"\t" in text:
        text = text.translate(_BLANKS_TO_SPACES)
    nulls = tally(text, b"n") if b"n" in text else 0
    if array.body[array.stop - 1] != ord("]") or not _is_strict(text):
        return None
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
    if b"\x1f" in text or text[:2].lstrip(b"-") == b".":
        return False
    has_exponents = b"e" in text or b"E" in text
    if b"+" in text and not has_exponents:
        return False
    codes = np.frombuffer(text, np.uint8)
    opening = np.frombuffer(b",," + text[:3], np.uint8)
    blocks = (codes[start : start + _BLOCK + 3] for start in range(0, len(codes), _BLOCK))
    return not any(_has_lax_number(block, has_exponents) for block in (opening, *blocks))


def _has_lax_number(codes: np.ndarray, has_exponents: bool) -> bool:
    """Judges each byte by the two before it and the one after."""
    is_digit = codes - np.uint8(ord("0")) < 10
    here, before, digit_after = codes[2:-1], codes[1:-2], is_digit[3:]
    lax = (here == ord(".")) > (is_digit[1:-2] & digit_after)
    # The comma, the space and both signs are the bytes below the point.
    leading_zero = (here == ord("0")) & digit_after & (before < ord("."))
    if has_exponents:
        is_e = codes | np.uint8(32) == ord("e")
        leading_zero &= ~is_e[:-3]
        lax |= (here == ord("+")) > is_e[1:-2]
    return bool(lax.any() or leading_zero.any())
