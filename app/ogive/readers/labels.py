"""A column as labels: its distinct cells in order, and a code for each row."""

from typing import Any, NamedTuple

import numpy as np
import polars as pl
from numpy.typing import NDArray


class Labels(NamedTuple):
    codes: NDArray[np.unsignedinteger[Any]]
    """Indices into `names`. A blank cell has the code `len(names)`, so that it sorts last."""
    names: list[str]
    """Numbers by value, then text."""


def encode_labels(cells: pl.Series) -> Labels:
    if cells.dtype.is_float():
        cells = cells.fill_nan(None)
    elif not cells.dtype.is_integer():
        cells = cells.cast(pl.String)
    distinct = cells.drop_nulls().unique().sort()
    if cells.dtype == pl.String:
        by_value = distinct.cast(pl.Float64, strict=False).fill_nan(None)
        distinct = distinct.to_frame().sort(by_value, nulls_last=True, maintain_order=True)[:, 0]
        codes = cells.cast(pl.Enum(distinct)).to_physical().cast(pl.UInt32)
        names = distinct
    else:
        codes = cells.replace_strict(distinct, np.arange(len(distinct)), return_dtype=pl.UInt32)
        names = distinct.cast(pl.String).str.strip_suffix(".0")
    # NumPy sorts 8- and 16-bit codes by radix, in linear time.
    narrow = codes.fill_null(len(names)).to_numpy().astype(np.min_scalar_type(len(names)))
    return Labels(narrow, names.to_list())
