"""Rows among the data that are blank, comments or repeats of the header."""

from contextlib import suppress

import numpy as np
import polars as pl

from ogive.core.results import Mask
from ogive.readers.layout.body import Body
from ogive.readers.layout.header import Header
from ogive.readers.layout.profile import cell


def find_asides(body: Body, end: int, header: Header) -> tuple[Mask, Mask]:
    """Of the rows above `end`: the blank ones, and the comments and repeats."""
    is_blank, is_aside = np.zeros((2, end), bool)
    if body.is_plain:
        return is_blank, is_aside
    suspects = _suspects(body.parsed(0)[:end], cell(header.names or (), 0))
    if suspects.any():
        rows = suspects.arg_true().to_numpy().astype(np.intp)
        cells = body.take(rows)
        texts = [pl.col(name).str.strip_chars().fill_null("") for name in cells.columns]
        blank = pl.all_horizontal(text == "" for text in texts)
        flags = cells.select(blank=blank, aside=_is_aside(texts, header))
        is_blank[rows], is_aside[rows] = flags["blank"].to_numpy(), flags["aside"].to_numpy()
    return is_blank, is_aside


def _suspects(first: pl.Series, name: str) -> pl.Series:
    """Each of the three shows in the first column."""
    if first.dtype == pl.String:
        # The blanks and the comment sign sort before the dollar sign.
        return first.is_null() | (first < "$") | first.str.starts_with(name or "#")
    with suppress(ValueError):
        return first.is_null() | (first == float(name))
    return first.is_null()


def _is_aside(texts: list[pl.Expr], header: Header) -> pl.Expr:
    names, types = header.names, header.profile.types
    # Among labels, #ff0000 and #3 are data; among numbers, so are errors such as #REF!.
    is_aside = texts[0].str.contains(r"^#([^A-Z]|[A-Z][a-z]|$)" if 0 in types else r"^#[\s#]")
    if 0 not in types:
        others = [texts[i] for i in types if i < len(texts)] or texts[1:]
        is_aside &= pl.all_horizontal(bool(others), *(~t.str.contains(r"[0-9]") for t in others))
    if names and (types or len(names) > 1):
        is_aside |= pl.all_horizontal(t == name for t, name in zip(texts, names, strict=False))
    return is_aside
