"""Running a query on a table in memory: order the rows, filter them, and cut them into groups."""

from collections.abc import Callable
from functools import partial
from itertools import repeat
from typing import Any

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.lazy import lazy
from ogive.core.observations import Frame, Observations, Variable
from ogive.core.results import Floats, Ints, Mask
from ogive.core.sample import Sample, SortedSample
from ogive.data.table import Table
from ogive.problems import RequestError, quoted
from ogive.query.cleaning import (
    Cleaned,
    clean,
    number_faults,
    refuse_faults,
    refuse_rounded_integers,
)
from ogive.query.filters import passing_rows, unreadable_rows
from ogive.query.groups import Axis, Group
from ogive.query.model import EXACT_INTEGERS, Query, Use
from ogive.query.ordering import OrderedRows, compress
from ogive.query.partition import TOO_MANY_GROUPS, partition
from ogive.settings import current_settings, enforce


def run(table: Table, query: Query) -> list[Group[Any]]:
    length, uses = _common_length(table, query), query.uses
    if query.keys:
        _refuse_many_keys_early(table, length, query)
    # An argsort costs five plain sorts, so it pays only if later filters reuse it. It is not used
    # with weights: summed in another order, they would differ in the last bit from an upload's.
    is_sorted = (
        table.is_stored and query.shape == "sample" and bool(query.filters) and not query.weight
    )
    sorted_by = uses[0]._replace(transform=None, domain="real") if is_sorted else None
    rows = OrderedRows(table, length, query.keys, sorted_by)
    cleaned = [_cleaned(rows, use, query) for use in uses]
    weight = _cleaned(rows, query.weight, query) if query.weight else None
    chosen = passing_rows(rows, query.filters)
    if not query.drop_invalid:
        _refuse_invalid(rows, query, [*cleaned, *([weight] if weight else [])], chosen)

    kept, parts = partition(rows, query, cleaned, weight, chosen)

    variables = [
        Variable(use.column, compress(each.values, kept), each.levels)
        for use, each in zip(uses, cleaned, strict=True)
    ]
    weights = compress(weight.values, kept) if weight else None
    input_rows = _InputRows(rows.rows, kept)
    observe: Callable[[slice], Observations]
    if is_sorted:
        observe = partial(SortedSample, variables[0].values, input_rows.of, variables[0].levels)
    else:
        observe = partial(_observations, query, variables, weights, input_rows)
    for column in (use.column for use, each in zip(uses, cleaned, strict=True) if each.is_huge):
        for span in parts.spans:
            refuse_rounded_integers(table.column(column), input_rows.of(span))
    name, axes = repeat(series_name(query)), repeat(axes_of(table, query))
    data = map(observe, parts.spans)
    return list(map(Group, name, parts.keys, data, parts.missing, parts.dropped, axes))


def series_name(query: Query) -> str | None:
    """A series is named after its `y` if it has one, and else after its only `x`."""
    names = {role: use.column for role, use in query.roles}
    return names.get("y", None if query.shape == "pairs" else names.get("x"))


def axes_of(table: Table, query: Query) -> dict[str, Axis]:
    axes = {}
    for role, use in reversed(query.roles):
        own = table.column(use.column).type
        axes[role] = Axis(use.column, "label" if use.labels else "number" if use.transform else own)
    return axes


def _common_length(table: Table, query: Query) -> int:
    first, *others = map(table.column, query.columns)
    for other in others:
        if len(other) != len(first):
            raise RequestError(
                "invalid-value",
                f"Columns {quoted(first.name)} and {quoted(other.name)} cannot be paired: their "
                f"lengths are {len(first):,} and {len(other):,}. Fill the gaps with null.",
            )
    return len(first)


def _refuse_many_keys_early(table: Table, length: int, query: Query) -> None:
    """Naming millions of distinct values takes seconds. A sample shows that they are too many."""
    sample_size = 4 * current_settings().max_groups

    def distinct(name: str, chosen: Mask | None) -> int:
        rows = np.arange(length) if chosen is None else chosen.nonzero()[0]
        sample = rows[:: len(rows) // sample_size + 1]
        return table.column(name).cells.gather(sample).n_unique()

    for name in (key.column for key in query.keys if not key.buckets and length > sample_size):
        overall = table.remember(("distinct", name), partial(distinct, name, None), lambda _: 0)
        if overall > sample_size / 2:
            chosen = passing_rows(OrderedRows(table, length), query.filters)
            enforce("max_groups", distinct(name, chosen) / 2, TOO_MANY_GROUPS)


def _cleaned(rows: OrderedRows, use: Use, query: Query) -> Cleaned:
    """Cached only for a query with filters. For any other, `select` caches the groups."""
    if not query.filters:
        return clean(rows, use)
    return rows.table.remember(
        (rows.name, use),
        lambda: clean(rows, use),
        lambda new: new.bytes,
        evict_first=not rows.is_sorted,
    )


def _refuse_invalid(
    rows: OrderedRows, query: Query, cleaned: list[Cleaned], chosen: Mask | None
) -> None:
    table = rows.table
    for each in query.filters:
        if unreadable_rows(table, each) is not None:
            cause, mask = number_faults(table.column(each.column)).popitem()
            undecided = passing_rows(rows, query.filters, lenient=True)
            refuse_faults(rows, each.column, {cause: rows.take(mask)}, undecided)
    for key in (key for key in query.keys if key.buckets):
        find = partial(number_faults, table.column(key.column))
        faults = table.remember(
            ("faults", key.column), find, lambda new: len(new) * rows.bounds[-1]
        )
        refuse_faults(rows, key.column, {c: rows.take(m) for c, m in faults.items()}, chosen)
    for use, column in zip(filter(None, [*query.uses, query.weight]), cleaned, strict=True):
        refuse_faults(rows, use.column, column.faults, chosen)


class _InputRows:
    """The input's row for each kept one. Few statistics ask, so it is worked out on first use."""

    def __init__(self, order: Any, kept: Mask | None) -> None:
        self._order, self._kept = order, kept

    @lazy
    def _all(self) -> Ints | None:
        if self._order is None:
            return None if self._kept is None else self._kept.nonzero()[0]
        rows: Ints = compress(self._order, self._kept)
        return rows

    def of(self, span: slice) -> Ints | None:
        return None if self._all is None else self._all[span]


def _observations(
    query: Query, variables: list[Variable], weights: Floats | None, rows: _InputRows, part: slice
) -> Observations:
    check_deadline()
    mass = None if weights is None else weights[part]
    counts, mass = (mass, None) if query.is_counted else (None, mass)
    data: Observations
    if query.shape == "sample":
        (x,) = variables
        data = Sample(x.values[part], counts, mass, partial(rows.of, part), x.levels)
    else:
        roles: dict[str, list[Variable]] = {}
        for (role, _), each in zip(query.roles, variables, strict=True):
            roles.setdefault(role, []).append(Variable(each.name, each.values[part], each.levels))
        data = Frame(roles, counts, mass, partial(rows.of, part))
    if data.n > EXACT_INTEGERS:
        raise RequestError("limit-exceeded", "The counts of a group may total at most 2^53.")
    return data
