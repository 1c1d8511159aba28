from dataclasses import dataclass

from ogive.readers.table import Source, Table, Wanted
from ogive.statistics.base import DataOperation


@dataclass
class Inspection:
    source: Source
    columns: list[str]


class Inspect(DataOperation):
    """How a file is read."""

    name = "inspect"
    result = Inspection
    example = {"data": {"city": ["Oslo", "Lima"], "price": [410, 95.5]}}

    def wanted(self) -> Wanted:
        return Wanted(everything=True)

    def report(self, table: Table) -> Inspection:
        return Inspection(table.source, [column.name for column in table.columns])
