"""A column as labels: its distinct cells in order, and a code for each row."""

from typing import Any, NamedTuple
from unicodedata import normalize

import numpy as np
import polars as pl
from numpy.typing import NDArray

Codes = NDArray[np.integer[Any]]

_SAMPLE = 4096
_DENSE_SPAN = 2**16


class Labels(NamedTuple):
    codes: NDArray[np.unsignedinteger[Any]]
    """Indices into `names`. A blank cell has the code `len(names)`, so that it sorts last."""
    names: list[str]
    """Numbers by value, then text."""


def encode_labels(cells: pl.Series) -> Labels:
    if cells.dtype.is_float():
        cells = pl.Series(cells.cast(pl.Float64).to_numpy() + 0.0, nan_to_null=True).cast(
            cells.dtype
        )  # -0 is 0.
    elif not cells.dtype.is_integer():
        cells = cells.cast(pl.String)
    codes, distinct = _code_text(cells) if cells.dtype == pl.String else _code_numbers(cells)
    names = _in_order(distinct) if cells.dtype == pl.String else distinct.drop_nulls()
    ranks = distinct.cast(pl.Enum(names), strict=False).to_physical().cast(pl.UInt32)
    # NumPy sorts 8- and 16-bit codes by radix, in linear time.
    rank_of = np.full(len(distinct) + 1, len(names), np.min_scalar_type(len(names)))
    rank_of[:-1] = ranks.fill_null(len(names)).to_numpy()
    return Labels(rank_of.take(codes), names.to_list())


def _code_text(cells: pl.Series) -> tuple[Codes, pl.Series]:
    """Codes into the distinct cells, which lose their padding and have their accents composed."""
    # Most columns show all their labels in a sample, which saves hashing every row twice.
    for seen in (cells.gather_every(len(cells) // _SAMPLE + 1), cells):
        distinct = seen.drop_nulls().unique()
        codes = cells.cast(pl.Enum(distinct), strict=False).to_physical()
        if codes.null_count() == cells.null_count():
            break
    tidy = distinct.str.strip_chars().str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ")
    return codes.fill_null(len(distinct)).to_numpy(), tidy


def tidy_label(text: str) -> str:
    """A caller's text in the form that labels have."""
    if text.isascii():
        return text.strip()
    return normalize("NFC", text.strip()).replace("\u00a0", " ").replace("\u202f", " ")


def _in_order(distinct: pl.Series) -> pl.Series:
    names = distinct.filter(distinct != "").unique().sort()
    values = names.cast(pl.Float64, strict=False).to_numpy()
    return names.gather(values.argsort(kind="stable"))


def _code_numbers(cells: pl.Series) -> tuple[Codes, pl.Series]:
    """Codes into a sorted list of the numbers as text, in which a null is one that no row has."""
    low, high = cells.min(), cells.max()
    if isinstance(low, int) and isinstance(high, int) and abs(low) < 2**62:
        span = high - low + 1
        if span <= min(_DENSE_SPAN, 4 * len(cells)):
            codes = cells.cast(pl.Int64).fill_null(high + 1).to_numpy() - low
            is_used = np.zeros(span + 1, bool)
            is_used[codes] = True
            texts = [str(low + i) if used else None for i, used in enumerate(is_used[:-1].tolist())]
            return codes, pl.Series(texts, dtype=pl.String)
    distinct = cells.drop_nulls().unique().sort()
    ranks = cells.replace_strict(distinct, np.arange(len(distinct))).cast(pl.UInt32)
    return ranks.fill_null(len(distinct)).to_numpy(), distinct.cast(pl.String).str.strip_suffix(
        ".0"
    )
