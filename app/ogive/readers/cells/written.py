"""A column of text, judged on all its rows to be numbers, booleans, dates or words."""

from functools import cached_property

import numpy as np
import polars as pl

from ogive.data.table import Column, Numbers
from ogive.data.types import ColumnType, Kind
from ogive.problems import RequestError
from ogive.readers.cells.dates import read_dates, temporal_type
from ogive.readers.cells.missing import blank_codes, without_codes, without_missing_words
from ogive.readers.cells.numerals import Notation, read_numerals
from ogive.readers.cells.spelling import ANY_NUMBER, DATE, MISSING, cell_type
from ogive.readers.cells.typed import is_mostly_read

_PATTERNS: dict[Kind, str] = {"number": ANY_NUMBER, "date": DATE, "boolean": "(?i:true|false)"}


class TextColumn(Column):
    def __init__(
        self, name: str, text: pl.Series, notation: Notation, stored: pl.Series | None = None
    ) -> None:
        """`stored` has the values of cells that a sheet holds as numbers, and null for others."""
        super().__init__(name)
        self._text = text.alias("")  # Polars would take a name such as * for a pattern.
        self._notation = notation
        self._stored = stored

    def __len__(self) -> int:
        return len(self._text)

    def head(self, rows: int) -> "TextColumn":
        """The first rows alone. Numbers that are already read are not read again."""
        if rows == len(self):
            return self
        stored = None if self._stored is None else self._stored[:rows]
        shorter = TextColumn(self.name, self._text[:rows], self._notation, stored)
        kind, whole = vars(self).get("_reading", ("text", None))
        if kind == "number" and isinstance(whole, Numbers) and whole.unreadable is None:
            shorter._reading = kind, Numbers(whole.values[:rows], None, whole.unit)
        return shorter

    @cached_property
    def cells(self) -> pl.Series:
        keep = self._notation.options.keep_na
        return self._written if keep else without_missing_words(self._written)

    @cached_property
    def _written(self) -> pl.Series:
        return blank_codes(self._text, self._notation.options.na)

    @cached_property
    def type(self) -> ColumnType:
        kind, outcome = self._reading
        if kind == "date" and isinstance(outcome, Numbers):
            return temporal_type(self._written, outcome.unit)
        return "label" if kind == "text" else kind

    @property
    def numbers(self) -> Numbers:
        outcome = self._reading[1]
        if isinstance(outcome, RequestError):
            raise RequestError(outcome.kind, outcome.detail)
        return outcome

    @cached_property
    def _reading(self) -> tuple[Kind, Numbers | RequestError]:
        """The kind that most cells have. That of the first cell is the likeliest, so goes first."""
        first = cell_type((self._written[0] or "").strip()) if len(self) else "blank"
        as_numbers: Numbers | RequestError | None = None
        for kind in sorted(_PATTERNS, key=lambda kind: kind != first):
            if kind not in (first, "number") and not self._is_mostly(kind):
                continue
            outcome: Numbers | RequestError
            try:
                outcome = self._read(kind)
                if np.isnan(outcome.values).all() and outcome.unreadable is None:
                    return "empty", outcome
                fits = is_mostly_read(outcome)
            except RequestError as error:
                outcome, fits = error, self._is_mostly(kind)
            if fits:
                return kind, outcome
            if kind == "number":
                as_numbers = outcome
        assert as_numbers is not None
        return "text", as_numbers

    def _read(self, kind: Kind) -> Numbers:
        options = self._notation.options
        if kind == "date":
            return read_dates(self.name, self._written, options.date_order)
        if kind == "boolean":
            words = self._written.str.strip_chars().str.to_lowercase()
            values = words.replace_strict({"true": 1.0, "false": 0.0}, default=None)
            odd = (values.is_null() & ~words.str.contains(f"^{MISSING}$")).fill_null(False)
            return Numbers(values.to_numpy(), odd.to_numpy() if odd.any() else None)
        if self._stored is None:
            return without_codes(
                read_numerals(self.name, self._written, self._notation), options.na
            )
        stored = self._stored.to_numpy()
        numbers = read_numerals(
            self.name, self._written.set(self._stored.is_not_null(), None), self._notation
        )
        numbers.values = np.where(np.isnan(stored), numbers.values, stored)
        return without_codes(numbers, options.na)

    def _is_mostly(self, kind: Kind) -> bool:
        fitting = self._written.str.contains(rf"^\s*{_PATTERNS[kind]}\s*$")
        if not fitting.any():
            return False
        fitting = fitting.filter(~self._written.str.contains(rf"^\s*{MISSING}\s*$"))
        return 0 < len(fitting) <= 2 * fitting.sum()
