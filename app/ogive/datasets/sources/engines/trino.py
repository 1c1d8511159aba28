"""A table or view of Trino."""

import math
from typing import Any

import polars as pl
from trino.auth import BasicAuthentication
from trino.dbapi import Connection

from ogive.datasets.sources.engines.base import Engine, TableSchema
from ogive.datasets.sources.sql import Field, SqlDialect

_BATCH_ROWS = 50_000
_EDGES = "CAST(JSON_PARSE(_2) AS ARRAY(DOUBLE))"
_TO_THE_MICROSECOND = "ROUND(TO_UNIXTIME(_) * 1e6) / 1e6"


class Trino(Engine):
    format = "trino"
    dialect = SqlDialect(
        "trino",
        seconds={
            "date": "DATE_DIFF('day', DATE '1970-01-01', _) * 86400",
            "datetime": _TO_THE_MICROSECOND,
            "instant": _TO_THE_MICROSECOND,
            "time": "ROUND(TO_UNIXTIME(CAST(_ AS TIMESTAMP(6))) % 86400 * 1e6) / 1e6",
        },
        is_nan="IS_NAN(_)",
        hash="BITWISE_AND(FROM_BIG_ENDIAN_64(XXHASH64(TO_UTF8(_))), 4503599627370495)",
        json_rows="SELECT r FROM UNNEST(CAST(JSON_PARSE(_) AS ARRAY(ARRAY(VARCHAR)))) AS u(r)",
        composed="NORMALIZE(_)",
        float32_text="IF(_ IS NOT NULL, FORMAT('%s', _))",  # A cast keeps only seven digits.
        search=f"ELEMENT_AT({_EDGES}, WIDTH_BUCKET(_, {_EDGES}))",
        longest_query=1_000_000,  # The default of query.max-length.
    )
    _connection: Any = None  # The driver has few type annotations.
    _cursor: Any = None

    def connect(self) -> list[Field]:
        location = self.location
        user, password = location.user or "ogive", location.password
        catalog, _, schema = location.path.partition("/")
        is_secure = location.is_set("secure")
        self._connection = Connection(
            location.host,
            location.port or (443 if is_secure else 8080),
            user,
            source="ogive",
            catalog=catalog or None,
            schema=schema or None,
            http_scheme="https" if is_secure else "http",
            auth=BasicAuthentication(user, password) if password else None,
            timezone="UTC",
            request_timeout=self.max_seconds + 5,
            # The server's own limit covers a worker that dies before it can cancel.
            session_properties={"query_max_run_time": f"{math.ceil(self.max_seconds) + 5}s"},
        )
        self.table = self.named_table()
        self._cursor = self._connection.cursor()
        described = self._cursor.execute(f"DESCRIBE {self.table.sql('trino')}").fetchall()
        return [self.field(name, kind) for name, kind, *_ in described]

    def execute(self, sql: str, schema: TableSchema) -> pl.DataFrame:
        assert self._cursor
        self._cursor.execute(sql)
        batches = [pl.DataFrame(schema=schema)]
        while rows := self._cursor.fetchmany(_BATCH_ROWS):
            batches.append(pl.DataFrame(rows, schema=schema, orient="row"))
        return pl.concat(batches)

    def cancel(self) -> None:
        if self._cursor:
            self._cursor.cancel()

    def close(self) -> None:
        if self._connection:
            self._connection.close()
