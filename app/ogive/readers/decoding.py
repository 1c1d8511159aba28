"""Bytes to UTF-8."""

import codecs
import re
from codecs import BOM_UTF8
from contextlib import suppress
from typing import NamedTuple

from charset_normalizer import from_bytes

from ogive.problems import RequestError
from ogive.readers.options import FileOptions

# In order of trust: other text is almost never valid UTF-8, and the next two need their BOM.
_ENCODINGS = ["utf_8", "utf_32", "utf_16", "cp1252"]
# Clients declare these whatever they send, so they say nothing.
_DEFAULT_CHARSETS = {"utf-8", "ascii", "iso8859-1", "cp1252"}


class Decoded(NamedTuple):
    utf8: bytes
    encoding: str


def with_charset(options: FileOptions, content_type: str) -> FileOptions:
    """The charset of a content type stands for the option `encoding`."""
    declared = re.search(r'charset="?([-\w.]{1,40})', content_type, re.I | re.A)
    if declared and options.encoding is None:
        with suppress(LookupError):
            if (name := codecs.lookup(declared[1]).name) not in _DEFAULT_CHARSETS:
                return options.model_copy(update={"encoding": name})
    return options


def decode(content: bytes, encoding: str | None = None) -> Decoded:
    # Tables are not prose, so the library's measure of messy text is given no say, and the
    # least of samples. It still checks that all the text is valid.
    matches = from_bytes(
        content,
        cp_isolation=[encoding] if encoding else _ENCODINGS,
        threshold=float("inf"),
        steps=1,
        chunk_size=16,
        preemptive_behaviour=False,
    )
    if not matches:
        raise RequestError(
            "unreadable-file",
            f"The file is not text in {encoding or 'UTF-8, UTF-16 or Windows-1252'}, nor a "
            "binary format that is read. If it is text, name its encoding with "
            "encoding=, such as utf-16-le, cp1250 or shift_jis.",
        )
    match = min(matches, key=lambda match: 0 if encoding else _ENCODINGS.index(match.encoding))
    utf8 = content if match.encoding == "utf_8" else str(match).encode(errors="replace")
    return Decoded(utf8.removeprefix(BOM_UTF8), match.encoding.replace("_", "-"))
