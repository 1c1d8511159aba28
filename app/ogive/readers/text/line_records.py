"""Delimited text to records, line by line, so that a stray quotation mark swallows no rows."""

import csv
import io
import re
from collections import deque
from collections.abc import Iterator
from itertools import islice

from ogive.problems import RequestError
from ogive.readers.layout.row_profile import Row, is_value
from ogive.readers.text.dialect import Dialect

_padding_after_quote = re.compile(r'(?<=")[ ]+(?=[\t,;|]|$)', re.M)


def records(
    text: bytes, dialect: Dialect, skip: int = 0, width: int = 0
) -> Iterator[tuple[list[str], int]]:
    """Each record after the first `skip` lines, with the number of the line that it ends on.

    `width` is the number of cells in the record above them.
    """
    stream = map(bytes.decode, islice(io.BytesIO(text), skip, None))
    taken: list[str] = []
    put_back: deque[str] = deque()

    def lines() -> Iterator[str]:
        while line := put_back.popleft() if put_back else next(stream, ""):
            taken.append(line)
            yield line

    number, reader = skip, _reader(lines(), dialect)
    while True:
        try:
            record = next(reader)
        except StopIteration:
            return
        except csv.Error:
            record = None
        if record is None or len(taken) > 1 or (record and record[-1].endswith("\n")):
            if _are_rows(taken, dialect, width):
                record = _alone(taken[0], dialect)
                put_back.extendleft(reversed(taken[1:]))
                del taken[1:]
                reader = _reader(lines(), dialect)
            elif record is None or (len(taken) > 1 and not _is_closed(taken, dialect)):
                raise RequestError(
                    "unreadable-file",
                    f"Line {number + 1} opens a quotation that is never properly closed, or has a "
                    'cell longer than 128 KiB. Write a quotation mark inside a quoted cell as "".',
                )
        number += len(taken)
        taken.clear()
        width = len(record) if len(record) > 1 or not width else width
        yield record, number


def unquoted_rows(text: str, dialect: Dialect) -> list[Row] | None:
    """A row for each line, sooner than from `records`. None if the text has a quotation mark."""
    if dialect.quote in text:
        return None
    delimiter = dialect.delimiter or "\x1f"
    lines = text.removesuffix("\n").split("\n") if text else []
    return [[*map(str.strip, line.split(delimiter))] for line in lines]


def as_row(record: list[str]) -> Row:
    return [*map(str.strip, record)] or [""]


def _reader(lines: Iterator[str], dialect: Dialect, strict: bool = False) -> Iterator[list[str]]:
    return csv.reader(
        lines,
        delimiter=dialect.delimiter or "\x1f",
        quotechar=dialect.quote,
        escapechar="\\" if dialect.escapes else None,
        skipinitialspace=True,
        strict=strict,
    )


def _alone(line: str, dialect: Dialect) -> list[str]:
    """The cells of one line, in which a quotation mark that is left open is only a character."""
    try:
        *cells, last = next(_reader(iter([line.rstrip("\r\n") + "\n"]), dialect)) or [""]
    except csv.Error:
        return []
    if not last.endswith("\n"):
        return [*cells, last]
    return [*cells, *(dialect.quote + last[:-1]).split(dialect.delimiter or "\x1f")]


def _are_rows(lines: list[str], dialect: Dialect, width: int) -> bool:
    """Whether lines that a quotation would join are rows of their own.

    They are if the first and another have a whole row's cells, with values in the same places.
    """
    first = _alone(lines[0], dialect)
    others = (_alone(line, dialect) for line in lines[1:50])
    whole = [row for row in others if len(row) == width]
    if len(first) != width:  # Then it takes two more, with values, to show it.
        return sum(any(map(is_value, row)) for row in whole) == len(lines[1:50]) > 1
    places = [i for i, text in enumerate(first) if is_value(text.strip().lstrip(dialect.quote))]
    if not places:  # Then only an even run of lines tells rows from prose.
        is_even = len(whole) == min(len(lines), 50) - 1
        return is_even and ((width > 1 and len(lines) > 2) or not _is_closed(lines, dialect))
    return len(lines) == 1 or any(
        all(is_value(row[i].strip().rstrip(dialect.quote)) for i in places) for row in whole
    )


def _is_closed(lines: list[str], dialect: Dialect) -> bool:
    try:
        next(_reader((_padding_after_quote.sub("", line) for line in lines), dialect, strict=True))
    except csv.Error:
        return False
    return True
