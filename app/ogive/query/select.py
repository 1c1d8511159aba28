"""Groups of clean observations, ready for the core."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Generic, TypeVar

from ogive.core.observations import Frame, Observations, Variable
from ogive.core.results import Floats, Ints, Mask
from ogive.core.sample import Sample
from ogive.data.table import Column, Table
from ogive.problems import RequestError, quoted
from ogive.query.cleaning import EXACT_INTEGERS, Cleaned, Use, clean, refuse_blurred_integers
from ogive.query.grouping import GroupKey, match_rows
from ogive.query.options import RowOptions
from ogive.query.partition import partition

Data = TypeVar("Data", bound=Observations)
Roles = dict[str, list[Use]]
"""The columns that a statistic reads, by the part that they play: `x`, `y`, `cluster`."""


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
    return _remembered(table, options, {"x": [use]}, _sample, False)


def select_frames(
    table: Table, options: RowOptions, roles: Roles, pairwise: bool = False
) -> list[Group[Frame]]:
    """Several columns, as a frame for each group, which is named after `y` if there is one.

    A row goes if any of its values is missing or, with `pairwise`, stays with NaN in that place
    while two values remain.
    """
    return _remembered(table, options, roles, Frame, pairwise)


def _sample(
    roles: dict[str, list[Variable]],
    counts: Floats | None,
    weights: Floats | None,
    rows: Ints | None,
) -> Sample:
    (x,) = roles["x"]
    return Sample(x.values, counts, weights, rows, x.levels)


Build = Callable[[dict[str, list[Variable]], Floats | None, Floats | None, Ints | None], Data]


def _remembered(
    table: Table, options: RowOptions, roles: Roles, build: Build[Data], pairwise: bool
) -> list[Group[Data]]:
    rows = tuple(options.by or ()), options.conditions(), options.counts, options.weights
    uses = tuple((role, *each) for role, each in roles.items())
    key = uses, rows, options.invalid, build, pairwise
    return table.remember(key, lambda: _select(table, options, roles, build, pairwise))


def _select(
    table: Table, options: RowOptions, roles: Roles, build: Build[Data], pairwise: bool
) -> list[Group[Data]]:
    parts = [role for role, each in roles.items() for _ in each]
    uses = [use for each in roles.values() for use in each]
    columns = [table.column(use.column) for use in uses]
    paired = [table.column(name) for name in options.key_columns() + options.weight_columns()]
    _require_equal_lengths(columns + paired)
    chosen = match_rows(table, options.conditions()) if options.where else None
    drop = options.invalid == "drop"
    cleaned = [clean(column, use, chosen, drop) for column, use in zip(columns, uses, strict=True)]
    weight = _weight(table, options, chosen)
    by = [table.column(name) for name in options.by or ()]
    groups = []
    for key, rows, missing, dropped in partition(
        cleaned, weight, chosen, by, pairwise, counted=options.counts is not None
    ):
        variables: dict[str, list[Variable]] = {role: [] for role in roles}
        for role, column, each in zip(parts, columns, cleaned, strict=True):
            if each.is_vast:
                refuse_blurred_integers(column, rows)
            variables[role].append(Variable(column.name, _take(each.values, rows), each.levels))
        mass = None if weight is None else _take(weight.values, rows)
        counts, weights = (None, mass) if options.counts is None else (mass, None)
        data = build(variables, counts, weights, rows)
        if data.n > EXACT_INTEGERS:
            raise RequestError("limit-exceeded", "The counts of a group may total at most 2^53.")
        named = variables.get("y", [] if pairwise else variables["x"])
        groups.append(Group(named[0].name if named else None, key, data, missing, dropped))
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


def _take(values: Floats, rows: Ints | None) -> Floats:
    return values if rows is None else values.take(rows)
