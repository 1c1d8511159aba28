"""The design matrix, built a block of rows at a time and never held whole.

Numbers are centred and scaled before their powers are taken, which keeps the columns far from
parallel. Coefficients of these working columns are converted to the caller's terms at the end.
"""

import math
from collections.abc import Sequence
from fractions import Fraction
from typing import NamedTuple

import numpy as np

from ogive.core.models.extended import Extended, exact_sum
from ogive.core.observations import Frame, Variable
from ogive.core.results import Floats, Ints

Rows = slice | Ints

_BLOCK_CELLS = 40_000


class Numeric(NamedTuple):
    """Enters as the powers of (x − centre) × 2^−exponent, which lies in [−1, 1]."""

    centre: float
    exponent: int
    degree: int
    low: float
    high: float

    @property
    def width(self) -> int:
        return self.degree

    @property
    def offset(self) -> float:
        """The centre in working units."""
        return math.ldexp(self.centre, -self.exponent)

    def fill(self, values: Floats, out: Floats) -> None:
        np.multiply(values, 2.0**-self.exponent, out=out[0])
        out[0] -= self.offset
        for power in range(1, self.degree):
            np.multiply(out[power - 1], out[0], out=out[power])


class Categorical(NamedTuple):
    """Enters as an indicator for each of the `contrasted` among the codes `present`."""

    present: Ints
    contrasted: Ints

    @property
    def width(self) -> int:
        return len(self.contrasted)

    def fill(self, values: Floats, out: Floats) -> None:
        out[:] = values == self.contrasted[:, None]


class Design:
    """A block has a row for each term, then for y."""

    def __init__(self, frame: Frame, degree: int, intercept: bool) -> None:
        self.frame = frame
        self.intercept = intercept
        self.degree = degree
        self.predictors, response = frame.roles["x"], frame["y"]
        self.variables = [*self.predictors, response]
        self.response = _numeric(response.values, 1, intercept)
        self.codings: list[Numeric | Categorical] = []
        has_constant = intercept
        for each in self.predictors:
            if each.levels is None:
                self.codings.append(_numeric(each.values, degree, intercept))
            else:
                # With no intercept, the first categorical predictor needs no reference level.
                present = np.bincount(each.values.astype(np.int64)).nonzero()[0]
                self.codings.append(Categorical(present, present[int(has_constant) :]))
                has_constant = True
        self._places, self.width = [], int(intercept)
        for coding in (*self.codings, self.response):
            self._places.append((coding, slice(self.width, self.width + coding.width)))
            self.width += coding.width
        self.width -= 1
        self._numeric = [(each, at) for each, at in self._places if isinstance(each, Numeric)]

    def terms(self) -> list[str]:
        names = ["intercept"] * self.intercept
        for variable, coding in zip(self.predictors, self.codings, strict=True):
            names += _term_names(variable, coding)
        return names

    def slices(self) -> list[slice]:
        step = max(_BLOCK_CELLS // (self.width + 1), 2048)
        return [slice(start, start + step) for start in range(0, self.frame.length, step)]

    def block(self, rows: Rows) -> Floats:
        return self.encode([variable.values[rows] for variable in self.variables])

    def encode(self, columns: Sequence[Floats]) -> Floats:
        """The working columns for these predictors' values, and for y if it comes after them."""
        places = self._places[: len(columns)]
        block = np.empty((places[-1][1].stop, len(columns[0])))
        block[: self.intercept] = 1
        for (coding, at), values in zip(places, columns, strict=True):
            coding.fill(values, block[at])
        return block

    def extended_block(self, rows: slice) -> Extended:
        """`block`, together with what its rounding lost."""
        high = self.block(rows)
        low = np.zeros_like(high)
        for (coding, at), variable in zip(self._places, self.variables, strict=True):
            if isinstance(coding, Numeric):
                scaled = variable.values[rows] * 2.0**-coding.exponent
                power = first = exact_sum(scaled, -coding.offset)
                low[at.start] = first.low
                for term in range(at.start + 1, at.stop):
                    power = power.times(first)
                    low[term] = power.low
        return Extended(high, low)

    def offsets(self) -> Floats:
        """How far centring moved each row of a block: rounding in the input grows with it."""
        offsets = np.zeros(self.width + 1)
        for coding, at in self._numeric:
            offsets[at.start] = abs(coding.offset)
        return offsets

    def exponents(self) -> Ints:
        """The power of two that takes each term's coefficient to the data's units."""
        exponents = np.full(self.width, self.response.exponent)
        for coding, at in self._numeric[:-1]:
            exponents[at] -= coding.exponent * np.arange(1, coding.degree + 1)
        return exponents

    def uncentre(self, working: Floats) -> Floats:
        """Working coefficients, a row for each term, as those of the powers of x itself."""
        terms = working.copy()
        for coding, at in self._numeric[:-1] if self.intercept else ():
            # Horner's scheme for the Taylor shift. It serves floats and Fractions alike.
            shift = Fraction(coding.offset) if terms.dtype == object else coding.offset
            chain = [0, *range(at.start, at.stop)]
            for done in range(coding.degree):
                for power in reversed(range(done, coding.degree)):
                    terms[chain[power]] -= shift * terms[chain[power + 1]]
        return terms


def _numeric(values: Floats, degree: int, centred: bool) -> Numeric:
    low, high = float(np.minimum.reduce(values)), float(np.maximum.reduce(values))
    centre = 0.0
    if centred:
        # A rough median: an outlier cannot drag it off and so round the other values away.
        few = sorted(values[:: len(values) // 32 + 1].tolist())
        centre = few[len(few) // 2]
    reach = max(high / 2 - centre / 2, centre / 2 - low / 2) or centre
    return Numeric(centre, max(math.frexp(reach)[1] + 1, -1000), degree, low, high)


def _term_names(variable: Variable, coding: Numeric | Categorical) -> list[str]:
    name = variable.name
    if isinstance(coding, Numeric):
        return [name, *(f"{name}^{power}" for power in range(2, coding.degree + 1))]
    assert variable.levels is not None
    return [f"{name}[{variable.levels[code]}]" for code in coding.contrasted]
