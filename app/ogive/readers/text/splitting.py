"""Delimited text to cells: by Polars where quoting is regular, and by `csv` where it is not."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from itertools import islice, zip_longest

import polars as pl

from ogive.problems import RequestError
from ogive.readers.layout.grid import ASIDE_MARKS
from ogive.readers.layout.profile import Row
from ogive.readers.tally import found_in, tally
from ogive.readers.text.dialect import Dialect

# Polars panics on a lone quotation mark where it expects a number.
REFUSALS = pl.exceptions.PolarsError, pl.exceptions.PanicException

_BATCH = 50_000
# Polars inflates whatever starts as zlib data does, and so would a header such as x^2.
_ZLIB_STARTS = (b"x\x01", b"x^", b"x\xda")
_padding_after_quote = re.compile(r'(?<=")[ ]+(?=[\t,;|]|$)', re.M)


def line_start(text: bytes, lines: int) -> int:
    """Where the text goes on after so many lines."""
    stream = io.BytesIO(text)
    next(islice(stream, lines, lines), None)
    return stream.tell()


def records(text: bytes, dialect: Dialect, skip: int = 0) -> Iterator[tuple[list[str], int]]:
    """Each record after the first `skip` lines, with the number of the line that it ends on."""
    pending: list[str] = []

    def lines() -> Iterator[str]:
        for line in islice(io.BytesIO(text), skip, None):
            pending.append(line.decode())
            yield pending[-1]

    def reader(source: Iterator[str], strict: bool) -> Iterator[list[str]]:
        return csv.reader(
            source,
            delimiter=dialect.delimiter or "\x1f",
            quotechar=dialect.quote,
            escapechar="\\" if dialect.escapes else None,
            skipinitialspace=True,
            strict=strict,
        )

    number = skip
    try:
        for record in reader(lines(), strict=False):
            # A stray quotation mark is harmless within a line, but must not swallow the next.
            if len(pending) > 1:
                next(reader((_padding_after_quote.sub("", line) for line in pending), strict=True))
            number += len(pending)
            pending.clear()
            yield record, number
    except csv.Error:
        raise RequestError(
            "unreadable-file",
            f"Line {number + 1} opens a quotation that is never properly closed, or has a cell "
            'longer than 128 KiB. Write a quotation mark inside a quoted cell as "".',
        ) from None


def as_row(record: list[str]) -> Row:
    return [*map(str.strip, record)] or [""]


@dataclass
class Rows:
    """A text's records after its first `skip` lines."""

    text: bytes
    dialect: Dialect
    skip: int

    @cached_property
    def lines(self) -> int:
        return tally(self.text, b"\n") + (not self.text.endswith(b"\n")) - self.skip

    @cached_property
    def marks(self) -> set[str]:
        """Which of the few things that call for more care occur at all."""
        sought = self.dialect.quote, "NA", *ASIDE_MARKS
        return found_in(self.text, sought, line_start(self.text, self.skip))

    @property
    def is_quoted(self) -> bool:
        return self.dialect.quote in self.marks

    @property
    def has_aside_marks(self) -> bool:
        return not self.marks.isdisjoint(ASIDE_MARKS)

    @cached_property
    def is_regular(self) -> bool:
        """False for quoting that Polars would misread without complaint."""
        delimiter, quote, escapes = self.dialect
        return not (
            self.is_quoted and (escapes or found_in(self.text, [f"{delimiter} {quote}"], 0))
        )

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
            null_values=dict.fromkeys(floats, "NA") if floats and "NA" in self.marks else None,
            missing_columns="insert",
            extra_columns="ignore",
            truncate_ragged_lines=True,
            raise_if_empty=False,
        )

    def split(self, width: int) -> pl.DataFrame:
        """The first `width` cells of every record, as text."""
        types = {f"c{i}": pl.String for i in range(width)}
        if self.is_regular:
            with suppress(*REFUSALS):
                return self.scan(types).collect()
        frames = [pl.DataFrame(schema=types)]
        rows = (record[:width] or [""] for record, _ in records(self.text, self.dialect, self.skip))
        while batch := list(islice(rows, _BATCH)):
            columns = [*zip_longest(*batch), *[[None] * len(batch)] * width]
            frames.append(pl.DataFrame(dict(zip(types, columns, strict=False)), schema=types))
        return pl.concat(frames)
