"""Types of option that several statistics share."""

from itertools import pairwise
from typing import Annotated, Any, TypeVar

from pydantic import (
    AfterValidator,
    Field,
    PlainSerializer,
    ValidatorFunctionWrapHandler,
    WithJsonSchema,
    WrapValidator,
)

from ogive.query.times import parse_clock_time, parse_iso, parse_period, seconds_since_1970
from ogive.settings import enforce

Item = TypeVar("Item")

USUAL_PROBS = [0.05, 0.25, 0.5, 0.75, 0.95]


class PositionText(float):
    """A date or time given as text. As a number it is seconds, which is enough to check its order
    among others. It is read again once its column and the time zone are known."""

    text: str


def _position(given: Any, as_number: ValidatorFunctionWrapHandler) -> float:
    if not isinstance(given, str):
        return float(as_number(given))
    moment = parse_iso(given)
    seconds = seconds_since_1970(moment) if moment else parse_clock_time(given)
    if seconds is None:
        raise ValueError("should hold numbers or, for dates, ISO text such as 2026-03-01T14:00Z")
    position = PositionText(seconds)
    position.text = given
    return position


def _period(text: str) -> str:
    if not parse_period(text):
        raise ValueError("should be a number or a period in s, m, h, d, w, mo, q or y, such as 5m")
    return text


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


OneName = Annotated[list[str], Field(min_length=1, max_length=1)]
Positive = Annotated[float, Field(gt=0)]
Probability = Annotated[float, Field(ge=0, le=1)]
Level = Annotated[float, Field(gt=0, lt=1)]
Count = Annotated[int, Field(ge=1), AfterValidator(_within_bin_limit)]
Budget = Annotated[int, Field(ge=2), AfterValidator(_within_bin_limit)]
Width = Positive | Annotated[str, AfterValidator(_period)]
Position = Annotated[
    float,
    WrapValidator(_position),
    PlainSerializer(lambda position: getattr(position, "text", position)),
    WithJsonSchema({"anyOf": [{"type": "number"}, {"type": "string"}]}),
]
NumberList = Annotated[list[float], Field(min_length=1), AfterValidator(_few_enough)]
Positions = Annotated[list[Position], Field(min_length=1), AfterValidator(_few_enough)]
Probabilities = Annotated[list[Probability], Field(min_length=1), AfterValidator(_few_enough)]
Edges = Annotated[Positions, Field(min_length=2), AfterValidator(_ascending)]
Range = Annotated[list[Position], Field(min_length=2, max_length=2), AfterValidator(_ascending)]
