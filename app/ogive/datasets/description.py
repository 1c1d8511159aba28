"""What a caller is told of a stored dataset, or of the sources."""

from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from contextvars import copy_context
from dataclasses import dataclass, replace
from datetime import UTC, datetime

from ogive.data.table import Source
from ogive.data.types import KINDS, ColumnType, Kind
from ogive.datasets.manifest import Manifest
from ogive.datasets.sources.config import NamedSource
from ogive.problems import RequestError
from ogive.report import Caveat

_LISTING_SECONDS = 10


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


@dataclass
class SourceColumnInfo:
    name: str
    kind: Kind
    type: ColumnType
    unit: str | None


@dataclass
class SourceInfo:
    name: str
    """Give this as `dataset`."""
    columns: list[SourceColumnInfo]
    problem: str | None
    """Why its columns cannot be listed just now."""


@dataclass
class SourceList:
    sources: list[SourceInfo]


def list_sources(sources: Iterable[NamedSource]) -> SourceList:
    """All at once and briefly, so that a source that is down does not hide the others."""
    with ThreadPoolExecutor(16) as pool:
        asked = [pool.submit(copy_context().run, _source_info, source) for source in sources]
        return SourceList([each.result() for each in asked])


def _source_info(source: NamedSource) -> SourceInfo:
    from ogive.datasets.sources.opening import connected
    from ogive.datasets.sources.remote import SourceColumn

    try:
        with connected(
            replace(source, max_seconds=min(source.max_seconds, _LISTING_SECONDS))
        ) as remote:
            columns = [SourceColumn(remote, name) for name in remote.fields]
    except RequestError as error:
        return SourceInfo(source.name, [], error.detail)
    described = [SourceColumnInfo(each.name, each.kind, each.type, each.unit) for each in columns]
    return SourceInfo(source.name, described, None)
