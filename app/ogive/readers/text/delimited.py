"""Delimited or aligned text to a table: dialect, header, cells, then what to leave out."""

import io
import re
from functools import partial
from itertools import islice

import numpy as np

from ogive.data.table import Source, Table, Wanted
from ogive.problems import RequestError
from ogive.readers.layout.find_table import read_table
from ogive.readers.layout.header import Header, find_header
from ogive.readers.layout.row_profile import HEAD_ROWS, Row, reach
from ogive.readers.options import FileOptions
from ogive.readers.tally import blocks, tally
from ogive.readers.text.dialect import Dialect, find_dialect
from ogive.readers.text.line_records import as_row, records, unquoted_rows
from ogive.readers.text.plain_aligned import quickly_to_tabs
from ogive.readers.text.splitting import Lines, line_start
from ogive.readers.text.text_body import TextBody
from ogive.settings import current_settings, enforce

_MOST_HEAD_LINES = 10_000
_LONGEST_LINE = 2**20
_MOST_HEAD_BYTES = 2 * _LONGEST_LINE
# Exporters write ="007" so that Excel keeps the text as it is.
_as_formula = re.compile(rb'"=""([^"\n]*)"""|(?<![^\n\t,;|])="([^"\n]*)"')


def read_delimited(text: bytes, options: FileOptions, wanted: Wanted) -> Table:
    text = _with_line_feeds(text)
    if b"=" in text and b'="' in text:
        text = _as_formula.sub(rb'"\1\2"', text)
    if len(text) > 2 * current_settings().max_values:
        enforce("max_values", tally(text, b"\n") - _MOST_HEAD_LINES, "values")
    return read_table(partial(_body_at, text, options, wanted), options, wanted)


def _body_at(text: bytes, options: FileOptions, wanted: Wanted, skip: int) -> TextBody:
    text = text[line_start(text, skip) :]
    opening = _opening(text)
    dialect = find_dialect(b"".join(opening).decode(), options)
    delimiter = dialect.delimiter
    if delimiter == " ":
        text = quickly_to_tabs(text, options.skip_footer or 0)
        dialect = dialect._replace(delimiter="\t")
    head, lines_above = _head(text, dialect, len(opening))
    header = find_header(head, options, wanted)
    # With commas, an extra cell may be half a number, unless the rows are numbered as by R.
    if delimiter != "," or any(line.startswith(b'"1",') for line in opening[:2]):
        header = _with_row_names(header)
    source = Source("text" if delimiter == " " else "csv", 0, delimiter=delimiter)
    lines = Lines(text, dialect, lines_above[header.start])
    return TextBody(lines, source, header, options, wanted)


def _with_line_feeds(text: bytes) -> bytes:
    """Old Macs end a line with CR alone, and Windows scripts sometimes with CR CR LF."""
    if b"\r" in text and (text.endswith(b"\r") or any(map(_has_lone_return, blocks(text, 1)))):
        text = text.replace(b"\r\r\n", b"\n").replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    if b"\n" not in text:
        raise RequestError(
            "unreadable-file",
            "The text has no line ends. curl -d strips them from a file, and turns 1, 2, 3 into "
            "123: use --data-binary @file instead. Send a list of numbers as JSON: [1, 2, 3].",
        )
    return text


def _has_lone_return(codes: np.ndarray) -> bool:
    return bool(((codes[:-1] == ord("\r")) > (codes[1:] == ord("\n"))).any())


def _opening(text: bytes) -> list[bytes]:
    """The lines among which the header is sought. Comments and blank lines are not counted."""
    lines: list[bytes] = []
    counted = size = 0
    for line in islice(io.BytesIO(text), _MOST_HEAD_LINES):
        if len(line) > _LONGEST_LINE:
            raise RequestError(
                "limit-exceeded",
                f"Line {len(lines) + 1} is longer than the limit of {_LONGEST_LINE:,} bytes. If "
                "curl -d has stripped the line ends, use --data-binary.",
            )
        lines.append(line)
        size += len(line)
        counted += line[0] not in b"#\r\n" and bool(line.strip(b",; \t\r\n"))
        if counted == HEAD_ROWS or size > _MOST_HEAD_BYTES:
            break
    return lines


def _head(text: bytes, dialect: Dialect, lines: int) -> tuple[list[Row], list[int]]:
    """The records in the first lines, and the number of lines before each and after the last."""
    head = unquoted_rows(text[: line_start(text, lines)].decode(), dialect) or []
    lines_before = [*range(len(head) + 1)]
    for record, line in () if head else records(text, dialect):
        head.append(as_row(record))
        lines_before.append(line)
        if line >= lines:
            break
    if head and head[0][0].lower().startswith("sep="):
        head[0] = [""]
    if max(map(len, head), default=0) > current_settings().max_columns:
        enforce("max_columns", max(map(reach, head)), "columns")
    return head, lines_before


def _with_row_names(header: Header) -> Header:
    """R writes no name over its row names."""
    names = header.names
    rows = header.profile.rows
    if names is None or len({row[0] for row in rows}) < len(rows):
        return header
    if all(len(row) == reach(row) == len(names) + 1 for row in rows):
        return header._replace(names=["", *names])
    return header
