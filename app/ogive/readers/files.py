"""Recognise a file by its bytes and hand it to its reader."""

import polars as pl

from ogive.problems import RequestError
from ogive.readers.columns import SeriesColumn
from ogive.readers.json_text import read_json
from ogive.readers.options import FileOptions
from ogive.readers.table import Source, Table, Wanted


def read_file(content: bytes, options: FileOptions, wanted: Wanted) -> Table:
    if content[:64].lstrip()[:1] in (b"[", b"{"):
        return read_json(content.strip())
    try:
        frame = pl.read_csv(content, infer_schema=False, separator=options.delimiter or ",")
    except pl.exceptions.PolarsError:
        raise RequestError("unreadable-file", "The file is not CSV.") from None
    return Table([SeriesColumn(series.name, series) for series in frame], Source("csv", len(frame)))


def is_packed(content: bytes) -> bool:
    """Whether the format is one whose size says little about the work of reading it."""
    return content.startswith(
        (b"\x1f\x8b", b"PK\x03\x04", b"\xd0\xcf", b"PAR1", b"ARROW1", b"\xff" * 4)
    )
