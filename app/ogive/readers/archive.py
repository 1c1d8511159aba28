"""Zip archives, within the limit on a body's size."""

import io
import re
import zipfile
import zlib
from contextlib import suppress

from ogive.readers.sandbox import damaged
from ogive.settings import enforce

MAGIC = b"PK\x03\x04"
_FAULTS = zipfile.BadZipFile, zlib.error, EOFError, ValueError, RuntimeError, OSError, OverflowError
_is_hidden = re.compile(r"(?:^|/)(?:\.|__MACOSX/)").search


class Archive:
    def __init__(self, content: bytes) -> None:
        enforce("max_columns", content.count(b"PK\x01\x02") / 10, "columns, or tens of files")
        try:
            self._zip = zipfile.ZipFile(io.BytesIO(content))
        except _FAULTS:
            raise damaged() from None
        members = self._zip.infolist()
        enforce("max_body_bytes", sum(each.file_size for each in members), "bytes after inflating")
        self.names = [each.filename for each in members if not each.filename.endswith("/")]

    @property
    def visible_names(self) -> list[str]:
        return [name for name in self.names if not _is_hidden(name)]

    def read(self, name: str) -> bytes | None:
        """None if it is absent or damaged, or packed in a way whose output has no bound."""
        with suppress(KeyError, *_FAULTS):
            member = self._zip.getinfo(name)
            if member.compress_type in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
                with self._zip.open(member) as file:
                    return file.read(member.file_size + 1)
        return None
