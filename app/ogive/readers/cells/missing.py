"""Missing values: the codes that a caller names, and the spellings that programs write."""

import re
from collections.abc import Sequence
from contextlib import suppress

import numpy as np
import polars as pl

from ogive.data.table import Numbers

# Only what programs write. None, Unknown and a dash are often real categories, and Na is sodium.
MISSING_WORDS = [
    *("NA", "N/A", "n/a", "#N/A", "N.A.", "n.a.", "<NA>", "NaN", "nan", "NaT"),
    *("NULL", "null", "(null)", "#NULL!", "\\N"),
]
_is_country_code = re.compile("[A-Z]{2}").fullmatch
_REGIONS = {"EU", "EUW", "EMEA", "APAC", "APJ", "LATAM", "LAC", "MEA", "MENA", "ANZ", "ROW", "OCE"}


def without_missing_words(cells: pl.Series) -> pl.Series:
    """NA and its like become null, but NA stays among the codes of countries or regions."""
    text = cells.str.strip_chars()
    is_missing = text.is_in(MISSING_WORDS)
    if not is_missing.any():
        return cells
    others = set(text.filter(~is_missing).unique().sort().head(1000)) - {""}
    if others & _REGIONS or 2 * sum(bool(_is_country_code(each)) for each in others) > len(others):
        is_missing &= text != "NA"
    return cells.set(is_missing.fill_null(False), None)


def without_codes(numbers: Numbers, na: Sequence[str] | None) -> Numbers:
    """A missing-value code matches by value, so -99 is also -99.00."""
    if not na:
        return numbers
    values = np.where(np.isin(numbers.values, _code_values(na)), np.nan, numbers.values)
    return Numbers(values, numbers.unreadable, numbers.unit)


def blank_codes(cells: pl.Series, na: Sequence[str] | None) -> pl.Series:
    if not na:
        return cells
    text = cells.cast(pl.String).str.strip_chars()
    is_code = text.is_in([code.strip() for code in na])
    is_code |= text.cast(pl.Float64, strict=False).is_in(_code_values(na)).fill_null(False)
    return pl.select(pl.when(~is_code).then(cells)).to_series()


def _code_values(na: Sequence[str]) -> list[float]:
    values = []
    for code in na:
        with suppress(ValueError):
            values.append(float(code))
    return values
