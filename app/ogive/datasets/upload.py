"""What a caller is told of a stored dataset."""

from dataclasses import dataclass
from datetime import UTC, datetime

from ogive.data.table import Source
from ogive.data.types import Kind
from ogive.datasets.layout import Manifest
from ogive.report import Caveat


@dataclass
class DatasetColumn:
    name: str
    kind: Kind
    """What most of its cells are."""
    length: int
    unit: str | None


@dataclass
class DatasetInfo:
    """A stored dataset."""

    id: str
    """Give this as `dataset`. It is unguessable and cannot be looked up again."""
    expires_at: str
    """When the dataset is removed: an RFC 3339 time in UTC."""
    columns: list[DatasetColumn]
    warnings: list[Caveat]
    source: Source


def dataset_info(identifier: str, manifest: Manifest) -> DatasetInfo:
    return DatasetInfo(
        identifier,
        datetime.fromtimestamp(manifest.expires, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        [DatasetColumn(each.name, each.kind, each.length, each.unit) for each in manifest.columns],
        [Caveat(note.code, note.message, None, note.field) for note in manifest.notes],
        manifest.source,
    )
