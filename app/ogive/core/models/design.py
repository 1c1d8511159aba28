"""The design matrix, built a block of rows at a time, and held whole only if small.

Numbers are centred and scaled before their powers and products are taken, which keeps the columns
far from parallel. Coefficients of these working columns are converted to the caller's at the end.
"""

import math
from collections.abc import Callable, Mapping, Sequence
from fractions import Fraction
from functools import reduce
from itertools import product
from typing import NamedTuple, TypeVar

import numpy as np

from ogive.core.lazy import lazy
from ogive.core.models.codings import CategoricalCoding, Coding, Numeric, categorical, numeric
from ogive.core.models.extended import Extended, exact_sum
from ogive.core.models.specification import Model
from ogive.core.observations import Frame
from ogive.core.results import Floats, Ints
from ogive.core.threads import each_of

T = TypeVar("T")
Rows = slice | Ints

_KEPT_CELLS = 20_000
_BLOCK_CELLS = 600_000
_BLOCK_ROWS = 50_000
"""Shorter blocks would suit the cache, but two threads would then queue for the interpreter."""


class Term(NamedTuple):
    """A predictor or an interaction, with its columns."""

    name: str
    members: tuple[int, ...]
    columns: slice


class Design:
    """A block has a row for each column of the model, then one for y."""

    def __init__(self, frame: Frame, model: Model) -> None:
        self.frame, self.intercept, self.degree = frame, model.intercept, model.degree
        self.predictors, y = frame.roles.get("x", []), frame["y"]
        self.variables = [*self.predictors, y]
        self.response = numeric(y.values, 1, model.intercept)
        if model.family != "gaussian":
            self.response = self.response._replace(centre=0.0, exponent=0)
        self.codings: list[Coding] = []
        has_constant = model.intercept
        for index, each in enumerate(self.predictors):
            if each.levels is None:
                self.codings.append(numeric(each.values, model.degree, model.intercept))
            else:
                # With no intercept, the first categorical predictor needs no reference level.
                reference = model.references.get(index)
                self.codings.append(categorical(each, reference, every_level=not has_constant))
                has_constant = True
        self.terms: list[Term] = []
        self._factors: list[tuple[int, ...]] = [()] * model.intercept
        """For each column, the predictors' own columns of which it is the product."""
        self._owners = [-1] * model.intercept
        """For each of those own columns, its predictor."""
        for index, coding in enumerate(self.codings):
            self._owners += [index] * coding.width
            self._add_term((index,), [(k,) for k in range(len(self._factors), len(self._owners))])
        for members in model.interactions:
            crossed = product(*map(self._contrasts, reversed(members)))
            self._add_term(members, [each[::-1] for each in crossed])
        self.width = len(self._factors)

    def _add_term(self, members: tuple[int, ...], factors: list[tuple[int, ...]]) -> None:
        name, start = ":".join(self.predictors[k].name for k in members), len(self._factors)
        self.terms.append(Term(name, members, slice(start, start + len(factors))))
        self._factors += factors

    def _contrasts(self, index: int) -> list[int]:
        coding, at = self.codings[index], self.terms[index].columns
        if isinstance(coding, Numeric):
            return list(range(at.start, at.stop))
        return [at.start + int(k) for k in (coding.contrasted != coding.reference).nonzero()[0]]

    def _numeric(self) -> list[tuple[int, Numeric, slice]]:
        return [
            (index, coding, self.terms[index].columns)
            for index, coding in enumerate(self.codings)
            if isinstance(coding, Numeric)
        ]

    def column_names(self, renamed: Mapping[int, str] | None = None) -> list[str]:
        """`renamed` holds other names for some predictors."""
        own = [""] * self.intercept
        for index, (variable, coding) in enumerate(zip(self.predictors, self.codings, strict=True)):
            name = (renamed or {}).get(index, variable.name)
            if isinstance(coding, CategoricalCoding):
                assert variable.levels is not None
                own += [f"{name}[{variable.levels[code]}]" for code in coding.contrasted]
            else:
                own += [name, *(f"{name}^{power}" for power in range(2, coding.degree + 1))]
        return [":".join(own[k] for k in each) if each else "intercept" for each in self._factors]

    def slices(self) -> list[slice]:
        step = min(max(_BLOCK_CELLS // (self.width + 1), 2048), _BLOCK_ROWS)
        return [slice(start, start + step) for start in range(0, self.frame.length, step)]

    def over_slices(self, measure: Callable[[slice], T]) -> list[T]:
        """The measure of each slice, in order. Two threads share a long frame."""
        return each_of(measure, self.slices(), self.frame.length)

    @lazy
    def _whole(self) -> Floats:
        return self.encode([variable.values for variable in self.variables])

    def block(self, rows: Rows) -> Floats:
        if self.frame.length * self.width <= _KEPT_CELLS:
            whole = self._whole
            return whole[:, rows].copy() if isinstance(rows, slice) else whole.take(rows, axis=1)
        return self.encode([variable.values[rows] for variable in self.variables])

    def encode(self, columns: Sequence[Floats]) -> Floats:
        """The working columns for these predictors' values, and for y if it comes after them."""
        has_y = len(columns) > len(self.codings)
        block = np.empty((self.width + has_y, len(columns[0])))
        block[: self.intercept] = 1
        for coding, term, values in zip(self.codings, self.terms, columns, strict=False):
            coding.fill(values, block[term.columns])
        for column in range(len(self._owners), self.width):
            block[column] = reduce(np.multiply, [block[k] for k in self._factors[column]])
        if has_y:
            self.response.fill(columns[-1], block[-1:])
        return block

    def extended_block(self, rows: slice) -> Extended:
        """`block`, together with what its rounding lost."""
        high = self.block(rows)
        low = np.zeros_like(high)
        response = -1, self.response, slice(self.width, self.width + 1)
        for index, coding, at in (*self._numeric(), response):
            scaled = self.variables[index].values[rows] * 2.0**-coding.exponent
            power = first = exact_sum(scaled, -coding.offset)
            low[at.start] = first.low
            for column in range(at.start + 1, at.stop):
                power = power.times(first)
                low[column] = power.low
        for column in range(len(self._owners), self.width):
            factors = [Extended(high[k], low[k]) for k in self._factors[column]]
            low[column] = reduce(Extended.times, factors).low
        return Extended(high, low)

    def offsets(self) -> Floats:
        """How far centring moved each row of a block: rounding in the input grows with it."""
        offsets = np.zeros(self.width + 1)
        offsets[-1] = abs(self.response.offset)
        for _, coding, at in self._numeric():
            offsets[at.start] = abs(coding.offset)
        return offsets

    def exponents(self) -> Ints:
        """The power of two that takes each column's coefficient to the data's units."""
        own = [0] * len(self._owners)
        for _, coding, at in self._numeric():
            own[at] = [coding.exponent * power for power in range(1, coding.degree + 1)]
        return np.array([self.response.exponent - sum(own[k] for k in f) for f in self._factors])

    def recentre(self, working: Floats, centres: Mapping[int, float] | None = None) -> Floats:
        """Working coefficients, a row for each column, as those of the powers of x itself.

        A predictor in `centres` is measured from that value.
        """
        moved = working.copy()
        position = {frozenset(each): column for column, each in enumerate(self._factors)}
        for index, coding, at in self._numeric() if self.intercept else ():
            offset = coding.offset - math.ldexp((centres or {}).get(index, 0.0), -coding.exponent)
            shift = Fraction(offset) if moved.dtype == object else offset
            for rest in (each - {at.start} for each in position if at.start in each):
                chain = [position[rest], *(position[rest | {k}] for k in range(at.start, at.stop))]
                # Horner's scheme for the Taylor shift. It serves floats and Fractions alike.
                for done in range(coding.degree):
                    for power in reversed(range(done, coding.degree)):
                        moved[chain[power]] -= shift * moved[chain[power + 1]]
        return moved


def products(left: Floats, right: Floats) -> Floats:
    """left × rightᵀ. On a few long rows, separate dot products are three times as fast."""
    result: Floats = np.vecdot(left[:, None], right) if len(right) < 8 else left @ right.T
    return result
