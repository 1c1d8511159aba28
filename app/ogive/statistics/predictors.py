"""A regression's `x`, read against a table: its predictors, and the interactions among them."""

from collections.abc import Iterator, Sequence
from itertools import combinations
from math import prod
from typing import NamedTuple

from ogive.core.models.codings import present_levels
from ogive.core.models.specification import Model
from ogive.core.observations import Frame
from ogive.core.results import Note
from ogive.data.table import Column, Table
from ogive.problems import RequestError, quoted
from ogive.settings import enforce

_MOST_PARTS = 6


class Predictors(NamedTuple):
    columns: list[Column]
    labelled: list[bool]
    interactions: tuple[tuple[int, ...], ...]
    """Positions in `columns`."""
    notes: list[Note]

    def position(self, column: Column, option: str) -> int:
        if column not in self.columns:
            detail = f"Column {quoted(column.name)} is in {option}: name it in x as well."
            raise RequestError("invalid-option", detail)
        return self.columns.index(column)


def possible_names(entries: Sequence[str]) -> Iterator[str]:
    """Every column that `x` may mean, since a name may itself hold a colon."""
    for entry in entries:
        parts = entry.split(":", _MOST_PARTS - 1)
        for start, stop in combinations(range(len(parts) + 1), 2):
            yield ":".join(parts[start:stop])


def read_predictors(table: Table, entries: Sequence[str], labelled: Sequence[Column]) -> Predictors:
    """An interaction brings in its members and their own interactions, as `a * b` does in R."""
    enforce("max_model_terms", len(entries), "terms in the model")
    given = [_members(table, entry) for entry in entries]
    columns = list(dict.fromkeys(column for members in given for column in members))
    terms: dict[frozenset[Column], tuple[Column, ...]] = {}
    for members in sorted(given, key=len):
        for size in range(1, len(members) + 1):
            for part in combinations(members, size):
                terms.setdefault(frozenset(part), part)
        enforce("max_model_terms", len(terms), "terms in the model")
    named = set(map(frozenset, given))
    added = [":".join(c.name for c in part) for key, part in terms.items() if key not in named]
    message = f"An interaction needs its parts, so x gained {', '.join(map(quoted, added[:10]))}."
    crossed = sorted((part for part in terms.values() if len(part) > 1), key=len)
    return Predictors(
        columns,
        [column in labelled or column.kind == "text" for column in columns],
        tuple(tuple(map(columns.index, part)) for part in crossed),
        [Note("terms_added", message)] if added else [],
    )


def _members(table: Table, entry: str) -> list[Column]:
    """The longest name that is a column's is taken first."""
    parts, members = entry.split(":", _MOST_PARTS - 1), list[Column]()
    while parts:
        stop = next((k for k in range(len(parts), 1, -1) if table.has(":".join(parts[:k]))), 1)
        members.append(table.column(":".join(parts[:stop])))
        parts = parts[stop:]
    if len(set(members)) < len(members):
        detail = f"{quoted(entry)} names a column twice. For its powers, send degree."
        raise RequestError("invalid-option", detail)
    return members


def count_coefficients(frame: Frame, model: Model) -> int:
    predictors = frame.roles.get("x", [])
    widths = [
        model.degree if each.levels is None else max(len(present_levels(each)) - 1, 0)
        for each in predictors
    ]
    has_constant = model.intercept or any(each.levels is not None for each in predictors)
    crossed = sum(prod(widths[k] for k in members) for members in model.interactions)
    return has_constant + sum(widths) + crossed
