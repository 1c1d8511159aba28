"""What a statistic hands back: a result with its notes, or the reason that there is none."""

from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np
from numpy.typing import NDArray

Floats = NDArray[np.float64]
Ints = NDArray[np.int64]
Mask = NDArray[np.bool_]
BandKind = Literal["simultaneous", "pointwise"]

CURVE_POINTS = 512
OBSERVATION_POINTS = 2000


class Note(NamedTuple):
    """Something that the caller should know. `field` names the value that it concerns."""

    code: str
    message: str
    field: str | None = None


@dataclass(kw_only=True)
class Result:
    """The fields of a subclass are those of a series in the response; NaN becomes null.

    A field whose dataclass derives from `Points` is a point set.
    """

    notes: list[Note] = field(default_factory=list)


class ResultColumns(NamedTuple):
    """The results of many groups, all of one size: numbers, and point sets of equal length."""

    result: type[Result]
    fields: dict[str, Any]
    """Each holds an item for each group."""
    notes: dict[int, list[Note]]
    """By the group's position."""


@dataclass
class Points:
    """Marks a dataclass whose fields are arrays of equal length."""


@dataclass
class Estimate:
    """A value with its confidence interval. A limit that the data cannot give is null."""

    estimate: float
    lower: float
    upper: float


@dataclass
class HypothesisTest:
    method: str
    statistic: float
    p_value: float


class UndefinedError(Exception):
    """This data has no such statistic. `known` holds the fields that can be given all the same."""

    def __init__(self, code: str, message: str, **known: object) -> None:
        super().__init__(code, message)
        self.code = code
        self.message = message
        self.known = known


class OptionError(ValueError):
    """The options cannot be honoured, and the whole request is refused."""


def is_point_set(hint: object) -> bool:
    """Whether a field's type is that of a point set."""
    return isinstance(hint, type) and issubclass(hint, Points)
