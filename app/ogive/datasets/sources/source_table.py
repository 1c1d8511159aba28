"""A source as a table: it fetches the rows that fit the limits, and reduces those that do not."""

import re
from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import Any, TypeVar

from ogive.core.results import Note
from ogive.data.table import Source, Table
from ogive.datasets.sources.exactness import RULES, check_exactness
from ogive.datasets.sources.fetching import count_rows, fetch_rows, fetch_sample
from ogive.datasets.sources.keys import key_columns, tallied_table
from ogive.datasets.sources.reduction import Reduction
from ogive.datasets.sources.remote import Remote, SourceColumn
from ogive.datasets.sources.sql import Sql
from ogive.datasets.sources.sql_filters import conditions, range_conditions
from ogive.problems import RequestError
from ogive.query.groups import Group
from ogive.query.in_memory import axes_of, run, series_name
from ogive.query.model import Filter, Match, Query, Use
from ogive.query.select import ExternalTable
from ogive.query.warnings import query_warnings
from ogive.report import Report

T = TypeVar("T")

_MOST_TALLIED = 1_000_000
_MOST_PASSES = 16
_CHANGED = Note(
    "source_changed",
    "The source changed between two passes, so counts and ranks may be off by the rows that did. "
    "To leave out new rows, give where an upper limit in time.",
)


class SourceTable(ExternalTable):
    """Made for one request. It holds at most `room` values, and tells `reserve` how many."""

    def __init__(
        self, remote: Remote, sample: int | None, room: int, reserve: Callable[[int], None]
    ) -> None:
        self.remote, self._sample = remote, sample
        self._most_values = min(remote.session.source.max_values, room)
        self._room, self._reserve, self._held = room, reserve, 0
        self._reductions: dict[Query, Reduction] = {}
        self._statistic: str | None = None
        """The statistic that is being computed."""
        self._reduced_groups: list[Group[Any]] = []
        """Those that the statistic has been given in this pass."""
        columns = [SourceColumn(remote, name) for name in remote.fields]
        engine = remote.session.engine
        super().__init__(columns, Source(engine.format, 0), list(engine.notes))

    def answer(self, statistic: str, compute: Callable[[], T]) -> T:
        """Within a summary, only the outer call runs a pass, so that all its parts share it."""
        outer = self._statistic
        try:
            for _ in range(_MOST_PASSES):
                self._statistic, self._reduced_groups, self.source.reduced = statistic, [], False
                report = compute()
                if isinstance(report, Report):
                    check_exactness(report, self._reduced_groups)
                if outer or not self._refine():
                    return report
        finally:
            self._statistic = outer
        raise RequestError(
            "limit-exceeded",
            f"{_MOST_PASSES} passes over the source did not give an exact answer. Narrow the rows "
            "with where, or send sample=100000 to use a uniform sample.",
        )

    def _refine(self) -> bool:
        refined = [each.refine(len(self._reductions)) for each in self._reductions.values()]
        if any(each.has_changed for each in self._reductions.values()):
            self.notes = list(dict.fromkeys([*self.notes, _CHANGED]))
        return any(refined)

    def groups(self, query: Query) -> list[Group[Any]]:
        where, count = self._selection(query.filters)
        unfiltered = replace(query, filters=())
        names, self.source.rows = unfiltered.columns, count
        self.source.sampled = self._sample if (self._sample or count) < count else None
        if rows := self._fetched(names, query.filters):
            return self.remember(query, lambda: _run(rows, unfiltered))
        self.source.reduced = True
        if self._sample or query.weight:
            raise self._too_many_rows(len(names))
        use = query.uses[0]
        if tallied := self.remember(("tally", query), lambda: self._tallied(query, where)):
            return tallied
        if self._statistic not in RULES or use.labels or self.column(use.column).type == "label":
            raise self._too_many_rows(len(names))
        groups = self._reduced(query, where, count)
        self._reduced_groups += groups
        return groups

    def _selection(self, filters: tuple[Filter, ...]) -> tuple[list[Sql], int]:
        def find() -> tuple[list[Sql], int]:
            where = conditions(self.remote, filters)
            return where, count_rows(self.remote, where)

        return self.remember(("selection", filters), find)

    def _fetched(self, names: Sequence[str], filters: tuple[Filter, ...]) -> Table | None:
        """None if the rows do not fit."""

        def fetch() -> Table | None:
            where, count = self._selection(filters)
            size = min(self._sample or count, count)
            if size * len(names) > min(self._most_values, self._room - self._held):
                return None
            self._hold(size * len(names))
            if size < count:
                return fetch_sample(self.remote, names, where, size, count)
            return fetch_rows(self.remote, names, where, size)

        return self.remember(("rows", filters, *names), fetch)

    def _hold(self, values: int) -> None:
        self._held += values
        self._reserve(min(self._held, self._room))

    def _tallied(self, query: Query, where: list[Sql]) -> list[Group[Any]] | None:
        """Where few rows are distinct, they and their counts give every answer exactly."""
        by_column: dict[str, Use] = {}
        for use in (*query.keys, *query.uses):  # A column that is read in two ways comes as it is.
            by_column[use.column] = Use(use.column) if use.column in by_column else use
        uses = list(by_column.values())
        most = min(_MOST_TALLIED, self._most_values // len(uses))
        found = self.remote.session.tally(key_columns(self.remote, uses, where), where, most)
        if found is None:
            return None
        self._hold(found.height * found.width)
        table, counts = tallied_table(self.remote, uses, found, found["n"])
        return _run(table, replace(query, filters=(), weight=Use(counts.name, domain="count")))

    def _reduced(self, query: Query, where: list[Sql], count: int) -> list[Group[Any]]:
        use = query.uses[0]
        if use.domain == "positive":  # The passes that serve a linear scale may serve a log one.
            plain = replace(query, roles=(("x", use._replace(domain="real")),), drop_invalid=True)
            groups = self._reduced(plain, where, count)
            if all(not each.dropped and (not each.data.n or each.data.min > 0) for each in groups):
                return groups
        # The same passes serve whether invalid values are dropped or refused.
        key = replace(query, drop_invalid=False)
        if key not in self._reductions:
            self._reductions[key] = Reduction(self.remote, query, where, count)
            self._hold(sum(sample.length for sample in self._reductions[key].samples))
        reduction = self._reductions[key]
        reduction.refuse_bad_values(query.drop_invalid)
        parts = reduction.keys, reduction.samples, reduction.missing, reduction.invalid
        group = partial(Group, series_name(query), axes=axes_of(self, query))
        return list(map(group, *parts))

    def _too_many_rows(self, columns: int) -> RequestError:
        most = self._most_values // columns
        return RequestError(
            "limit-exceeded",
            f"This needs whole rows, and at most {most:,} can be fetched from the source. Narrow "
            f"them with where, or send sample={min(most, 100_000)} to use a uniform sample.",
        )

    def warnings(self, filters: tuple[Filter, ...], keys: tuple[Use, ...], zone: str) -> list[Note]:
        notes, ranges = [], range_conditions(self.remote, filters)
        has_rows = self._selection(filters)[1] > 0
        for match in (each for each in filters if isinstance(each, Match)):
            if has_rows and not match.negated and len(match.texts) + len(match.numbers) < 2:
                continue
            # The rows in range usually show that each value occurs, without a scan of them all.
            if self._local_warnings(match.column, ranges, [match], zone):
                notes += self._local_warnings(match.column, [], [match], zone)
        for key in (each for each in keys if self.column(each.column).type == "label"):
            notes += self._local_warnings(key.column, ranges, [], zone)
        return notes

    def _local_warnings(
        self, name: str, where: list[Sql], filters: list[Filter], zone: str
    ) -> list[Note]:
        if (values := self.remote.distinct(name, where)) is None:
            return []
        keys = [] if filters else [Use(name, labels=True)]
        return query_warnings(self.remote.local_table({name: values}), filters, keys, zone)

    def fetch_all(self) -> Table:
        """Every row of every column, for the few requests that are not queries."""
        names = [name for name, field in self.remote.fields.items() if field.family != "nested"]
        if not (table := self._fetched(names, ())):
            raise self._too_many_rows(len(names))
        size = len(table.columns[0])
        is_sampled = size < self._selection(())[1]
        source = replace(self.source, rows=size, sampled=size if is_sampled else None)
        return Table(table.columns, source, self.notes)


def _run(table: Table, query: Query) -> list[Group[Any]]:
    try:
        return run(table, query)
    except RequestError as error:  # A place among the fetched rows means nothing to the caller.
        detail = re.sub(r", row \d+(?=:)| \([\d,]+ of [\d,]+ rows are invalid\)", "", error.detail)
        raise RequestError(error.kind, detail) from None
