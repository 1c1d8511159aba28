"""Delimited or aligned text to a table: dialect, header, cells, then what to leave out."""

import io
from itertools import islice

import numpy as np

from ogive.data.table import Source, Table, Wanted
from ogive.problems import RequestError
from ogive.readers.layout.grid import lay_out
from ogive.readers.layout.header import Header, find_header
from ogive.readers.layout.profile import HEAD_ROWS, Row, reach
from ogive.readers.options import FileOptions
from ogive.readers.tally import blocks, tally
from ogive.readers.text.body import read_all, read_wanted
from ogive.readers.text.dialect import Dialect, find_dialect
from ogive.readers.text.plain_aligned import quickly_to_tabs
from ogive.readers.text.splitting import Rows, as_row, line_start, records
from ogive.settings import current_settings, enforce

SELECTION_PAYS_FROM = 100_000
_MOST_HEAD_LINES = 10_000
_LONGEST_LINE = 2**20
_MOST_HEAD_BYTES = 2 * _LONGEST_LINE


def read_delimited(text: bytes, options: FileOptions, wanted: Wanted) -> Table:
    text = _with_line_feeds(text)
    text = text[line_start(text, options.skip_rows or 0) :]
    if len(text) > 2 * current_settings().max_values:
        enforce("max_values", tally(text, b"\n") - _MOST_HEAD_LINES, "values")
    opening = _opening(text)
    dialect = find_dialect(b"".join(opening).decode(), options)
    delimiter = dialect.delimiter
    if delimiter == " ":
        text, dialect = (
            quickly_to_tabs(text, options.skip_footer or 0),
            dialect._replace(delimiter="\t"),
        )
    head, lines_before = _head(text, dialect, len(opening))
    header = find_header(head, options, wanted)
    # With commas, an extra cell may be half a number, unless the rows are numbered as R does it.
    if delimiter != "," or any(line.startswith(b'"1",') for line in opening[:2]):
        header = _with_corner(header)
    layout = lay_out(head, header, _width(head, header), options, wanted, delimiter)
    body = Rows(text, dialect, lines_before[header.start])
    source = Source("text" if delimiter == " " else "csv", 0, delimiter=delimiter)
    if len(text) > SELECTION_PAYS_FROM and (table := read_wanted(body, layout, wanted, source)):
        return table
    return read_all(body, layout, source)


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
    head: list[Row] = []
    lines_before = [0]
    for record, line in records(text, dialect):
        head.append(as_row(record))
        lines_before.append(line)
        if line >= lines:
            break
    if head and head[0][0].lower().startswith("sep="):
        head[0] = [""]
    if max(map(len, head), default=0) > current_settings().max_columns:
        enforce("max_columns", max(map(reach, head)), "columns")
    return head, lines_before


def _with_corner(header: Header) -> Header:
    """R writes no name over its row names."""
    names = header.names
    rows = header.profile.rows
    if names is None or len({row[0] for row in rows}) < len(rows):
        return header
    if all(len(row) == reach(row) == len(names) + 1 for row in rows):
        return header._replace(names=["", *names])
    return header


def _width(head: list[Row], header: Header) -> int:
    """Columns with neither a name nor a value are only trailing delimiters."""
    most = len(header.names) if header.names else max(len(row) for row in header.profile.rows)
    if header.names is None and header.profile.types:
        lengths = [len(row) for row in header.profile.rows]
        most = max(sorted(set(lengths), reverse=True), key=lengths.count)
    named = reach(header.names or ())
    if named == most:
        return named
    return max([1, named, *(reach(row) for row in head[header.start :] if len(row) <= most)])
