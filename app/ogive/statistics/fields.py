"""Types of option that several statistics share."""

from itertools import pairwise
from typing import Annotated, TypeVar

from pydantic import AfterValidator, Field

from ogive.settings import enforce

Item = TypeVar("Item")


def _few_enough(items: list[Item]) -> list[Item]:
    enforce("max_bins", len(items), "positions in one option")
    return items


def _within_bin_limit(count: int) -> int:
    enforce("max_bins", count, "bins or points asked for")
    return count


def _ascending(values: list[float]) -> list[float]:
    if any(low >= high for low, high in pairwise(values)):
        raise ValueError("should be in strictly ascending order")
    return values


Positive = Annotated[float, Field(gt=0)]
Probability = Annotated[float, Field(ge=0, le=1)]
Level = Annotated[float, Field(gt=0, lt=1)]
Count = Annotated[int, Field(ge=1), AfterValidator(_within_bin_limit)]
Budget = Annotated[int, Field(ge=2), AfterValidator(_within_bin_limit)]
Positions = Annotated[list[float], Field(min_length=1), AfterValidator(_few_enough)]
Probabilities = Annotated[list[Probability], Field(min_length=1), AfterValidator(_few_enough)]
Edges = Annotated[Positions, Field(min_length=2), AfterValidator(_ascending)]
Interval = Annotated[list[float], Field(min_length=2, max_length=2), AfterValidator(_ascending)]
