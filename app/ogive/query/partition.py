"""Which rows each group keeps, and how many of its observations were left out and why."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from ogive.core.results import Ints, Mask
from ogive.query.cleaning import Cleaned
from ogive.query.model import Query
from ogive.query.ordering import GroupKey, OrderedRows
from ogive.settings import enforce

TOO_MANY_GROUPS = "groups (buckets such as by=ts:1h or by=price:100 make fewer)"


class Parts(NamedTuple):
    """Each list has an item for each group."""

    keys: list[GroupKey]
    spans: list[slice]
    """Of the kept rows."""
    missing: list[int]
    dropped: list[int]


def partition(
    rows: OrderedRows,
    query: Query,
    cleaned: list[Cleaned],
    weight: Cleaned | None,
    chosen: Mask | None,
) -> tuple[Mask | None, Parts]:
    """The rows to keep, or None for all, and the groups that have a chosen row."""
    is_clean = all(each.missing is None and not each.faults for each in cleaned)
    if is_clean and chosen is None and not (query.keys or weight):
        return None, Parts([{}], [slice(None)], [0], [0])
    missing, dropped = _left_out(cleaned, weight, query)
    unused = _union([missing, dropped, weight.values == 0 if weight else None])
    kept = chosen if unused is None else ~unused if chosen is None else chosen & ~unused
    sizes = rows.count(chosen)
    present = sizes.nonzero()[0] if query.keys else np.zeros(1, np.int64)
    enforce("max_groups", len(present), TOO_MANY_GROUPS)
    stops = (sizes if kept is chosen else rows.count(kept))[present].cumsum().tolist()
    totals = (
        _total(rows, each, chosen, weight, query)[present].tolist() for each in (missing, dropped)
    )
    return kept, Parts(rows.group_keys(present), list(map(slice, [0, *stops], stops)), *totals)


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
