"""The file that says what one version of a dataset holds. Replacing it commits an append."""

from typing import Any
from zlib import crc32

import msgspec

from ogive.core.results import Note
from ogive.data.table import Source
from ogive.data.types import ColumnType
from ogive.problems import ProblemKind

FORMAT_VERSION = 2
MANIFEST = "manifest.json"


class DamageError(Exception):
    """A stored file is missing, or differs from what was written. The argument is its name."""


class Block(msgspec.Struct, array_like=True):
    """A range of bytes in a segment's file."""

    offset: int
    size: int
    checksum: int


class SegmentRecord(msgspec.Struct, array_like=True):
    file: str
    index: Block
    """The last block of the file, which lists the others."""

    @property
    def size(self) -> int:
        return self.index.offset + self.index.size


class ColumnRecord(msgspec.Struct, omit_defaults=True):
    name: str
    type: ColumnType
    length: int
    unit: str | None = None
    numbers_refusal: tuple[ProblemKind, str] | None = None
    """Why it cannot be read as numbers: it reads in two ways, say."""
    cells_refusal: tuple[ProblemKind, str] | None = None
    """Why it cannot be read at all: the file gave it a type that Ogive does not know."""


class Manifest(msgspec.Struct):
    expires: float
    ttl: float
    owner: str
    """Tells the keys' datasets apart, for their quotas."""
    source: Source
    notes: list[Note]
    columns: list[ColumnRecord]
    segments: list[SegmentRecord]
    notation: dict[str, Any] = {}
    """The file options that say how values are written. Appends inherit them."""
    version: int = 1
    receipts: bytes = b""
    """A digest of the Idempotency-Key and of the rows, for each recent append that had a key."""

    @property
    def size(self) -> int:
        return sum(segment.size for segment in self.segments)


class Envelope(msgspec.Struct):
    """Every format has the first two fields, so any release can tell when to remove a dataset."""

    format_version: int = msgspec.field(name="version")
    expires: float
    checksum: int = 0
    dataset: msgspec.Raw = msgspec.Raw()


def encode_manifest(manifest: Manifest) -> bytes:
    text = msgspec.json.encode(manifest)
    envelope = Envelope(FORMAT_VERSION, manifest.expires, crc32(text), msgspec.Raw(text))
    return msgspec.json.encode(envelope)


def open_envelope(text: bytes) -> Envelope:
    try:
        return msgspec.json.decode(text, type=Envelope)
    except (msgspec.DecodeError, UnicodeDecodeError):
        raise DamageError(MANIFEST) from None


def decode_manifest(envelope: Envelope) -> Manifest:
    if not envelope.dataset or crc32(envelope.dataset) != envelope.checksum:
        raise DamageError(MANIFEST)
    return msgspec.json.decode(envelope.dataset, type=Manifest)
