"""Recognise a file by its bytes and hand it to its reader."""

import re

from ogive.data.table import Table, Wanted
from ogive.problems import RequestError
from ogive.readers import archive, gzip
from ogive.readers.binary.npy import read_npy
from ogive.readers.binary.statistical import read_statistical, statistical_format
from ogive.readers.choice import Readings, choose_table, find_title
from ogive.readers.decoding import decode
from ogive.readers.json.document import is_json, read_json_file
from ogive.readers.options import FileOptions
from ogive.readers.sandbox import damaged
from ogive.readers.text.delimited import read_delimited
from ogive.readers.workbooks.workbook import read_workbook
from ogive.settings import enforce

_XLS = b"\xd0\xcf\x11\xe0"
_WORKBOOK_PARTS = {"xl/workbook.xml", "content.xml"}
_MOST_TRIED = 20
_ARROW = (b"ARROW1\0\0", b"\xff\xff\xff\xff")
_NPY = b"\x93NUMPY"

_OPENING = 4096
_is_document = re.compile(rb"\s*(?:%PDF-|\{\\rtf|<(?:\?xml|!doctype|html|table))", re.I).match
_control_characters = re.compile(rb"[\x00-\x08\x0e-\x19]")


def read_file(
    content: bytes, options: FileOptions, wanted: Wanted, is_member: bool = False
) -> Table:
    """`is_member` says that the file was inside a zip archive."""
    if content.startswith(gzip.MAGIC):
        content = gzip.inflate(content)
    if content.startswith(archive.MAGIC):
        files = archive.Archive(content)
        if not _WORKBOOK_PARTS.isdisjoint(files.names):
            return read_workbook(content, options, wanted)
        if is_member:
            raise RequestError("unreadable-file", "A zip archive inside another is not opened.")
        return _read_archive(files, options, wanted)
    if content.startswith(_XLS):
        return read_workbook(content, options, wanted)
    if content.startswith(_ARROW) or _is_parquet(content):
        from ogive.readers.binary.columnar import read_columnar  # pyarrow is slow to import.

        return read_columnar(
            "parquet" if _is_parquet(content) else "arrow", content, options, wanted
        )
    if form := statistical_format(content):
        return read_statistical(form, content, options)
    if content.startswith(_NPY):
        return read_npy(content, options)
    text, encoding = decode(content, options.encoding)
    _require_table_text(text)
    is_plain_json = is_json(text[:_OPENING]) and options.delimiter is None
    table = (
        read_json_file(text, options, wanted)
        if is_plain_json
        else read_delimited(text, options, wanted)
    )
    table.source.encoding = encoding
    return table


def _read_archive(files: archive.Archive, options: FileOptions, wanted: Wanted) -> Table:
    """Several files are chosen among as sheets are. One that is no table is passed over."""
    names = files.visible_names
    if len(names) > 1 and options.sheet is not None:
        names, options = (
            [find_title(names, options.sheet)],
            options.model_copy(update={"sheet": None}),
        )
    if not 0 < len(names) <= _MOST_TRIED:
        detail = (
            f"The zip archive holds {len(names):,} files. Send one table, or name it with sheet=."
        )
        raise RequestError("unreadable-file", detail)
    readings: Readings = {}
    values = 0
    for name in names:
        try:
            if (content := files.read(name)) is None:
                raise damaged()
            readings[name] = table = read_file(content, options, wanted, is_member=True)
        except RequestError as refusal:
            if len(names) == 1 or refusal.kind not in ("unreadable-file", "no-data"):
                readings[name] = refusal
            continue
        table.source.sheet = table.source.sheet or name
        table.source.sheets = table.source.sheets or files.visible_names[:1000]
        values += table.source.rows * len(wanted.positions(table.names))
        enforce("max_values", values, "values")
    if not readings:
        raise RequestError("unreadable-file", "No file in the zip archive can be read as a table.")
    return choose_table(readings, wanted)


def is_packed(content: bytes) -> bool:
    """Whether the format is one whose size says little about the work of reading it."""
    starts = gzip.MAGIC, archive.MAGIC, _XLS, *_ARROW
    return content.startswith(starts) or _is_parquet(content) or bool(statistical_format(content))


def _is_parquet(content: bytes) -> bool:
    """Its mark alone could be the name of a column, but not with a page header or an end mark."""
    return content.startswith(b"PAR1") and (content[4:5] == b"\x15" or content.endswith(b"\0PAR1"))


def _require_table_text(text: bytes) -> None:
    opening = text[:_OPENING]
    if not opening.strip() and not text.strip():
        raise RequestError("no-data", "The file is empty.")
    if _is_document(opening) or 20 * len(_control_characters.findall(opening)) > len(opening):
        raise RequestError(
            "unreadable-file",
            "The file is none of CSV, aligned text, JSON, JSON Lines, xlsx, xls, ods, Parquet, "
            "Arrow, .npy, SPSS, Stata or SAS. If it is UTF-16 with no byte-order mark, send "
            "encoding=utf-16-le.",
        )
