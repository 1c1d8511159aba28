"""Running a query on a table in memory: order the rows, filter them, and cut them into groups."""

from collections.abc import Callable, Iterable
from functools import cache, partial
from typing import Any

import numpy as np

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
from ogive.settings import current_settings, enforce

TOO_MANY_GROUPS = "groups (buckets such as by=ts:1h or by=price:100 make fewer)"


def run(table: Table, query: Query) -> list[Group[Any]]:
    length = _common_length(table, query)
    _refuse_many_keys_early(table, length, query)
    # Sorting with row numbers costs five plain sorts, which only later filters repay. Weights
    # would be summed in another order, and so differ in the last bit from those of an upload.
    is_sorted = (
        table.is_kept and query.shape == "sample" and bool(query.filters) and not query.weight
    )
    sorted_by = query.uses[0]._replace(transform=None, domain="real") if is_sorted else None
    rows = OrderedRows(table, length, query.keys, sorted_by)
    cleaned = [_cleaned(rows, use, query) for use in query.uses]
    weight = _cleaned(rows, query.weight, query) if query.weight else None
    chosen = passing_rows(rows, query.filters)
    if not query.drop_invalid:
        _refuse_invalid(rows, query, [*cleaned, *([weight] if weight else [])], chosen)

    missing, dropped = _left_out(cleaned, weight, query)
    unused = _union([missing, dropped, weight.values == 0 if weight else None])
    kept = chosen if unused is None else ~unused if chosen is None else chosen & ~unused
    present = rows.count(chosen).nonzero()[0] if query.keys else np.zeros(1, np.int64)
    enforce("max_groups", len(present), TOO_MANY_GROUPS)
    bounds = np.append(0, rows.count(kept)[present].cumsum()).tolist()
    left_out = (_total(rows, each, chosen, weight, query)[present] for each in (missing, dropped))

    variables = [
        Variable(use.column, compress(each.values, kept), each.levels)
        for use, each in zip(query.uses, cleaned, strict=True)
    ]
    weights = compress(weight.values, kept) if weight else None
    input_rows = cache(partial(_input_rows, rows.rows, kept))
    build = partial(_observations, query, variables, weights, input_rows, is_sorted)
    datas = list(map(build, map(slice, bounds, bounds[1:])))
    for variable, each in zip(variables, cleaned, strict=True):
        for data in datas if each.is_huge else ():
            refuse_rounded_integers(
                table.column(variable.name), data.row_numbers(np.arange(data.length)) - 1
            )
    if query.is_counted and any(data.n > EXACT_INTEGERS for data in datas):
        raise RequestError("limit-exceeded", "The counts of a group may total at most 2^53.")
    counts = (each.tolist() for each in left_out)
    group = partial(Group, series_name(query), axes=axes_of(table, query))
    return list(map(group, rows.group_keys(present), datas, *counts))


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
    """Kept between requests only for a query with filters: one without keeps its whole answer."""
    if not query.filters:
        return clean(rows, use)
    return rows.table.remember(
        (rows.name, use),
        lambda: clean(rows, use),
        lambda new: new.bytes,
        is_spare=not rows.is_sorted,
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


def _union(masks: Iterable[Mask | None]) -> Mask | None:
    given = [mask for mask in masks if mask is not None]
    return None if not given else given[0] if len(given) == 1 else np.logical_or.reduce(given)


def _left_out(
    cleaned: list[Cleaned], weight: Cleaned | None, query: Query
) -> tuple[Mask | None, Mask | None]:
    """The rows that count as missing, and the others that count as dropped."""
    gaps = [each.missing for each in cleaned]
    faults = [mask for each in cleaned for mask in each.faults.values()]
    if query.shape == "pairs" and (known := [gap for gap in gaps if gap is not None]):
        gaps = [np.sum(known, axis=0) > len(cleaned) - 2]
    if weight:
        gaps.append(weight.missing)
        faults += [*weight.faults.values(), *([] if query.is_counted else [weight.values == 0])]
    missing, dropped = _union(gaps), _union(faults)
    return missing, dropped if missing is None or dropped is None else dropped & ~missing


def _total(
    rows: OrderedRows,
    marked: Mask | None,
    chosen: Mask | None,
    weight: Cleaned | None,
    query: Query,
) -> Ints:
    """How many observations the marked rows stand for, in each group."""
    size = len(rows.bounds) - 1
    if marked is None:
        return np.zeros(size, np.int64)
    marked = marked if chosen is None else marked & chosen
    if not (weight and query.is_counted):
        return rows.count(marked)
    unknown = _union([weight.missing, *weight.faults.values()])
    counts = (
        weight.values[marked] if unknown is None else np.where(unknown, 1, weight.values)[marked]
    )
    groups = np.arange(size).repeat(rows.count(marked))
    return np.bincount(groups, counts, size).clip(max=2**62).astype(np.int64)


def _input_rows(order: Any, kept: Mask | None) -> Ints | None:
    if order is None:
        return None if kept is None else kept.nonzero()[0]
    rows: Ints = compress(order, kept)
    return rows


def _observations(
    query: Query,
    variables: list[Variable],
    weights: Floats | None,
    input_rows: Callable[[], Ints | None],
    is_sorted: bool,
    part: slice,
) -> Observations:
    def rows() -> Ints | None:
        every = input_rows()
        return None if every is None else every[part]

    mass = None if weights is None else weights[part]
    counts, mass = (mass, None) if query.is_counted else (None, mass)
    if query.shape == "sample":
        (x,) = variables
        if is_sorted:
            return SortedSample(x.values[part], rows, x.levels)
        return Sample(x.values[part], counts, mass, rows, x.levels)
    roles: dict[str, list[Variable]] = {}
    for (role, _), each in zip(query.roles, variables, strict=True):
        roles.setdefault(role, []).append(Variable(each.name, each.values[part], each.levels))
    return Frame(roles, counts, mass, rows)
