"""Even edges that are the floats nearest to their decimals: 3 / 10 is 0.3, where 3 × 0.1 is not."""

import math
from collections.abc import Iterator
from decimal import Decimal

import numpy as np

from ogive.core.results import Floats

_ROUND = (1.0, 2.0, 2.5, 5.0)


def covering(low: float, high: float, width: Decimal, anchor: Decimal = Decimal(0)) -> Floats:
    """The fewest edges at `anchor` + k × `width` that hold `low` and `high`."""
    (start, stop, stride, origin), unit = _integers(decimal(low), decimal(high), width, anchor)
    first = start - (start - origin) % stride
    return _quotients(first, stride, max(-((first - stop) // stride), 1), unit)


def dividing(low: float, high: float, count: int) -> tuple[Floats, float]:
    """The edges of `count` equal parts, and their width."""
    (start, stop), unit = _integers(decimal(low), decimal(high))
    edges = _quotients(start * count, stop - start, count, unit * count)
    return edges, (stop - start) / (unit * count)


def round_numbers(near: float) -> Iterator[Decimal]:
    """1, 2, 2.5 and 5 times the powers of ten, upwards from the one nearest to `near`."""
    power = math.floor(math.log10(near))
    while True:
        for digits, following in zip(_ROUND, (*_ROUND[1:], 10), strict=True):
            if math.log10(digits * following) / 2 + power >= math.log10(near):
                yield decimal(digits).scaleb(power)
        power += 1


def exponentiated(logs: Floats, low: float, high: float) -> Floats:
    """Edges in ln x as edges in x that hold `low` and `high`, less the noise that exp adds."""
    edges = np.array([float(f"{math.exp(edge):.12g}") for edge in logs.tolist()])
    edges[0] = low if math.isclose(edges[0], low, rel_tol=1e-11) else min(edges[0], low)
    edges[-1] = high if math.isclose(edges[-1], high, rel_tol=1e-11) else max(edges[-1], high)
    return edges


def finest_width(low: float, high: float, log: bool = False) -> float:
    """Any narrower, and neighbouring edges could be the same float."""
    return 1e-10 if log else 4 * math.ulp(max(-low, high))


def decimal(value: float) -> Decimal:
    return Decimal(repr(value))


def _integers(*values: Decimal) -> tuple[list[int], int]:
    ratios = [value.as_integer_ratio() for value in values]
    unit = math.lcm(*(denominator for _, denominator in ratios))
    return [top * (unit // bottom) for top, bottom in ratios], unit


def _quotients(first: int, stride: int, count: int, unit: int) -> Floats:
    # Python divides integers of any size with a single rounding.
    return np.array([edge / unit for edge in range(first, first + stride * count + 1, stride)])
