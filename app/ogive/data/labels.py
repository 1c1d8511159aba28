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


class Dictionary(NamedTuple):
    """Text with each distinct cell held once, so that a rule need not be applied to every row."""

    entries: pl.Series
    codes: Codes | None
    """Each row's entry. None if the entries are the rows."""

    def labels(self) -> Labels:
        return _relabelled(self.codes, *_rank_text(self.entries))

    def by_row(self, values: pl.Series) -> pl.Series:
        """From a value for each entry to one for each row."""
        return values if self.codes is None else values.gather(self.codes)


def dictionary_of(text: pl.Series) -> Dictionary:
    if len(text) < _SAMPLE // 2:
        return Dictionary(text, None)
    sample = text.gather_every(len(text) // _SAMPLE + 1).drop_nulls()
    if sample.n_unique() > 0.997 * len(sample):
        return Dictionary(text, None)
    rows = text.to_frame("text").with_row_index()
    firsts = rows.select(pl.col("index").first().over("text")).to_series().to_numpy()
    distinct = (firsts == np.arange(len(text), dtype=firsts.dtype)).nonzero()[0]
    codes = np.empty_like(firsts)
    codes[distinct] = np.arange(len(distinct))
    return Dictionary(text.gather(distinct), codes.take(firsts))


def encode_labels(cells: pl.Series) -> Labels:
    if cells.dtype.is_float():
        unsigned_zeros = cells.cast(pl.Float64).to_numpy() + 0.0
        cells = pl.Series(unsigned_zeros, nan_to_null=True).cast(cells.dtype)
    elif not cells.dtype.is_integer():
        return dictionary_of(cells.cast(pl.String)).labels()
    codes, distinct = _code_numbers(cells)
    names = distinct.drop_nulls()
    ranks = np.where(distinct.is_null(), len(names), distinct.is_not_null().to_numpy().cumsum() - 1)
    return _relabelled(codes, ranks, names)


def _relabelled(codes: Codes | None, ranks: Codes, names: pl.Series) -> Labels:
    """The labels `ranks[codes]`, or `ranks` if there are no codes. A null is `len(ranks)`."""
    # NumPy sorts 8- and 16-bit codes by radix, in linear time.
    narrow = np.append(ranks, len(names)).astype(np.min_scalar_type(len(names)))
    return Labels(narrow[:-1] if codes is None else narrow.take(codes), names.to_list())


def _rank_text(cells: pl.Series) -> tuple[Codes, pl.Series]:
    """Each cell's index among the sorted labels, after stripping and NFC normalisation."""
    tidy = cells.str.strip_chars()
    if tidy.str.len_bytes().sum() > tidy.str.len_chars().sum():
        tidy = tidy.str.normalize("NFC").str.replace_all("[\u00a0\u202f]", " ")
    dense = tidy.set(tidy == "", None).rank("dense")
    size = int(dense.fill_null(0).to_numpy().max(initial=0))
    places = dense.fill_null(size + 1).to_numpy() - 1
    rows = np.empty(size + 1, np.uint32)
    rows[places] = np.arange(len(places))
    names = tidy.gather(rows[:-1])
    values = names.cast(pl.Float64, strict=False)
    if values.null_count() == size:
        return places, names
    order = values.to_numpy().argsort(kind="stable")
    return np.append(order.argsort(), size).take(places), names.gather(order)


def tidy_label(text: str) -> str:
    """A caller's text in the form that labels have."""
    if text.isascii():
        return text.strip()
    return normalize("NFC", text.strip()).replace("\u00a0", " ").replace("\u202f", " ")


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
