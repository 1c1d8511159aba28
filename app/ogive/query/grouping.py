"""Which rows `where` keeps, and which group of `by` each one joins."""

from collections.abc import Sequence
from contextlib import suppress
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from ogive.core.results import Mask, Note
from ogive.data.table import Column, Table
from ogive.problems import quoted
from ogive.settings import current_settings, enforce

GroupKey = dict[str, str | None]


class Grouping(NamedTuple):
    keys: list[GroupKey]
    codes: NDArray[np.unsignedinteger[Any]]
    """For each row, an index into `keys`; meaningless for a row that `where` left out."""


def match_rows(table: Table, conditions: Sequence[tuple[str, str]]) -> Mask | None:
    wishes: dict[Column, set[str]] = {}
    for name, value in conditions:
        wishes.setdefault(table.column(name), set()).add(value.strip())
    masks = [_matches(column, values) for column, values in wishes.items()]
    return np.logical_and.reduce(masks) if masks else None


def _matches(column: Column, values: set[str]) -> Mask:
    codes, names = column.labels
    wanted = np.array([name in values for name in names] + ["" in values])
    matches: Mask = wanted[codes]
    # Text is matched as written (007 is not 7); a number not so written, by value (2 is 2.0).
    for value in values.difference(names):
        with suppress(ValueError):
            number = float(value)
            if column.kind in ("number", "boolean") and abs(number) < 2**53:
                matches |= column.numbers.values == number
    return matches


def lookalike_keys(column: Column) -> list[Note]:
    """North and NORTH stay apart, as codes may differ by case alone, but seldom by design."""
    seen: dict[str, str] = {}
    for name in column.labels.names[: current_settings().max_groups]:
        twin = seen.setdefault(" ".join(name.casefold().rstrip(".").split()), name)
        if twin != name:
            message = (
                f"In column {quoted(column.name)}, {quoted(twin)} and {quoted(name)} are separate "
                "groups. If they mean the same, spell them alike."
            )
            return [Note("similar_keys", message)]
    return []


def group_rows(columns: Sequence[Column], chosen: Mask | None) -> Grouping:
    """The combinations of keys that occur among the chosen rows, in order."""
    keys: list[GroupKey] = [{}]
    codes: Any = 0
    for column in columns:
        names = [*column.labels.names, None]
        span = len(keys) * len(names)
        pairs = column.labels.codes
        if len(keys) > 1:
            pairs = codes.astype(np.int64) * len(names) + pairs
        seen = pairs if chosen is None else pairs[chosen]
        is_dense = span <= 4 * len(pairs)
        present = np.bincount(seen).nonzero()[0] if is_dense else np.unique(seen)
        enforce("max_groups", len(present), "groups")
        code_type = np.min_scalar_type(len(present))
        if is_dense:
            ranks = np.zeros(span, code_type)
            ranks[present] = np.arange(len(present))
            codes = ranks.take(pairs)
        else:
            codes = present.searchsorted(pairs).clip(max=max(len(present) - 1, 0)).astype(code_type)
        keys = [
            {**keys[pair // len(names)], column.name: names[pair % len(names)]}
            for pair in present.tolist()
        ]
    return Grouping(keys, codes)
