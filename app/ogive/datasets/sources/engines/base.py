"""What an engine must offer, and how its column types are read."""

from abc import ABC, abstractmethod
from contextlib import suppress
from typing import Any, ClassVar

import polars as pl
from sqlglot import exp
from sqlglot.errors import SqlglotError

from ogive.core.results import Note
from ogive.datasets.sources.config import Location
from ogive.datasets.sources.sql import Field, SqlDialect, TypeFamily

TableSchema = dict[str, Any]

_FAMILY_TYPES: dict[TypeFamily, str] = {
    "integer": "TINYINT SMALLINT INT BIGINT UTINYINT USMALLINT UINT",
    "long_integer": "UBIGINT INT128 UINT128 INT256 UINT256",
    "float32": "FLOAT",
    "float": "DOUBLE DECIMAL DECIMAL32 DECIMAL64 DECIMAL128 DECIMAL256",
    "boolean": "BOOLEAN",
    "date": "DATE DATE32",
    "datetime": "TIMESTAMP TIMESTAMPNTZ TIMESTAMP_S TIMESTAMP_MS TIMESTAMP_NS",
    "instant": "TIMESTAMPTZ TIMESTAMPTZ_NS DATETIME DATETIME64",  # The last two are ClickHouse's.
    "time": "TIME TIME_NS",
    "duration": "INTERVAL",
    "nested": "ARRAY LIST MAP STRUCT NESTED VARIANT JSON JSONB BLOB VARBINARY AGGREGATEFUNCTION",
}
_FAMILIES = {name: family for family, names in _FAMILY_TYPES.items() for name in names.split()}


class SourceError(Exception):
    """A failure whose message is safe to show to the caller."""


class Engine(ABC):
    """One request's connection. Only `cancel` is called from a second thread."""

    dialect: ClassVar[SqlDialect]
    format: ClassVar[str]
    table: exp.Table

    def __init__(self, location: Location, max_seconds: float) -> None:
        self.location = location
        self.max_seconds = max_seconds
        self.notes: list[Note] = []

    @abstractmethod
    def connect(self) -> list[Field]:
        """Sets `table`, and gives its columns."""

    @abstractmethod
    def execute(self, sql: str, schema: TableSchema) -> pl.DataFrame: ...

    @abstractmethod
    def cancel(self) -> None:
        """Stops the query that is running, if there is one."""

    @abstractmethod
    def close(self) -> None: ...

    def named_table(self) -> exp.Table:
        return exp.to_table(self.location.options["table"], dialect=self.dialect.name)

    def field(self, name: str, sql_type: str) -> Field:
        """A type that is none of the known ones, such as a UUID or an enum, is read as text."""
        family: TypeFamily = "text"
        with suppress(SqlglotError):
            parsed = exp.DataType.build(sql_type, dialect=self.dialect.name)
            if parsed.is_type("LOWCARDINALITY"):
                parsed = parsed.expressions[0]
            kind = getattr(parsed.this, "name", "")
            family = _FAMILIES.get(kind, "text")
            if kind == "DECIMAL" and [each.name for each in parsed.expressions[1:]] == ["0"]:
                family = "long_integer"
        if family in ("time", "duration") and family not in self.dialect.seconds:
            family = "text"
        return Field(name, family)
