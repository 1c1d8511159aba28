"""A table or view of ClickHouse, through its HTTP interface."""

import math
import secrets

import clickhouse_connect
import polars as pl
from clickhouse_connect.driver import Client

from ogive.datasets.sources.engines.base import Engine, TableSchema
from ogive.datasets.sources.sql import Field, SqlDialect

_SETTINGS = {
    "readonly": 2,
    "cancel_http_readonly_queries_on_client_close": 1,
    "session_timezone": "UTC",
    "prefer_column_name_to_alias": 1,
    "precise_float_parsing": 1,
    "output_format_arrow_string_as_string": 1,
    "max_query_size": 60_000_000,
    "max_ast_elements": 1_000_000,
}


class ClickHouse(Engine):
    format = "clickhouse"
    dialect = SqlDialect(
        "clickhouse",
        seconds={
            "date": "toInt64(toDate32(_)) * 86400",
            "instant": "toUnixTimestamp64Micro(toDateTime64(_, 6)) / 1e6",
        },
        is_nan="isNaN(_)",
        hash="bitShiftRight(sipHash64(_), 12)",
        json_rows="SELECT arrayJoin(JSONExtract(_, 'Array(Array(String))')) AS r",
        composed="normalizeUTF8NFC(_)",
        search="roundDown(_, JSONExtract(_2, 'Array(Float64)'))",
        text="toValidUTF8(toString(_))",
        ln="log2(_) * 0.6931471805599453",  # Its own log is a quick approximation.
    )
    _client: Client | None = None
    _query_id = ""

    def connect(self) -> list[Field]:
        location = self.location
        self._client = clickhouse_connect.get_client(
            host=location.host,
            port=location.port,
            username=location.user,
            password=location.password or "",
            database=location.path or None,
            secure=location.is_set("secure"),
            connect_timeout=math.ceil(min(self.max_seconds, 10)),
            send_receive_timeout=math.ceil(self.max_seconds) + 5,
            query_retries=0,
            autogenerate_session_id=False,
        )
        self.table = self.named_table()
        described = self._client.query(f"DESCRIBE TABLE {self.table.sql('clickhouse')}")
        return [self.field(name, kind) for name, kind, *_ in described.result_rows]

    def execute(self, sql: str, schema: TableSchema) -> pl.DataFrame:
        assert self._client
        self._query_id = f"ogive-{secrets.token_hex(8)}"
        limit = math.ceil(self.max_seconds) + 5
        settings = _SETTINGS | {"query_id": self._query_id, "max_execution_time": limit}
        table = self._client.query_arrow(sql, settings=settings)
        return pl.DataFrame(table).cast(schema)  # type: ignore[arg-type]

    def cancel(self) -> None:
        if self._client and self._query_id:
            self._client.command(f"KILL QUERY WHERE query_id = '{self._query_id}' ASYNC")

    def close(self) -> None:
        if self._client:
            self._client.close()
