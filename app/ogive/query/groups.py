"""What a query is answered with."""

from dataclasses import dataclass
from typing import Generic, TypeVar

from ogive.core.observations import Observations
from ogive.query.ordering import GroupKey

Data = TypeVar("Data", bound=Observations)


@dataclass
class Group(Generic[Data]):
    column: str | None
    key: GroupKey
    data: Data
    missing: int = 0
    dropped: int = 0
