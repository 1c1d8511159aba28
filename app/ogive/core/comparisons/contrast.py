"""What any method gives for one level against the reference."""

import math
from typing import NamedTuple

from ogive.core.results import Estimate, HypothesisTest


class Contrast(NamedTuple):
    """The test rejects exactly when the difference's interval leaves out 0, and the ratio's 1."""

    value: float
    reference_value: float
    difference: Estimate
    ratio: Estimate
    test: HypothesisTest


def contrast(
    values: tuple[float, float],
    test: HypothesisTest,
    difference: tuple[float, float] = (math.nan, math.nan),
    ratio: tuple[float, float] = (math.nan, math.nan),
) -> Contrast:
    """From the two values and the limits. A ratio needs a reference that is not negative."""
    value, reference = values
    if reference < 0:
        ratio = math.nan, math.nan
    quotient = Estimate(value / reference if reference > 0 else math.nan, *ratio)
    return Contrast(value, reference, Estimate(value - reference, *difference), quotient, test)


def untested(values: tuple[float, float], method: str) -> Contrast:
    return contrast(values, HypothesisTest(method, math.nan, math.nan))
