"""Bin edges: from a rule, a count or a width, shared by all the samples given.

The rules are those of Sturges (1926), Scott (1979) and Freedman and Diaconis (1981).
"""

import math
from collections.abc import Iterator, Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.results import CURVE_POINTS, Floats, Note, OptionError
from ogive.core.sample import Sample
from ogive.core.ties import find_ties

Rule = Literal["auto", "fd", "sturges", "scott", "sqrt"]
View = tuple[float, float]

_ROUND = (1.0, 2.0, 2.5, 5.0)
_FEW_VALUES = 25
"""Whole numbers that span no more than this get a bin apiece."""


class Binning(NamedTuple):
    edges: Floats
    """Strictly ascending, in the data's units."""
    width: float | None
    """In ln x on a log scale; None for uneven edges."""
    notes: Sequence[Note] = ()


def choose_edges(
    samples: Sequence[Sample],
    bins: int | Rule = "auto",
    view: View | None = None,
    log: bool = False,
    budget: int = CURVE_POINTS,
) -> Binning:
    """`bins` is honoured if it is a number. A rule gives round edges, within the `budget`."""
    low, high = view or extent(samples)
    if isinstance(bins, int):
        return _exactly(bins, low, high, log, widen=view is None)
    in_view = samples if view is None else [sample.within(*view) for sample in samples]
    seen = [sample for sample in in_view if sample.n]
    if log:
        return _by_rule_on_log_axis(seen, bins, low, high, budget)
    return _by_rule(seen, bins, low, high, budget, is_cut=extent(samples)[1] > high)


def edges_of_width(
    samples: Sequence[Sample], width: float, view: View | None, log: bool, limit: int
) -> Binning:
    """Edges at multiples of `width`, or from the start of the `view`."""
    low, high = view or extent(samples)
    start, stop = (math.log(low), math.log(high)) if log else (low, high)
    if (stop - start) / width > limit:
        raise OptionError(f"That width gives more than {limit:,} bins (OGIVE_MAX_BINS).")
    if width < _finest(start, stop):
        raise OptionError("That width is finer than float64 can resolve at these values.")
    edges = _covering(start, stop, _decimal(width), _decimal(start) if view else Decimal(0))
    return Binning(_spanning(np.exp(edges), low, high) if log else edges, width)


def given_edges(edges: Floats, log: bool) -> Binning:
    widths = np.diff(np.log(edges) if log else edges)
    is_even = np.ptp(widths) <= 1e-9 * widths[0]
    return Binning(edges, float(f"{widths.mean():.14g}") if is_even else None)


def extent(samples: Sequence[Sample]) -> View:
    return min(sample.min for sample in samples), max(sample.max for sample in samples)


def _exactly(count: int, low: float, high: float, log: bool, widen: bool) -> Binning:
    start, stop = (math.log(low), math.log(high)) if log else (low, high)
    least = count * _finest(start, stop, log)
    if stop - start < least:
        if not widen:
            raise OptionError("That range is too narrow for float64 to hold so many bins.")
        margin = max(least, 0.5 if start == stop else 0)
        start, stop = start - margin, stop + margin
        low, high = math.exp(start) if log else start, math.exp(stop) if log else stop
    (a, a_unit), (b, b_unit) = _decimal(start).as_integer_ratio(), _decimal(stop).as_integer_ratio()
    stride, unit = b * a_unit - a * b_unit, a_unit * b_unit * count
    edges = _nearest_floats(a * b_unit * count, stride, count, unit)
    if log:
        edges = np.concatenate([[low], np.exp(edges[1:-1]), [high]])
    return Binning(edges, stride / unit)


def _by_rule(
    samples: Sequence[Sample], rule: Rule, low: float, high: float, budget: int, is_cut: bool
) -> Binning:
    ideal = _ideal_width(samples, rule, high - low)
    grain = _grain(samples, low, high)
    if grain and (high - low) / grain < min(_FEW_VALUES, budget):
        ideal = grain
    least = max(high / budget - low / budget, _finest(low, high))
    for width in _round_widths(max(ideal, least, grain)):
        steps = width / _decimal(grain) if grain else Decimal(0)
        if steps != steps.to_integral_value():
            continue  # Such bins would hold two and three possible values by turns: a comb.
        # Edges fall between the possible values, unless bins are so wide that round ones serve.
        centred = grain and (steps < 10 or is_cut)
        anchor = -_decimal(grain) / 2 if centred else Decimal(0)
        edges = _covering(low, high + grain / 2 * (not centred), width, anchor)
        if len(edges) <= budget + 1:
            break
    return Binning(edges, float(width), _budget_notes(ideal < least, low))


def _by_rule_on_log_axis(
    samples: Sequence[Sample], rule: Rule, low: float, high: float, budget: int
) -> Binning:
    """Widths are round in decades, so that edges fall on the powers of ten."""
    start, stop, decade = math.log10(low), math.log10(high), math.log(10)
    ideal = _ideal_width([each.logged for each in samples], rule, (stop - start) * decade) / decade
    least = max((stop - start) / budget, _finest(start, stop, log=True))
    for width in _round_widths(max(ideal, least)):
        edges = _covering(start, stop, width, Decimal(0))
        if len(edges) <= budget + 1:
            break
    notes = _budget_notes(ideal < least, 0)
    return Binning(_spanning(10**edges, low, high), float(width) * decade, notes)


def _ideal_width(samples: Sequence[Sample], rule: Rule, span: float) -> float:
    """The width that suits the typical observation's group: each is drawn on its own."""
    if not span or not samples:
        return span / 10 or 1.0
    widths = sorted((_rule_width(sample, rule, span), sample.n) for sample in samples)
    remaining = sum(n for _, n in widths) / 2
    return next(width for width, n in widths if (remaining := remaining - n) <= 0)


def _rule_width(sample: Sample, rule: Rule, span: float) -> float:
    n = sample.effective_n
    sturges = span / (math.log2(n) + 1)
    if rule in ("sturges", "sqrt"):
        return sturges if rule == "sturges" else span / math.sqrt(n)
    if rule == "scott":
        return 3.49 * sample.moments.std / math.cbrt(n) if sample.moments.std > 0 else sturges
    q1, _, q3 = sample.quartiles
    freedman_diaconis = 2 * (q3 - q1) / math.cbrt(n) or sturges
    return freedman_diaconis if rule == "fd" else min(freedman_diaconis, sturges)


def _grain(samples: Sequence[Sample], low: float, high: float) -> float:
    """The round step between the values that the data can take; 0 if it seems continuous."""
    if not samples or _finest(low, high) > 0.5:
        return 0.0
    is_whole = all(sample.is_whole for sample in samples)
    if is_whole and high - low < _FEW_VALUES:
        return 1.0
    largest = max(samples, key=lambda sample: sample.n)
    step = find_ties(largest).step
    if step > 1000 * _finest(low, high):
        grain = float(next(_round_widths(step)))
        on_grid = all(abs(math.remainder(end / grain, 1)) < 1e-3 for end in extent(samples))
        if on_grid and math.isclose(step, grain, rel_tol=1e-3):
            return grain
    return 1.0 if is_whole else 0.0


def _round_widths(near: float) -> Iterator[Decimal]:
    """1, 2, 2.5 and 5 times the powers of ten, upwards from the one nearest to `near`."""
    power = math.floor(math.log10(near))
    while True:
        for digits, following in zip(_ROUND, (*_ROUND[1:], 10), strict=True):
            if math.log10(digits * following) / 2 + power >= math.log10(near):
                yield _decimal(digits).scaleb(power)
        power += 1


def _covering(low: float, high: float, width: Decimal, anchor: Decimal) -> Floats:
    """The fewest edges at `anchor` + k × `width` that hold `low` and `high`."""
    ratios = [each.as_integer_ratio() for each in (_decimal(low), _decimal(high), width, anchor)]
    unit = math.lcm(*(denominator for _, denominator in ratios))
    start, stop, stride, origin = (top * (unit // bottom) for top, bottom in ratios)
    first = start - (start - origin) % stride
    return _nearest_floats(first, stride, max(-((first - stop) // stride), 1), unit)


def _nearest_floats(first: int, stride: int, count: int, unit: int) -> Floats:
    """Python divides integers with one rounding, so 3 / 10 is 0.3 where 3 × 0.1 is not."""
    return np.array([edge / unit for edge in range(first, first + stride * count + 1, stride)])


def _spanning(edges: Floats, low: float, high: float) -> Floats:
    """Exponentials round, and must not leave the extremes outside."""
    edges[0] = low if math.isclose(edges[0], low, rel_tol=1e-13) else min(edges[0], low)
    edges[-1] = high if math.isclose(edges[-1], high, rel_tol=1e-13) else max(edges[-1], high)
    return edges


def _finest(low: float, high: float, log: bool = False) -> float:
    return 4 * math.ulp(max(-low, high, 1000 if log else 0))


def _decimal(value: float) -> Decimal:
    return Decimal(repr(value))


def _budget_notes(is_over: bool, low: float) -> list[Note]:
    advice = "Try scale=log, or zoom with range." if low > 0 else "Zoom with range."
    message = f"The rule asks for more bins than max_points, so they were widened. {advice}"
    return [Note("bins_widened", message, "width")] if is_over else []
