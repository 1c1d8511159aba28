"""A column of text, judged on all its rows to be numbers, booleans, dates or words."""

from dataclasses import replace

import numpy as np
import polars as pl

from ogive.core.lazy import lazy
from ogive.data.labels import Dictionary, Labels, dictionary_of
from ogive.data.table import Column, Numbers
from ogive.data.types import DURATION, ColumnType
from ogive.problems import RequestError
from ogive.readers.cells.dates import read_dates
from ogive.readers.cells.missing import blank_codes, without_codes, without_missing_words
from ogive.readers.cells.numerals import Notation, read_numerals
from ogive.readers.cells.spelling import ANY_NUMBER, DATE, MISSING, cell_type
from ogive.readers.cells.typed import is_mostly_read

_PATTERNS: dict[ColumnType, str] = {
    "number": ANY_NUMBER,
    "date": DATE,
    "boolean": "(?i:true|false)",
}
_ANY_TYPE = "|".join(_PATTERNS.values())
_FIRST_CELLS = 16

Reading = tuple[ColumnType, Numbers | RequestError]


class TextColumn(Column):
    def __init__(
        self,
        name: str,
        text: pl.Series,
        notation: Notation,
        stored: pl.Series | None = None,
        declared: ColumnType | None = None,
    ) -> None:
        """`stored` has the values of cells that a sheet holds as numbers, and null for others.

        A file may have `declared` that digits are a "label", or that times are a "duration".
        """
        super().__init__(name)
        self._text = text.alias("")  # Polars would take a name such as * for a pattern.
        self._notation = notation
        self._stored = stored
        self._declared = declared

    def __len__(self) -> int:
        return len(self._text)

    @lazy
    def cells(self) -> pl.Series:
        present = self._present
        return self._written if present is self._dictionary else present.by_row(present.entries)

    @lazy
    def labels(self) -> Labels:
        return self._present.labels()

    @lazy
    def _dictionary(self) -> Dictionary:
        return dictionary_of(self._written)

    @lazy
    def _present(self) -> Dictionary:
        """With null for the words that mean a missing value."""
        whole, keep = self._dictionary, self._notation.options.keep_na
        entries = whole.entries if keep else without_missing_words(whole.entries)
        return whole if entries is whole.entries else whole._replace(entries=entries)

    @lazy
    def _written(self) -> pl.Series:
        return blank_codes(self._text, self._notation.options.na)

    @property
    def type(self) -> ColumnType:
        found = self._reading[0] if self._reading else "label"
        is_plain = found in ("number", "boolean")
        return "label" if is_plain and self._declared == "label" else found

    @lazy
    def numbers(self) -> Numbers:
        _, outcome = self._reading or self._read("number")
        if isinstance(outcome, RequestError):
            raise RequestError(outcome.kind, outcome.detail)
        return outcome

    @lazy
    def _reading(self) -> Reading | None:
        """As what most cells are; None if they are words. The first cells say what to try."""
        found = (cell_type(text.strip()) for text in self._written[:_FIRST_CELLS] if text)
        first = next((each for each in found if each not in ("blank", "missing")), "number")
        if first == "word" and not _matching(self._dictionary.entries, _ANY_TYPE).any():
            return None
        for tried in sorted(_PATTERNS, key=lambda each: each != first):
            if tried != first and not self._is_mostly(tried):
                continue
            found_type, outcome = self._read(tried)
            if isinstance(outcome, RequestError):
                if self._is_mostly(tried):
                    return found_type, outcome
            elif outcome.unreadable is None and np.isnan(outcome.values).all():
                return "empty", outcome
            elif is_mostly_read(outcome):
                return found_type, outcome
        return None

    def _read(self, tried: ColumnType) -> Reading:
        try:
            if tried == "date":
                return self._dates()
            return tried, self._booleans() if tried == "boolean" else self._numerals()
        except RequestError as refusal:
            return tried, refusal.with_traceback(None)  # Its frames would hold this column.

    def _dates(self) -> Reading:
        found, numbers = read_dates(self.name, self.cells, self._notation.options)
        if found == "time" and self._declared == "duration":
            return "duration", replace(numbers, unit=DURATION)
        return found, numbers

    def _booleans(self) -> Numbers:
        words = self._dictionary.entries.str.strip_chars().str.to_lowercase()
        values = words.replace_strict({"true": 1.0, "false": 0.0}, default=None)
        odd = (values.is_null() & ~words.str.contains(f"^{MISSING}$")).fill_null(False)
        by_row = self._dictionary.by_row
        return Numbers(by_row(values).to_numpy(), by_row(odd).to_numpy() if odd.any() else None)

    def _numerals(self) -> Numbers:
        text, stored = self._written, self._stored
        if stored is None:
            numbers = read_numerals(self.name, text, self._notation)
        else:
            numbers = read_numerals(self.name, text.set(stored.is_not_null(), None), self._notation)
            numbers.values = np.where(stored.is_null(), numbers.values, stored.to_numpy())
        return without_codes(numbers, self._notation.options.na)

    def _is_mostly(self, tried: ColumnType) -> bool:
        fitting = _matching(self._written, _PATTERNS[tried])
        if not fitting.any():
            return False
        fitting = fitting.filter(~_matching(self._written, MISSING))
        return 0 < len(fitting) <= 2 * fitting.sum()


def _matching(text: pl.Series, pattern: str) -> pl.Series:
    return text.str.contains(rf"^\s*(?:{pattern})\s*$")
