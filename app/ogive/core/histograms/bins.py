"""Bin edges: from a rule, a count or a width, shared by all the samples given.

The rules are those of Sturges (1926), Scott (1979) and Freedman and Diaconis (1981).
"""

import math
from collections.abc import Sequence
from decimal import Decimal
from typing import Literal, NamedTuple

import numpy as np

from ogive.core.histograms.edges import (
    covering,
    decimal,
    dividing,
    exponentiated,
    finest_width,
    round_numbers,
)
from ogive.core.results import CURVE_POINTS, Floats, Note, OptionError
from ogive.core.sample import Sample
from ogive.core.ties import find_ties

BinRule = Literal["auto", "fd", "sturges", "scott", "sqrt"]
ViewRange = tuple[float, float]

_FEW_VALUES = 25
"""Data that can take no more values than this gets a bin for each."""
_WIDE = 10
"""A bin that holds so many possible values may have a round edge on one of them."""
_SIDES: tuple[tuple[int, Literal["left", "right"]], ...] = (-1, "left"), (1, "right")


class _Grid(NamedTuple):
    """The values that the data can take: origin + k × step."""

    step: Decimal = Decimal(0)
    origin: Decimal = Decimal(0)

    @property
    def is_round(self) -> bool:
        return not self.origin and len(self.step.as_tuple().digits) <= 3


class Binning(NamedTuple):
    edges: Floats
    """Strictly ascending, in the data's units."""
    width: float | None
    """In ln x on a log scale; None for uneven edges."""
    notes: Sequence[Note] = ()
    period: str | None = None
    """The length of calendar bins, such as `1mo`."""
    is_closed: bool = True
    """Whether the last bin holds its right edge."""


def choose_edges(
    samples: Sequence[Sample],
    bins: int | BinRule = "auto",
    view: ViewRange | None = None,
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
    samples: Sequence[Sample], width: float, view: ViewRange | None, log: bool
) -> Binning:
    """Edges at multiples of `width`, or from the start of the `view`."""
    low, high = view or extent(samples)
    start, stop = (math.log(low), math.log(high)) if log else (low, high)
    if width < finest_width(start, stop, log):
        raise OptionError("That width is finer than float64 can resolve at these values.")
    if log and width > 100:
        raise OptionError(
            "On a log scale, a width is in ln x: 0.693 makes each edge twice the last."
        )
    edges = covering(start, stop, decimal(width), decimal(start if view else 0))
    if not (log or view) and all(_is_on_edges(sample, edges, width) for sample in samples):
        # Each bin holds one possible value, and a closed last bin would hold two.
        edges = covering(start, stop + width / 2, decimal(width))
    return Binning(exponentiated(edges, low, high) if log else edges, width)


def _is_on_edges(sample: Sample, edges: Floats, width: float) -> bool:
    first, stop = (sample.x.searchsorted(edges + side * 1e-9 * width, s) for side, s in _SIDES)
    return bool((stop - first).sum() == sample.length)


def given_edges(edges: Floats, log: bool) -> Binning:
    widths = np.diff(np.log(edges) if log else edges)
    is_even = np.ptp(widths) <= 1e-9 * widths[0]
    return Binning(edges, float(f"{widths.mean():.14g}") if is_even else None)


def bin_widths(edges: Floats, log: bool) -> Floats:
    widths = edges[1:] - edges[:-1]
    return np.log1p(widths / edges[:-1]) if log else widths


def extent(samples: Sequence[Sample]) -> ViewRange:
    return min(sample.min for sample in samples), max(sample.max for sample in samples)


def _exactly(count: int, low: float, high: float, log: bool, widen: bool) -> Binning:
    start, stop = (math.log(low), math.log(high)) if log else (low, high)
    least = count * finest_width(start, stop, log)
    if stop - start < least:
        if not widen:
            raise OptionError("That range is too narrow for float64 to hold so many bins.")
        margin = max(least, 0.5 if start == stop else 0)
        start, stop = start - margin, stop + margin
        low, high = math.exp(start) if log else start, math.exp(stop) if log else stop
    edges, width = dividing(start, stop, count)
    return Binning(exponentiated(edges, low, high) if log else edges, width)


def _by_rule(
    samples: Sequence[Sample], rule: BinRule, low: float, high: float, budget: int, is_cut: bool
) -> Binning:
    """Each bin holds as many of the possible values as the next, or the bars would make a comb.

    Where the data ends at a common value, as ratings end at 100, no wide bin is left to that value
    alone: each value has a bin, or bins are wide enough for the closed last one to take one more.
    """
    ideal = ideal_width(samples, rule, high - low)
    least = max(high / budget - low / budget, finest_width(low, high))
    grid = _grid(samples, low, high, max(ideal, least))
    step = float(grid.step)
    if step and (high - low) / step < min(_FEW_VALUES, budget):
        ideal = step
    is_capped = (
        bool(step)
        and sum(each.n - each.mass_outside(*each.span_of(high, high)) for each in samples) > 4
    )
    if is_capped and ideal < 2.5 * step and least <= step and round((high - low) / step) % 2 == 0:
        ideal = step
    for size in round_numbers(max(ideal, least, step) / (step or 1)):
        if not step:
            width, edges = size, covering(low, high, size)
        elif size != size.to_integral_value():
            continue
        elif size < (_WIDE**3 if is_cut else _WIDE) or not grid.is_round:
            width = size * grid.step
            edges = covering(low, high, width, grid.origin - grid.step / 2)
            if is_capped and 1 < size < _WIDE and high - edges[-2] < step:
                edges = covering(low, high, width, grid.origin + grid.step / 2)  # 1 to 5, 6 to 10
                if edges[1] - low < step:
                    continue
        else:
            width = size * grid.step
            edges = covering(low, high, width)
        if len(edges) <= budget + 1:
            break
    return Binning(edges, float(width), _budget_notes(ideal < least))


def _by_rule_on_log_axis(
    samples: Sequence[Sample], rule: BinRule, low: float, high: float, budget: int
) -> Binning:
    """Widths are round in decades, so that edges fall on the powers of ten."""
    start, stop, decade = math.log10(low), math.log10(high), math.log(10)
    ideal = ideal_width([each.logged for each in samples], rule, (stop - start) * decade) / decade
    least = max((stop - start) / budget, finest_width(start, stop, log=True))
    for decades in round_numbers(max(ideal, least)):
        powers = covering(start, stop, decades)
        if len(powers) <= budget + 1:
            break
    edges, notes = exponentiated(powers * decade, low, high), _budget_notes(ideal < least)
    width = float(decades) * decade
    if low * math.expm1(width) >= 2 or not (samples and all(each.is_whole for each in samples)):
        return Binning(edges, width, notes)
    # Near 1, even bins would fall between the whole numbers, or hold one and two by turns.
    halves = np.append(np.ceil(edges[:-1]) - 0.5, math.floor(edges[-1]) + 0.5)
    return Binning(np.unique(np.where(edges * width < _WIDE, halves, edges)), None, notes)


def ideal_width(samples: Sequence[Sample], rule: BinRule, span: float) -> float:
    """The width that suits the typical observation's group: each is drawn on its own."""
    if not span or not samples:
        return span / 10 or 1.0
    widths = sorted((_rule_width(sample, rule, span), sample.n) for sample in samples)
    remaining = sum(n for _, n in widths) / 2
    return next(width for width, n in widths if (remaining := remaining - n) <= 0)


def _rule_width(sample: Sample, rule: BinRule, span: float) -> float:
    n = sample.effective_n
    sturges = span / (math.log2(n) + 1)
    if rule in ("sturges", "sqrt"):
        return sturges if rule == "sturges" else span / math.sqrt(n)
    if rule == "scott":
        return 3.49 * sample.moments.std / math.cbrt(n) if sample.moments.std > 0 else sturges
    q1, _, q3 = sample.quartiles
    freedman_diaconis = 2 * (q3 - q1) / math.cbrt(n) or sturges
    return freedman_diaconis if rule == "fd" else min(freedman_diaconis, sturges)


def _grid(samples: Sequence[Sample], low: float, high: float, width: float) -> _Grid:
    """No step if the data seems continuous, or if bins of about this `width` cannot show one."""
    if not samples:
        return _Grid()
    finest = finest_width(low, high)
    is_whole = finest < 0.5 and all(sample.is_whole for sample in samples)
    if not (is_whole and high - low < _FEW_VALUES):
        ties = find_ties(max(samples, key=lambda sample: sample.n))
        if ties.step > max(1e4 * finest, width / 100):
            step = Decimal(f"{ties.step:.8g}")
            middle = ties.probes.item(len(ties.probes) // 2)
            shares = (ties.probes - middle) / float(step)
            if np.mean(np.abs(shares - shares.round()) < 1e-3) > 0.9:
                offset = round(math.remainder(middle / float(step), 1), 6)
                return _Grid(step.normalize(), decimal(offset) * step)
    return _Grid(Decimal(is_whole))


def _budget_notes(is_over: bool) -> list[Note]:
    message = "The rule asks for more bins than the budget allows, so they were widened."
    return [Note("bins_widened", message, "width")] if is_over else []
