"""What a caller is told of a stored dataset."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ogive.data.table import Source
from ogive.data.types import KINDS, ColumnType, Kind
from ogive.datasets.manifest import Manifest
from ogive.report import Caveat


@dataclass
class DatasetColumn:
    name: str
    kind: Kind
    """What most of its cells are."""
    type: ColumnType
    """The same in more detail, which tells dates, wall-clock times and instants apart."""
    length: int
    unit: str | None


@dataclass
class DatasetInfo:
    """A stored dataset."""

    id: str
    """Give this as `dataset`. It is unguessable and cannot be looked up again."""
    version: int
    """1 when stored, and one more after each append."""
    expires_at: str
    """When the dataset is removed, unless rows are appended first: an RFC 3339 time in UTC."""
    columns: list[DatasetColumn]
    warnings: list[Caveat]
    source: Source


@dataclass
class Share:
    id: str
    """Give this as `dataset`. It needs no API key, and lasts until it is revoked."""


def dataset_info(identifier: str, manifest: Manifest) -> DatasetInfo:
    return DatasetInfo(
        identifier,
        manifest.version,
        datetime.fromtimestamp(manifest.expires, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        [DatasetColumn(c.name, KINDS[c.type], c.type, c.length, c.unit) for c in manifest.columns],
        [Caveat(note.code, note.message, None, note.field) for note in manifest.notes],
        manifest.source,
    )
