"""The result of a query: a group of observations for each key."""

from dataclasses import dataclass, field
from typing import Generic, NamedTuple, TypeVar

from ogive.core.observations import Observations
from ogive.data.types import ColumnType
from ogive.query.ordering import GroupKey

Data = TypeVar("Data", bound=Observations)


class Axis(NamedTuple):
    """The column in a role, and the type of its values as they were read or transformed."""

    column: str
    type: ColumnType


@dataclass
class Group(Generic[Data]):
    column: str | None
    key: GroupKey
    data: Data
    missing: int = 0
    dropped: int = 0
    axes: dict[str, Axis] = field(default_factory=dict)
    """By role. Of several columns in one role, the first."""
