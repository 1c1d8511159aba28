"""Each group's rows, and how many of its observations were left out and why."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from ogive.core.results import Ints, Mask
from ogive.data.table import Column
from ogive.query.cleaning import Cleaned
from ogive.query.grouping import Grouping, GroupKey, group_rows


class Part(NamedTuple):
    key: GroupKey
    rows: Ints | None
    """In the input's order. None stands for all of them."""
    missing: int = 0
    dropped: int = 0


def partition(
    cleaned: list[Cleaned],
    weight: Cleaned | None,
    chosen: Mask | None,
    by: list[Column],
    pairwise: bool,
    counted: bool,
) -> list[Part]:
    is_clean = all(each.missing is None and each.invalid is None for each in cleaned)
    if is_clean and weight is None and chosen is None and not by:
        return [Part({}, None)]
    missing, dropped = _left_out(cleaned, weight, pairwise, zero_is_dropped=not counted)
    grouping = group_rows(by, chosen) if by else None
    members = _members(grouping, _kept(chosen, missing, dropped, weight))
    totals = (
        _totals(rows, chosen, weight if counted else None, grouping) for rows in (missing, dropped)
    )
    return [Part(*member, *left_out) for member, *left_out in zip(members, *totals, strict=True)]


def _union(masks: Sequence[Mask | None]) -> Mask | None:
    given = [mask for mask in masks if mask is not None]
    return None if not given else given[0] if len(given) == 1 else np.logical_or.reduce(given)


def _left_out(
    cleaned: list[Cleaned], weight: Cleaned | None, pairwise: bool, zero_is_dropped: bool
) -> tuple[Mask | None, Mask | None]:
    """The rows that count as missing, and the others that count as dropped."""
    gaps = [each.missing for each in cleaned]
    faults = [each.invalid for each in cleaned]
    if pairwise and (known := [gap for gap in gaps if gap is not None]):
        gaps = [np.sum(known, axis=0) > len(cleaned) - 2]
    if weight is not None:
        gaps.append(weight.missing)
        faults += [weight.invalid, weight.values == 0 if zero_is_dropped else None]
    missing, dropped = _union(gaps), _union(faults)
    return missing, dropped if missing is None or dropped is None else dropped & ~missing


def _kept(
    chosen: Mask | None, missing: Mask | None, dropped: Mask | None, weight: Cleaned | None
) -> Mask | None:
    weightless = None if weight is None else weight.values == 0
    gone = _union([None if chosen is None else ~chosen, missing, dropped, weightless])
    return None if gone is None or not gone.any() else ~gone


def _totals(
    rows: Mask | None, chosen: Mask | None, frequencies: Cleaned | None, grouping: Grouping | None
) -> list[int]:
    """How many observations the marked rows stand for, in each group."""
    size = 1 if grouping is None else len(grouping.keys)
    if rows is None:
        return [0] * size
    marked = (rows if chosen is None else rows & chosen).nonzero()[0]
    codes: Any = np.zeros_like(marked) if grouping is None else grouping.codes[marked]
    mass = None
    if frequencies is not None:
        unknown = _union([frequencies.missing, frequencies.invalid])
        mass = frequencies.values[marked]
        if unknown is not None:
            mass[unknown[marked]] = 1
    return [int(total) for total in np.bincount(codes, mass, size)]


def _members(grouping: Grouping | None, kept: Mask | None) -> list[tuple[GroupKey, Ints | None]]:
    rows = None if kept is None else kept.nonzero()[0]
    if grouping is None:
        return [({}, rows)]
    codes = grouping.codes if rows is None else grouping.codes[rows]
    order = codes.argsort(kind="stable")
    stops = np.bincount(codes, minlength=len(grouping.keys)).cumsum().tolist()
    rows = order if rows is None else rows[order]
    return [
        (key, rows[start:stop])
        for key, start, stop in zip(grouping.keys, [0, *stops], stops, strict=False)
    ]
