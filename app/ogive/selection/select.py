"""Groups of clean observations, ready for the core."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from typing import Any, Generic, TypeVar

import numpy as np

from ogive.core.observations import Frame, Observations, Variable
from ogive.core.results import Floats, Ints, Mask
from ogive.core.sample import Sample
from ogive.problems import RequestError, quoted
from ogive.readers.table import Column, Table
from ogive.selection.cleaning import EXACT_INTEGERS, Cleaned, Use, clean, refuse_blurred_integers
from ogive.selection.grouping import Grouping, GroupKey, group_rows, match_rows
from ogive.selection.options import RowOptions

Data = TypeVar("Data", bound=Observations)


@dataclass
class Group(Generic[Data]):
    column: str | None
    key: GroupKey
    data: Data
    missing: int = 0
    dropped: int = 0


def select_samples(table: Table, options: RowOptions, use: Use) -> list[Group[Sample]]:
    """One column, as a sample for each group."""
    if (
        use.domain == "positive"
        and not use.transform
        and table.column(use.column).numbers.extent[0] > 0
    ):
        use = use._replace(domain="real")  # The same rows, so the same sort can serve.
    return _remembered(table, options, (use,), _sample, False)


def select_frames(
    table: Table, options: RowOptions, uses: Sequence[Use], pairwise: bool = False
) -> list[Group[Frame]]:
    """Several columns, as a frame for each group, which is named after the last of them.

    A row goes if any of its values is missing or, with `pairwise`, stays with NaN in that place
    while two values remain.
    """
    return _remembered(table, options, tuple(uses), Frame, pairwise)


def _sample(
    variables: list[Variable], counts: Floats | None, weights: Floats | None, rows: Ints | None
) -> Sample:
    return Sample(variables[0].values, counts, weights, rows, variables[0].levels)


Build = Callable[[list[Variable], Floats | None, Floats | None, Ints | None], Data]


def _remembered(
    table: Table, options: RowOptions, uses: tuple[Use, ...], build: Build[Data], pairwise: bool
) -> list[Group[Data]]:
    rows = tuple(options.by or ()), options.conditions(), options.counts, options.weights
    key = uses, rows, options.invalid, build, pairwise
    return table.remember(key, lambda: _select(table, options, uses, build, pairwise))


def _select(
    table: Table, options: RowOptions, uses: tuple[Use, ...], build: Build[Data], pairwise: bool
) -> list[Group[Data]]:
    columns = [table.column(use.column) for use in uses]
    _require_equal_lengths(
        columns + [table.column(name) for name in options.key_columns() + options.weight_columns()]
    )
    chosen = match_rows(table, options.conditions())
    drop = options.invalid == "drop"
    cleaned = [clean(column, use, chosen, drop) for column, use in zip(columns, uses, strict=True)]
    weight = _weight(table, options, chosen)
    missing, dropped = _left_out(cleaned, weight, pairwise, zero_is_dropped=not options.counts)
    kept = _kept(chosen, missing, dropped, weight)
    grouping = (
        group_rows([table.column(name) for name in options.by], chosen) if options.by else None
    )

    frequencies = weight if options.counts else None
    missing_totals = _totals(missing, chosen, frequencies, grouping)
    dropped_totals = _totals(dropped, chosen, frequencies, grouping)
    huge = [
        column
        for column, use in zip(columns, uses, strict=True)
        if not use.labels and _may_pass_exact_integers(column)
    ]
    groups = []
    for index, (key, rows) in enumerate(_members(grouping, kept)):
        for column in huge:
            refuse_blurred_integers(column, rows)
        variables = [
            Variable(column.name, _take(each.values, rows), each.levels)
            for column, each in zip(columns, cleaned, strict=True)
        ]
        mass = None if weight is None else _take(weight.values, rows)
        data = (
            build(variables, mass, None, rows)
            if options.counts
            else build(variables, None, mass, rows)
        )
        if data.n > EXACT_INTEGERS:
            raise RequestError("limit-exceeded", "The counts of a group may total at most 2^53.")
        groups.append(
            Group(columns[-1].name, key, data, missing_totals[index], dropped_totals[index])
        )
    return groups


def _require_equal_lengths(columns: list[Column]) -> None:
    first = columns[0]
    for other in columns[1:]:
        if len(other) != len(first):
            raise RequestError(
                "invalid-value",
                f"Columns {quoted(first.name)} and {quoted(other.name)} cannot be paired: their "
                f"lengths are {len(first):,} and {len(other):,}. Fill the gaps with null.",
            )


def _weight(table: Table, options: RowOptions, chosen: Mask | None) -> Cleaned | None:
    for name in options.weight_columns():
        use = Use(name, domain="count" if options.counts else "weight")
        return clean(table.column(name), use, chosen, options.invalid == "drop")
    return None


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
    """Each group's rows in the input's order. None stands for all of them."""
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


def _take(values: Floats, rows: Ints | None) -> Floats:
    return values if rows is None else values.take(rows)


def _may_pass_exact_integers(column: Column) -> bool:
    low, high = column.numbers.extent
    if low != low and len(column):  # NaN hides the extent.
        values = column.numbers.values
        low, high = np.fmin.reduce(values), np.fmax.reduce(values)
    return bool(max(-low, high) >= EXACT_INTEGERS)
