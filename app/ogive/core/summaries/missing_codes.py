"""Finding values such as −999 that probably stand for "missing"."""

import re
from typing import Any

import numpy as np

from ogive.core.observations import Frame
from ogive.core.sample import Sample

_CODE = re.compile(
    r"-?(9+(\.9+)?|9+[678]|7{2,}|8{2,})"  # 99, −99.9, and the surveys' 97, 98, 777 and 888
    r"|-[178]|-999\.25"
    r"|-?3276[78]|65535|-?214748364[78]|4294967295"  # The ends of integer types
    r"|-?(1|9\.9+\d*|3\.4\d*)e\+[23]\d"  # Fill values of gridded data
)
_MOST_CODES = 4
_FEWEST_OTHERS = 10
"""Among fewer values, a single digit lies apart by chance."""
_FAR = 10
"""A code that occurs once must be this many times their range away from the other values."""


def missing_codes(sample: Sample) -> list[float]:
    """The values at either end that look like codes, and lie apart from the rest."""
    if not (_looks_like_a_code(sample.x.item(0)) or _looks_like_a_code(sample.x.item(-1))):
        return []
    lows, highs = _run_of_codes(sample, 0), _run_of_codes(sample, -1)
    first = sample.span_of(lows[-1], lows[-1])[1] if lows else 0
    stop = sample.span_of(highs[-1], highs[-1])[0] if highs else sample.length
    if stop - first < 2:
        return []
    low, high = sample.x.item(first), sample.x.item(stop - 1)
    if low == high:
        return []
    # A negative code among values that are never negative stands out at any distance.
    found = [code for code in lows if _is_apart(sample, code, low - code, high - low, low >= 0)]
    return found + [
        code for code in highs[::-1] if _is_apart(sample, code, code - high, high - low)
    ]


def missing_codes_by_column(frame: Frame) -> dict[str, list[float]]:
    """Only a column that has a possible code at one end is sorted."""
    found = {}
    for variable in frame.variables:
        x, ends = variable.values, (np.fmin, np.fmax)
        if variable.levels is None and any(_looks_like_a_code(end.reduce(x)) for end in ends):
            is_present = ~np.isnan(x)
            weights = None if frame.weights is None else frame.weights[is_present]
            found[variable.name] = missing_codes(Sample.like(frame, x[is_present], weights))
    return found


def may_be_code(value: Any) -> Any:
    """A quick first test, of a number or an array."""
    return (value % 1 == 0) | (abs(value) % 10 > 9)


def _looks_like_a_code(value: float) -> bool:
    return bool(may_be_code(value) and _CODE.fullmatch(f"{value:.15g}"))


def _run_of_codes(sample: Sample, end: int) -> list[float]:
    """The outermost distinct values, for as long as they are written like codes."""
    codes: list[float] = []
    while len(codes) < _MOST_CODES and -sample.length <= end < sample.length:
        value = sample.x.item(end)
        if not _looks_like_a_code(value):
            break
        codes.append(value)
        first, stop = sample.span_of(value, value)
        end = stop if end >= 0 else first - 1 - sample.length
    return codes


def _is_apart(
    sample: Sample, code: float, gap: float, spread: float, none_negative: bool = False
) -> bool:
    first, stop = sample.span_of(code, code)
    is_counted_twice = sample.w is not None and not sample.sampled and sample.w[first] > 1
    if stop - first == 1 and not is_counted_twice:
        return gap > _FAR * spread or (none_negative and code <= -99)
    if abs(code) < 10 and sample.mass_outside(first, stop) < _FEWEST_OTHERS:
        return False
    ranges = 1 if abs(code) < 10 else 2  # A 9 among ratings from 1 to 5 is one range away.
    return gap > 2 and (gap >= ranges * spread or (none_negative and code < 0))
