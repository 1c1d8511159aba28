"""A query as plain data: which rows, in which groups, and which columns in which roles.

Names are those of real columns, and positions are in the units of a column's numbers.
"""

import math
from dataclasses import dataclass
from typing import Literal, NamedTuple

from ogive.query.buckets import Buckets

Transform = Literal["log", "log10", "sqrt"]
Domain = Literal["real", "positive", "elapsed", "exposure", "weight", "count"]


class Use(NamedTuple):
    """How a column is read: as numbers, or as labels."""

    column: str
    transform: Transform | None = None
    domain: Domain = "real"
    labels: bool = False
    buckets: Buckets | None = None
    """With `labels`, each row is labelled by the bucket that holds its number."""


@dataclass(frozen=True)
class Match:
    """Keeps the rows that equal one of the values or, if `negated`, all the others."""

    column: str
    texts: tuple[str, ...]
    """Values to compare with the cells as written."""
    numbers: tuple[float, ...]
    """Values to compare with the column's numbers."""
    missing: bool
    """Whether a missing value is among the values."""
    negated: bool


@dataclass(frozen=True)
class Inequality:
    """Keeps the rows whose value is beyond a bound. A missing value never is."""

    column: str
    operator: Literal["<", "<=", ">", ">="]
    bound: float | str
    """Text for a column of labels, which are ordered by code point."""


Filter = Match | Inequality


@dataclass(frozen=True)
class Query:
    roles: tuple[tuple[str, Use], ...]
    """The columns to read, each with its role, such as `x` or `y`."""
    filters: tuple[Filter, ...] = ()
    """All must hold."""
    keys: tuple[Use, ...] = ()
    """A group for each combination of these labels."""
    weight: Use | None = None
    """Its domain says whether it holds counts or sampling weights."""
    drop_invalid: bool = False
    shape: Literal["sample", "rows", "pairs"] = "sample"
    """`sample` is one variable. `rows` leaves out a row with any value missing. `pairs` keeps it,
    with NaN for that value, if it has at least two others."""

    @property
    def is_counted(self) -> bool:
        return self.weight is not None and self.weight.domain == "count"

    @property
    def uses(self) -> list[Use]:
        return [use for _, use in self.roles]

    @property
    def columns(self) -> list[str]:
        """Every column that the query reads."""
        parts = *self.uses, *self.keys, *self.filters, self.weight
        return list(dict.fromkeys(part.column for part in parts if part))


EXACT_INTEGERS = math.ldexp(1, 53)
"""Up to here, float64 holds every whole number."""
