"""One request's use of an engine: within its deadline, and with failures turned into refusals."""

import logging
import time
from collections.abc import Callable, Mapping, Sequence
from concurrent.futures import Future, ThreadPoolExecutor, wait
from contextlib import suppress
from contextvars import copy_context
from threading import Thread
from typing import Any, TypeVar

import polars as pl
from sqlglot import exp

from ogive.core.deadline import DeadlineError, check_deadline
from ogive.datasets.sources.config import NamedSource
from ogive.datasets.sources.engines.base import Engine, SourceError, TableSchema
from ogive.datasets.sources.sql import Sql, column, row_count, select
from ogive.problems import RequestError, quoted

T = TypeVar("T")
Columns = Mapping[str, tuple[Sql, Any]]
"""Expressions by name, each with the Polars type of its values."""

_POLL_SECONDS = 0.05
_CANCEL_ATTEMPTS = 20
_HEAD_ROWS = 200_000
_log = logging.getLogger("ogive")


class Session:
    """The engine works on a thread of its own, so that the request never waits past its time."""

    def __init__(self, source: NamedSource) -> None:
        self.source = source
        self.engine = _engine_class(source.location.scheme)(source.location, source.max_seconds)
        self.dialect = self.engine.dialect
        self._ends = time.monotonic() + source.max_seconds
        self._thread = ThreadPoolExecutor(1, "ogive-source")

    def close(self) -> None:
        self._thread.submit(self.engine.close)
        self._thread.shutdown(wait=False)

    def fetch(self, query: exp.Select, schema: TableSchema) -> pl.DataFrame:
        sql = query.sql(self.dialect.name, copy=False)
        if len(sql) > self.dialect.longest_query:
            raise RequestError(
                "limit-exceeded", "The query is too long for the source. Ask for fewer groups."
            )
        return self.run(lambda: self.engine.execute(sql, schema))

    def rows(self, columns: Columns, where: Sequence[Sql]) -> exp.Select:
        query = select({name: sql for name, (sql, _) in columns.items()}, self.engine.table)
        return query.where(*where, copy=False)

    def tally(self, columns: Columns, where: Sequence[Sql], most: int) -> pl.DataFrame | None:
        """The distinct rows, each with its count `n`. None if there are more than `most`."""
        names = {name: column(name) for name in columns}
        schema = {name: dtype for name, (_, dtype) in columns.items()} | {"n": pl.Int64}

        def counted(rows: exp.Select) -> exp.Select:
            return select(names | {"n": row_count()}, rows).group_by(*names.values())

        rows = self.rows(columns, where)
        # An engine groups every row before it applies a limit. The first rows often spare it that.
        head = select({"n": row_count()}, counted(rows.limit(_HEAD_ROWS)))
        if self.fetch(head, {"n": pl.Int64}).item() > min(most, _HEAD_ROWS // 2):
            return None
        try:
            found = self.fetch(counted(rows).limit(most + 1), schema)
        except _OutOfMemoryError:
            return None
        return found.sort(list(names)) if len(found) <= most else None

    def run(self, work: Callable[[], T]) -> T:
        future = self._thread.submit(copy_context().run, work)
        try:
            while not wait([future], _POLL_SECONDS).done:
                self._check_time()
        except (DeadlineError, RequestError):
            Thread(target=self._cancel, args=[future], daemon=True).start()
            raise
        try:
            return future.result()
        except Exception as error:  # Each driver has its own, and lets those of sockets through.
            self._check_time()
            raise self._refusal(error) from None

    def _check_time(self) -> None:
        if time.monotonic() > self._ends:
            raise too_slow(self.source)
        check_deadline()

    def _cancel(self, future: Future[Any]) -> None:
        """Repeated, as a cancel that comes just before the query starts has no effect."""
        for _ in range(_CANCEL_ATTEMPTS):
            with suppress(Exception):  # The engine may be down, and has a time limit of its own.
                self.engine.cancel()
            if wait([future], 0.5).done:
                return

    def _refusal(self, error: Exception) -> RequestError:
        name, location = quoted(self.source.name), self.source.location
        if isinstance(error, MemoryError):
            return _OutOfMemoryError(
                "limit-exceeded",
                f"The query needs more memory than source {name} may use "
                "(a quarter of OGIVE_WORK_BYTES). Ask for fewer groups or rows.",
            )
        cause = f"{type(error).__name__}: {error}"
        secrets = [value for option, value in location.options.items() if "password" in option]
        for secret in filter(None, [location.password, location.user, *secrets]):
            cause = cause.replace(secret, "***")
        _log.error("Source %s failed: %s", name, cause[:500])
        why = error if isinstance(error, SourceError) else "it is down, or it refused the query"
        return RequestError(
            "source-unavailable",
            f"Source {name} cannot be read: {why}. The service's log has more.",
        )


def too_slow(source: NamedSource) -> RequestError:
    return RequestError(
        "source-too-slow",
        f"Source {quoted(source.name)} did not answer within its limit of {source.max_seconds:g} "
        "seconds. Narrow the rows with where, or try again later.",
    )


class _OutOfMemoryError(RequestError):
    pass


def _engine_class(scheme: str) -> type[Engine]:
    match scheme:
        case "postgresql":
            from ogive.datasets.sources.engines.postgresql import PostgreSQL

            return PostgreSQL
        case "clickhouse":
            from ogive.datasets.sources.engines.clickhouse import ClickHouse

            return ClickHouse
        case "trino":
            from ogive.datasets.sources.engines.trino import Trino

            return Trino
    from ogive.datasets.sources.engines.parquet import Parquet

    return Parquet
