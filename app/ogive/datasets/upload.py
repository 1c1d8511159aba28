"""The request that stores a dataset, and what a caller is told of one."""

import time
from dataclasses import dataclass
from datetime import UTC, datetime

from ogive.data.table import Source, Table, Wanted
from ogive.data.types import Kind
from ogive.datasets.layout import Draft, Manifest
from ogive.report import Caveat
from ogive.settings import current_settings
from ogive.statistics.base import DataOperation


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


class Upload(DataOperation):
    """Store data, to ask about it many times.

    Every statistic then takes `dataset=<id>`, by GET too, and answers as it would for the data
    itself. File options are fixed here.
    """

    name = "datasets"
    result = DatasetInfo
    example = {"data": {"city": ["Oslo", "Lima"], "price": [410, 95.5]}}  # noqa: RUF012

    def wanted(self) -> Wanted:
        return Wanted(everything=True)

    def seconds(self, values: int) -> float:
        return 0.02 + values * 2e-7  # It waits for the disk, however small the data.

    def report(self, table: Table) -> Draft:
        return Draft(table, time.time() + current_settings().dataset_ttl_seconds)


def dataset_info(identifier: str, manifest: Manifest) -> DatasetInfo:
    return DatasetInfo(
        identifier,
        datetime.fromtimestamp(manifest.expires, UTC).strftime("%Y-%m-%dT%H:%M:%SZ"),
        [DatasetColumn(each.name, each.kind, each.length, each.unit) for each in manifest.columns],
        [Caveat(note.code, note.message, None, note.field) for note in manifest.notes],
        manifest.source,
    )
