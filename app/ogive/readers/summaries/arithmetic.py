"""Whether a row's numbers are the sum, or another summary, of other rows."""

import math
from collections.abc import Sequence
from functools import cache
from typing import NamedTuple

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, Ints, Mask
from ogive.readers.summaries.labels import Label, Summary

# Published totals are often of figures that were rounded afterwards.
_ROUNDING = 0.005
_MOST_SUBTOTALS = 8
"""Beneath one total, unless the labels show where its rows start."""


class Claims(NamedTuple):
    """Rows that may be summaries."""

    rows: Ints
    labels: Sequence[Label]
    previous: Ints
    """For each, the last such row with a label in the same column, or -1."""


class Evidence(NamedTuple):
    """For each claim, counts of its cells."""

    numbers: Ints
    agreeing: Ints
    digits: Ints
    """The significant digits of those that agree: the more, the less likely a coincidence."""
    copies: Ints
    """Those that repeat the next row up or down, as the total of a single row does."""


def weigh_claims(
    claims: Claims, columns: Sequence[Floats], left_out: Ints, groups: Ints | None
) -> Evidence:
    """The rows `left_out` are no data. Rows with the same number in `groups` share their keys."""
    counts = np.zeros((4, len(claims.rows)), np.intp)
    is_sum = np.array([label.summary is np.sum for label in claims.labels])
    # One digit agrees too easily for a label that only mentions a total.
    is_phrase = np.array([label.is_phrase for label in claims.labels])
    for values in columns:
        check_deadline()
        data = values.copy()
        data[left_out] = np.nan
        claimed = values[claims.rows]
        digits, half_unit = np.array([*map(_precision, claimed.tolist())]).T
        above, below = (data.take(claims.rows + step, mode="clip") for step in (-1, 1))
        is_copy = (claimed == above) | (claimed == below)
        error = np.abs(_statistics(claims, data, left_out) - claimed)
        is_near = (error <= np.minimum(half_unit, np.abs(claimed) / 20)).any(axis=0)
        # A total may hold a mean where a sum would make no sense.
        is_near &= ~is_sum | ((digits >= 3) & ~is_copy & ~is_phrase)
        is_exact, is_close = _add_up(claims, claimed, data, left_out, groups)
        agrees = (is_near | (is_sum & is_close)) & (claimed != 0)
        agrees &= ~is_phrase | (digits > 1) | (np.abs(claimed) >= 10)
        digits = np.where(np.where(is_sum, is_exact, is_near), digits, 0) * agrees
        counts += np.array([np.abs(claimed) > 0, agrees, digits, is_copy & (claimed != 0)], np.intp)
    return Evidence(*counts)


def digits_of_sum(values: Floats, rows: Ints) -> Ints:
    """For each row, its significant digits if it is the sum of three or more others, or else 0."""
    total = float(np.add.reduce(values))
    half = (float(np.nansum(values)) if math.isnan(total) else total) / 2
    digits = [_precision(half)[0] * math.isclose(value, half) for value in values[rows].tolist()]
    is_of_several = any(digits) and np.count_nonzero(np.abs(values) > 0) > 3
    return np.array(digits if is_of_several else [0] * len(rows))


def _precision(value: float) -> tuple[int, float]:
    """The number of significant digits, and half the unit of the last one that is written."""
    mantissa, _, exponent = f"{abs(value):.11e}".partition("e")
    digits = len(mantissa.rstrip("0")) - 1
    return digits, 0.5 * 10.0 ** min(int(exponent or 0) + 1 - digits, 0)


def _add_up(
    claims: Claims, claimed: Floats, data: Floats, left_out: Ints, groups: Ints | None
) -> tuple[Mask, Mask]:
    """Whether each is exactly, and closely, the sum of a run of rows beside it or of its group."""
    rows, is_known = claims.rows, np.isfinite(data)
    known = np.where(is_known, data, 0)
    sums, sizes = (np.append(0, np.cumsum(each)) for each in (known, is_known))
    edges = np.concatenate([[0], left_out, [len(data)]])
    place = left_out.searchsorted(rows) + 1
    steps = range(-_MOST_SUBTOTALS, _MOST_SUBTOTALS + 1)
    others = [edges.take(place + step, mode="clip") for step in steps]
    ends = np.array([*others, claims.previous + 1, 0 * rows, 0 * rows + len(data)])
    first, stop = np.where(ends > rows, rows + 1, ends), np.maximum(ends, rows)
    totals = [*(sums[stop] - sums[first]), sums[-1] - known[rows]]
    counts = [*(sizes[stop] - sizes[first]), sizes[-1] - is_known[rows]]
    if groups is not None:
        totals.insert(0, np.bincount(groups, known)[groups[rows]])
        counts.insert(0, np.bincount(groups, is_known)[groups[rows]])
    error = np.where(np.array(counts) > 1, np.abs(totals - claimed) / np.abs(claimed), np.inf)
    is_exact: Mask = np.less(error.min(axis=0), 1e-7)
    # With so many runs to try, only a plain label makes a near miss more than chance.
    is_plain = np.array([label.is_plain for label in claims.labels])
    is_close = np.where(is_plain, error.min(axis=0), error[-1]) <= _ROUNDING
    return is_exact, is_exact | is_close


def _statistics(claims: Claims, data: Floats, left_out: Ints) -> Floats:
    """What each label names, or the mean for a total: of all the data, and of the run above."""
    positions = np.flatnonzero(np.isfinite(data))
    known = data[positions]
    breaks = np.unique(np.append(0, positions.searchsorted(left_out)))
    stops = positions.searchsorted(claims.rows)
    starts = breaks[np.maximum(breaks.searchsorted(stops) - 1, 0)]

    @cache
    def summarise(summary: Summary, start: int, stop: int) -> float:
        summary = np.mean if summary is np.sum else summary
        return (
            float(summary(known[start:stop])) if stop - start > 2 - (summary is np.mean) else np.nan
        )

    runs = zip(claims.labels, starts.tolist(), stops.tolist(), strict=True)
    return np.array(
        [
            (summarise(label.summary, 0, len(known)), summarise(label.summary, start, stop))
            for label, start, stop in runs
        ]
    ).T
