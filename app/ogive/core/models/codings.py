"""How one variable enters the design matrix."""

import math
from typing import NamedTuple

import numpy as np

from ogive.core.observations import Variable
from ogive.core.results import Floats, Ints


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


class CategoricalCoding(NamedTuple):
    """Enters as an indicator for each of the `contrasted` among the codes `present`."""

    present: Ints
    contrasted: Ints
    reference: int

    @property
    def width(self) -> int:
        return len(self.contrasted)

    def fill(self, values: Floats, out: Floats) -> None:
        out[:] = values == self.contrasted[:, None]


Coding = Numeric | CategoricalCoding


def numeric(values: Floats, degree: int, centred: bool) -> Numeric:
    low, high = float(np.minimum.reduce(values)), float(np.maximum.reduce(values))
    centre = 0.0
    if centred:
        # A rough median: an outlier cannot drag it off and so round the other values away.
        few = sorted(values[:: len(values) // 32 + 1].tolist())
        centre = few[len(few) // 2]
    reach = max(high / 2 - centre / 2, centre / 2 - low / 2) or centre
    return Numeric(centre, max(math.frexp(reach)[1] + 1, -1000), degree, low, high)


def categorical(variable: Variable, reference: int | None, every_level: bool) -> CategoricalCoding:
    """The first level is the reference if none is given, or if the one given does not occur."""
    present = present_levels(variable)
    if reference is None or reference not in present:
        reference = int(present[0])
    return CategoricalCoding(
        present, present if every_level else present[present != reference], reference
    )


def present_levels(variable: Variable) -> Ints:
    return np.bincount(variable.values.astype(np.int64)).nonzero()[0]


def rounding_step(values: Floats, coding: Numeric) -> float:
    """The step, in working units, of the grid on which the values lie; 0 if they lie on none."""
    few = values[:: len(values) // 1000 + 1] * 2.0**-coding.exponent
    few.sort()
    gaps = few[1:] - few[:-1]
    if not len(gaps := gaps[gaps > 0]):
        return 0.0
    steps = gaps / (least := float(gaps.min()))
    return least if np.abs(steps - np.rint(steps)).max() < 1e-6 else 0.0
