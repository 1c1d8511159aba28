"""Delimited text to cells: by Polars where quoting is regular, and line by line where it is not."""

import io
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import dataclass
from itertools import islice, zip_longest

import polars as pl
from stringzilla import contains

from ogive.core.deadline import check_deadline
from ogive.core.lazy import lazy
from ogive.problems import RequestError
from ogive.readers.layout.row_profile import Row
from ogive.readers.summaries.total_labels import WORDS
from ogive.readers.tally import tally
from ogive.readers.text.dialect import Dialect
from ogive.readers.text.line_records import as_row, records, unquoted_rows
from ogive.settings import current_settings, enforce

# Polars panics on a lone quotation mark where it expects a number.
REFUSALS = pl.exceptions.PolarsError, pl.exceptions.PanicException

_BATCH = 50_000
_TAIL_BYTES = 2**16
_LONG_TEXT = 2**21
# Polars inflates whatever starts as zlib data does, and so would a header such as x^2.
_ZLIB_STARTS = (b"x\x01", b"x^", b"x\xda")
# Text that holds none of these has no summary's label. Very short words are common, so they count
# only at the start of a line. Long ones lose their first letter, to match both total and Total.
_SIGNS = {
    ("\n" * (len(word) < 3 and word.isascii()) + spelling[len(word) > 4 :]).encode()
    for word in WORDS
    if not any(other in word for other in WORDS if len(other) > 2 and other != word)
    for spelling in (word, word.title(), word.capitalize(), word.upper())
}


def line_start(text: bytes, lines: int) -> int:
    """Where the text goes on after so many lines."""
    stream = io.BytesIO(text)
    next(islice(stream, lines, lines), None)
    return stream.tell()


@dataclass
class Lines:
    """A text's lines after its first `skip`."""

    text: bytes
    dialect: Dialect
    skip: int

    @lazy
    def count(self) -> int:
        return tally(self.text, b"\n") + (not self.text.endswith(b"\n")) - self.skip

    @lazy
    def start(self) -> int:
        return line_start(self.text, self.skip)

    @lazy
    def is_quoted(self) -> bool:
        return self.text.find(self.dialect.quote.encode(), self.start) >= 0

    @lazy
    def is_regular(self) -> bool:
        """False for quoting that Polars would misread without complaint."""
        if not self.is_quoted:
            return True
        delimiter, quote, escapes = self.dialect
        is_cut_off = tally(memoryview(self.text)[self.start :], quote.encode()) % 2
        return not (escapes or is_cut_off or contains(self.text, f"{delimiter} {quote}".encode()))

    def line_of(self, row: int) -> int:
        """The number of lines above a record, of which there is at least one."""
        if not self.is_quoted:
            return self.skip + row
        return next(islice(records(self.text, self.dialect, self.skip), row - 1, None))[1]

    def signs(self, first_name: str) -> set[bytes]:
        """Without these, no row starts with a blank, or is a comment, a header or a summary."""
        delimiter, quote, _ = self.dialect
        starts = [*"\n\r\t #", delimiter or "\n", quote * 2, first_name[:50] or "\n"]
        return _SIGNS | {f"\n{mark}{start}".encode() for start in starts for mark in ("", quote)}

    @lazy
    def ends(self) -> list[bytes]:
        """The start and the end of a long text, or the whole of a short one."""
        if len(self.text) < _LONG_TEXT:
            return [b"\n" + self.text[self.start :]]
        return [b"\n" + self.text[self.start : self.start + _TAIL_BYTES], self.text[-_TAIL_BYTES:]]

    def enforce_values(self, columns: int) -> None:
        """Before parsing. Counting takes time, so a small excess is left to be found afterwards."""
        if len(self.text) * columns > 4 * current_settings().max_values:
            enforce("max_values", self.count * columns, "values")

    def last_rows(self, most: int) -> list[Row]:
        """The last lines as rows, or none if a cell spans lines."""
        start = max(len(self.text) - _TAIL_BYTES, self.start)
        lines = self.text[start:].removesuffix(b"\n").rsplit(b"\n", most)
        lines = lines[start > self.start or len(lines) > most :] if start < len(self.text) else []
        text = b"".join(line + b"\n" for line in lines)
        with suppress(RequestError):
            rows = unquoted_rows(text.decode(), self.dialect) or [
                as_row(record) for record, _ in records(text, self.dialect)
            ]
            return rows if len(rows) == len(lines) else []
        return []

    def scan(self, types: Mapping[str, type[pl.DataType]]) -> pl.LazyFrame:
        text, skip = self.text, self.skip
        if text.startswith(_ZLIB_STARTS):
            text, skip = b"\n" + text, skip + 1
        floats = [name for name, dtype in types.items() if dtype == pl.Float64]
        return pl.scan_csv(
            text,
            has_header=False,
            separator=self.dialect.delimiter or "\x1f",
            quote_char=self.dialect.quote if self.is_quoted else None,
            skip_lines=skip,
            schema=types,
            null_values=dict.fromkeys(floats, "NA") or None,
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
            raise_if_empty=False,
        )

    def split(self, width: int) -> pl.DataFrame:
        """The first `width` cells of every record, as text. The last is past the table's."""
        types = {f"c{i}": pl.String for i in range(width)}
        if self.is_regular:
            with suppress(*REFUSALS):
                cells = self.scan(types).collect()
                if not self._may_hide_rows(cells):
                    return cells
        frames = [pl.DataFrame(schema=types)]
        found = records(self.text, self.dialect, self.skip, width - 1)
        rows = (record[:width] or [""] for record, _ in found)
        while batch := list(islice(rows, _BATCH)):
            check_deadline()
            columns = [*zip_longest(*batch), *[[None] * len(batch)] * width]
            frames.append(pl.DataFrame(dict(zip(types, columns, strict=False)), schema=types))
        return pl.concat(frames).select(pl.all().replace("", None))

    def _may_hide_rows(self, cells: pl.DataFrame) -> bool:
        """A cell that has swallowed a line end between two rows holds a row's delimiters."""
        if len(cells) == self.count:
            return False
        text = pl.all().str
        delimiters = text.count_matches(self.dialect.delimiter or "\x1f", literal=True)
        is_suspect = text.contains("\n", literal=True) & (delimiters >= cells.width - 2)
        breaks = cells.select(
            pl.sum_horizontal(text.count_matches("\n", literal=True)).sum()
        ).item()
        is_accounted_for = len(cells) + breaks == self.count
        return not is_accounted_for or cells.select(pl.any_horizontal(is_suspect.any())).item()
