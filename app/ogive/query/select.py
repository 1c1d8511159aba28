"""How a statistic gets its data: from options and columns to groups of clean observations."""

from abc import ABC, abstractmethod
from collections.abc import Callable
from functools import wraps
from typing import Any, Literal, TypeVar

from ogive.core.observations import Frame
from ogive.core.results import Note
from ogive.core.sample import Sample
from ogive.data.table import Table
from ogive.query.binding import bind_filters, bind_key, bind_keys
from ogive.query.groups import Group
from ogive.query.in_memory import run
from ogive.query.model import Filter, Query, Use
from ogive.query.options import RowOptions
from ogive.query.warnings import period_start_warnings, query_warnings

T = TypeVar("T")
Roles = dict[str, list[Use]]
"""The columns that a statistic reads, by the part that they play: `x`, `y`, `cluster`."""

_OBJECT_BYTES = 2000
_LABEL_BYTES = 64


class ExternalTable(Table, ABC):
    """A table in a database or remote files. Its columns have only a name, type and extent."""

    @abstractmethod
    def groups(self, query: Query) -> list[Group[Any]]:
        """What `run` would give on the same rows."""

    @abstractmethod
    def warnings(self, filters: tuple[Filter, ...], keys: tuple[Use, ...], zone: str) -> list[Note]:
        """As `query_warnings`. Asked for after the groups."""

    @abstractmethod
    def answer(self, statistic: str, compute: Callable[[], T]) -> T:
        """Computes a report, and repeats that on finer data until the report is exact."""


def refined_on_sources(report: Callable[[Any, Table], T]) -> Callable[[Any, Table], T]:
    """Decorates an analysis's `report`, so that an external table can run it more than once."""

    @wraps(report)
    def exact(analysis: Any, table: Table) -> T:
        if isinstance(table, ExternalTable):
            return table.answer(analysis.name, lambda: report(analysis, table))
        return report(analysis, table)

    return exact


def select_samples(table: Table, options: RowOptions, use: Use) -> list[Group[Sample]]:
    """One column, as a sample for each group."""
    is_plain = use.domain == "positive" and not (use.transform or isinstance(table, ExternalTable))
    if is_plain and table.column(use.column).extent[0] > 0:
        use = use._replace(domain="real")  # The same rows, so the same sort can serve.
    return _groups(table, _query(table, options, {"x": [use]}, "sample"))


def select_frames(
    table: Table, options: RowOptions, roles: Roles, pairwise: bool = False
) -> list[Group[Frame]]:
    """Several columns, as a frame for each group. A use as labels may name buckets, as `by` does.

    A row with a missing value is left out. With `pairwise` it is kept, with NaN for that value, if
    it has at least two others.
    """
    return _groups(table, _query(table, options, roles, "pairs" if pairwise else "rows"))


def selection_warnings(table: Table, options: RowOptions) -> list[Note]:
    if not (options.where or options.by):
        return []
    parts = _filters(table, options), bind_keys(table, options), options.timezone
    notes = period_start_warnings(table, options)
    if isinstance(table, ExternalTable):
        return notes + table.warnings(*parts)
    return notes + query_warnings(table, *parts)


def _query(
    table: Table, options: RowOptions, roles: Roles, shape: Literal["sample", "rows", "pairs"]
) -> Query:
    def bind(use: Use) -> Use:
        if use.labels and not use.buckets:
            return bind_key(table, use.column, options.timezone)
        return Use(table.column(use.column).name, *use[1:])

    weight = None
    for name in options.weight_columns():
        weight = bind(Use(name, domain="weight" if options.counts is None else "count"))
    return Query(
        tuple((role, bind(use)) for role, uses in roles.items() for use in uses),
        _filters(table, options),
        bind_keys(table, options) if options.by else (),
        weight,
        options.invalid == "drop",
        shape,
    )


def _filters(table: Table, options: RowOptions) -> tuple[Filter, ...]:
    if not options.where:
        return ()
    key = "filters", repr(options.where), options.timezone
    return table.remember(key, lambda: bind_filters(table, options))


def _groups(table: Table, query: Query) -> list[Group[Any]]:
    if isinstance(table, ExternalTable):
        return table.groups(query)
    # Each new filter would add an entry to the cache, and push out the orders that serve them all.
    return table.remember(
        query, lambda: run(table, query), None if query.filters else _bytes_of_groups
    )


def _bytes_of_groups(groups: list[Group[Any]]) -> int:
    """An upper limit, which allows for the arrays that samples compute and cache on demand."""
    if not groups:
        return 0
    first = groups[0].data
    if isinstance(first, Frame):
        arrays: float = len(first.variables) + 5  # With weights, rows, and two columns sorted.
        names = [name for variable in first.variables for name in variable.levels or ()]
    else:
        # Values and rows; then, plain and logged, the order and its runs, and under weights
        # their order, two running sums and integral. A quadrature is kept if it is under a quarter.
        arrays = 6.25 if all(group.data.weights is None for group in groups) else 13
        names = first.levels or []
    data = sum(int(8 * arrays * group.data.length) + _OBJECT_BYTES for group in groups)
    return data + sum(map(len, names)) + _LABEL_BYTES * len(names)
