"""Recognise a file by its bytes and hand it to its reader."""

import re

from ogive.data.table import Table, Wanted
from ogive.problems import RequestError
from ogive.readers import gzip
from ogive.readers.binary.columnar import read_columnar, read_npy
from ogive.readers.binary.workbook import read_workbook
from ogive.readers.decoding import decode
from ogive.readers.json.document import is_json, read_json_file
from ogive.readers.options import FileOptions
from ogive.readers.text.delimited import read_delimited

_WORKBOOK = (b"PK\x03\x04", b"\xd0\xcf\x11\xe0")
_ARROW = (b"ARROW1\0\0", b"\xff\xff\xff\xff")
_NPY = b"\x93NUMPY"

_OPENING = 4096
_is_document = re.compile(rb"\s*(?:%PDF-|\{\\rtf|<(?:\?xml|!doctype|html|table))", re.I).match
_control_characters = re.compile(rb"[\x00-\x08\x0e-\x19]")


def read_file(content: bytes, options: FileOptions, wanted: Wanted) -> Table:
    if content.startswith(gzip.MAGIC):
        content = gzip.inflate(content)
    if content.startswith(_WORKBOOK):
        return read_workbook(content, options, wanted)
    if _is_parquet(content):
        return read_columnar("parquet", content, options, wanted)
    if content.startswith(_ARROW):
        return read_columnar("arrow", content, options, wanted)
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


def is_packed(content: bytes) -> bool:
    """Whether the format is one whose size says little about the work of reading it."""
    return content.startswith((gzip.MAGIC, *_WORKBOOK, *_ARROW)) or _is_parquet(content)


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
            "Arrow or .npy. If it is UTF-16 with no byte-order mark, send encoding=utf-16-le.",
        )
