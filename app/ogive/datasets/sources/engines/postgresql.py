"""A table or view of PostgreSQL. All the passes of a request read one snapshot."""

import io
import math
from typing import Any

import polars as pl
import psycopg

from ogive.datasets.sources.engines.base import Engine, TableSchema
from ogive.datasets.sources.sql import Field, SqlDialect

_COLUMNS = """
    SELECT attname, CASE WHEN typtype = 'd' THEN format_type(typbasetype, typtypmod)
                         ELSE format_type(atttypid, atttypmod) END
    FROM pg_attribute JOIN pg_type ON pg_type.oid = atttypid
    WHERE attrelid = %s::regclass AND attnum > 0 AND NOT attisdropped ORDER BY attnum
"""
_EDGES = "CAST(_2 AS DOUBLE PRECISION[])"
_SESSION = {
    "TimeZone": "UTC",
    "standard_conforming_strings": "on",
    "extra_float_digits": "3",
    # The planner cannot tell the size of an inline table, and would loop over it for each row.
    "enable_nestloop": "off",
    "enable_mergejoin": "off",
}


class PostgreSQL(Engine):
    format = "postgresql"
    dialect = SqlDialect(
        "postgres",
        seconds=dict.fromkeys(
            ("date", "datetime", "instant", "time", "duration"), "EXTRACT(epoch FROM _)"
        ),
        is_nan="_ = CAST('NaN' AS DOUBLE PRECISION)",
        hash="HASHTEXTEXTENDED(_, 0) & 4503599627370495",
        json_rows="SELECT ARRAY(SELECT JSON_ARRAY_ELEMENTS_TEXT(e)) AS r "
        "FROM JSON_ARRAY_ELEMENTS(CAST(_ AS JSON)) AS e",
        search=f"({_EDGES})[WIDTH_BUCKET(_, {_EDGES})]",
        array_brackets="{}",
        composed='NORMALIZE(_) COLLATE "C"',
        summand="CASE WHEN ABS(_) BETWEEN 1e-150 AND 1e145 THEN _ ELSE 0 END",
        has_infinite_dates=True,
    )
    _connection: psycopg.Connection[Any] | None = None

    def connect(self) -> list[Field]:
        location = self.location
        given: dict[str, Any] = {
            "host": location.host,
            "port": location.port,
            "dbname": location.path,
            "user": location.user,
            "password": location.password,
            "application_name": "ogive",
            "client_encoding": "utf8",
            "connect_timeout": math.ceil(min(self.max_seconds, 10)),
            **location.options,
        }
        connection = psycopg.connect(**{k: v for k, v in given.items() if v and k != "table"})
        self._connection = connection
        connection.read_only = True
        connection.isolation_level = psycopg.IsolationLevel.REPEATABLE_READ
        # The server's own limit covers a worker that dies before it can cancel.
        session = _SESSION | {"statement_timeout": f"{math.ceil(self.max_seconds) + 5}s"}
        for setting in session.items():
            connection.execute("SELECT set_config(%s, %s, true)", setting)
        self.table = self.named_table()
        columns = connection.execute(_COLUMNS, [self.table.sql("postgres")]).fetchall()
        return [self.field(*each) for each in columns]

    def execute(self, sql: str, schema: TableSchema) -> pl.DataFrame:
        """As CSV, which makes no Python object for each value."""
        assert self._connection
        rows = io.BytesIO()
        statement = f"COPY ({sql}) TO STDOUT (FORMAT csv, HEADER)".encode()
        with self._connection.cursor().copy(statement) as copy:
            rows.writelines(copy)
        return pl.read_csv(rows.getvalue(), schema=schema)

    def cancel(self) -> None:
        if self._connection:
            self._connection.cancel_safe(timeout=5)

    def close(self) -> None:
        if self._connection:
            self._connection.close()
