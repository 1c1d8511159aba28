"""Delimited text to cells: by Polars where quoting is regular, and by `csv` where it is not."""

import csv
import io
import re
from collections.abc import Iterator, Mapping
from contextlib import suppress
from itertools import islice, zip_longest

import polars as pl

from ogive.problems import RequestError
from ogive.readers.tally import tally
from ogive.readers.text.dialect import Dialect

_BATCH = 50_000
# Polars inflates whatever starts as zlib data does, and so would a header such as x^2.
_ZLIB_STARTS = (b"x\x01", b"x^", b"x\xda")
_padding_after_quote = re.compile(r'(?<=")[ ]+(?=[\t,;|]|$)', re.M)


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


def scan(
    text: bytes, dialect: Dialect, skip: int, types: Mapping[str, type[pl.DataType]]
) -> pl.LazyFrame:
    if text.startswith(_ZLIB_STARTS):
        text, skip = b"\n" + text, skip + 1
    floats = [name for name, dtype in types.items() if dtype == pl.Float64]
    return pl.scan_csv(
        text,
        has_header=False,
        separator=dialect.delimiter or "\x1f",
        quote_char=dialect.quote if dialect.is_quoted else None,
        skip_lines=skip,
        schema=types,
        null_values=dict.fromkeys(floats, "NA") if floats and b"N" in text else None,
        missing_columns="insert",
        extra_columns="ignore",
        truncate_ragged_lines=True,
        raise_if_empty=False,
    )


def is_regular(text: bytes, dialect: Dialect) -> bool:
    """False for quoting that Polars would misread without complaint."""
    padded = f"{dialect.delimiter} {dialect.quote}".encode()
    return not dialect.is_quoted or not (dialect.escapes or tally(text, padded))


def split(text: bytes, dialect: Dialect, skip: int, width: int) -> pl.DataFrame:
    """The first `width` cells of every record, as text."""
    types = {f"c{i}": pl.String for i in range(width)}
    if is_regular(text, dialect):
        with suppress(pl.exceptions.PolarsError):
            return scan(text, dialect, skip, types).collect()
    frames = [pl.DataFrame(schema=types)]
    rows = (record[:width] or [""] for record, _ in records(text, dialect, skip))
    while batch := list(islice(rows, _BATCH)):
        columns = [*zip_longest(*batch), *[[None] * len(batch)] * width]
        frames.append(pl.DataFrame(dict(zip(types, columns, strict=False)), schema=types))
    return pl.concat(frames)
