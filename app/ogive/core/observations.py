"""Rows of clean data with their counts or sampling weights."""

import copy
from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Self, TypeVar

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.results import Floats, Ints

T = TypeVar("T")
InputRows = Callable[[], Ints | None]
"""Gives each observation's row in the input, from 0, or None if they are all the rows in order.
Few statistics need them, so they are found only when asked for."""


class Observations:
    """What every group knows about its rows, whatever its columns.

    `weights` is None when all rows weigh the same. Otherwise it is positive and totals `n`:
    frequencies, or sampling weights scaled to the number of rows (then `sampled` is set).
    `effective_n` is Kish's (Σw)² / Σw² under sampling weights, and `n` otherwise.
    """

    weights: Floats | None = None
    sampled = False

    def __init__(
        self, length: int, counts: Floats | None, weights: Floats | None, rows: InputRows | None
    ) -> None:
        self.length = length
        self.n = length if counts is None else int(counts.sum())
        self.effective_n = float(self.n)
        self.weights = None if self.n == length else counts
        self._rows = rows
        if weights is not None and length and weights.min() < (heaviest := weights.max()):
            scaled = weights / heaviest
            scaled *= length / scaled.sum()
            self.weights, self.sampled = scaled, True
            size = length**2 / float(scaled @ scaled)
            # Rules change at whole sizes, and rounding must not decide on which side this falls.
            self.effective_n = round(size, 0) if abs(size - round(size)) < 1e-14 * size else size

    @lazy
    def _measures(self) -> dict[Callable[[Any], Any], Any]:
        return {}

    def remember(
        self, measure: Callable[[Self], T], is_small: Callable[[T], bool] = lambda _: True
    ) -> T:
        """A property of the data, such as a bandwidth, worked out once if it is small to keep."""
        found: T = self._measures[measure] if measure in self._measures else measure(self)
        if is_small(found):
            self._measures[measure] = found
        return found

    def copy(self) -> Self:
        """It shares the arrays, but nothing that `remember` has kept."""
        new = copy.copy(self)
        new._measures = {}
        return new

    def row_numbers(self, positions: Ints) -> Ints:
        """The input's data rows, counted from 1, at these positions among the observations."""
        rows = self._rows() if self._rows else None
        return (positions if rows is None else rows[positions].astype(np.int64)) + 1


@dataclass(frozen=True)
class Variable:
    """A column of numbers or, where `levels` is set, of indices into those sorted labels."""

    name: str
    values: Floats
    levels: list[str] | None = None


class Frame(Observations):
    """Variables observed together, in the order of the input, under roles such as `x` and `y`."""

    def __init__(
        self,
        roles: dict[str, list[Variable]],
        counts: Floats | None = None,
        weights: Floats | None = None,
        rows: InputRows | None = None,
    ) -> None:
        self.roles = roles
        self.samples: dict[str, Any] = {}
        super().__init__(np.size(self.variables[0].values), counts, weights, rows)

    @property
    def variables(self) -> list[Variable]:
        """All of them, whatever their roles."""
        return [variable for variables in self.roles.values() for variable in variables]

    def __contains__(self, role: str) -> bool:
        return role in self.roles

    def __getitem__(self, role: str) -> Variable:
        """The only variable in a role."""
        (variable,) = self.roles[role]
        return variable
