"""What each statistic needs of a reduced sample, and which of its fields stay inexact.

A statistic is computed on the cells at hand. Where one of its results falls inside a coarse cell,
that cell is divided and the statistic is computed again, until none does.
"""

import math
from collections.abc import Callable
from typing import Any

import numpy as np

from ogive.core.results import Floats, Note, Points
from ogive.core.summaries.fences import TUKEY_COEF, fences
from ogive.datasets.sources.cell_sample import ReducedSample
from ogive.query.groups import Group
from ogive.report import Report, Series

ExactnessRule = Callable[[Series, ReducedSample, Any], list[Note]]
"""From a series, its sample and the options. It may set fields to null, and gives the warnings."""

_BOX = (
    *("q1", "median", "q3", "lower_fence", "upper_fence"),
    *("lower_whisker", "upper_whisker", "lower_notch", "upper_notch"),
)
_KERNEL_WIDTHS = {"gaussian": 1.0}
"""The widest cell, in bandwidths, that leaves a density as it is. Other kernels need 0.05."""


def _describe(series: Series, sample: ReducedSample, _: Any) -> list[Note]:
    quartiles, around_median = np.array(sample.quartiles), _mad_positions(sample)
    sample.want_values(np.append(series["points"].value, quartiles))
    sample.want_values_near(around_median, np.append(around_median, quartiles[1]))
    sample.want_values_near(np.array(fences(sample, TUKEY_COEF)[:2]), quartiles)
    sample.want_moments()
    series["mode"] = series["distinct"] = None
    message = "This needs every value, and there are too many to fetch."
    notes = [Note("reduced", message, field) for field in ("mode", "distinct")]
    for field, bound in zip(("skewness", "kurtosis"), sample.shape_errors(), strict=True):
        notes.append(_approximate(field, f"This is within {_rounded_up(bound)}."))
    return notes


def _mad_positions(sample: ReducedSample) -> Floats:
    """On both sides of the median, at the middle two distances from it, give or take rounding."""
    median = sample.quartiles[1]
    distances = sample.distances_from(median)
    middle = distances.x[distances.position_of(np.array([(sample.n - 1) // 2, sample.n // 2]))]
    slack = 4 * np.spacing(abs(median) + middle)
    reaches = np.concatenate([middle - slack, middle, middle + slack])
    return np.concatenate([median - reaches, median + reaches])


def _histogram(series: Series, sample: ReducedSample, options: Any) -> list[Note]:
    if isinstance(options.bins, str) and not (options.width or options.edges):
        sample.want_values(np.array(sample.quartiles))  # The rule reads them.
    sample.want_counts(np.append(series["points"].left, series["points"].right[-1:]))
    return []


def _ecdf(series: Series, sample: ReducedSample, options: Any) -> list[Note]:
    x = series["points"].x
    if options.at:
        sample.want_counts(x)
        return []
    # The steps move whenever a cell is divided, so they cannot all be made exact.
    is_full = sample.cells.size > max(series["max_error"] / 4, 1e-4) * sample.n
    sample.divide(is_full, 8 * sample.cells.size / (series["max_error"] * sample.n + 1) + 2)
    share = sample.fullest_share()
    series["max_error"] += 2 * share
    message = f"Each p is within {_rounded_up(share)}. For exact ones, give positions in at."
    return [_approximate("points", message)]


def _kde(series: Series, sample: ReducedSample, options: Any) -> list[Note]:
    sample.want_values(series["masses"].value)  # The points inside a cell are not real ones.
    sample.want_even_cells()
    cells, bandwidth = sample.cells, series["bandwidth"]
    if bandwidth is None:
        return []
    width = np.log(cells.high / cells.low) if options.log else cells.high - cells.low
    excess = width / (bandwidth * _KERNEL_WIDTHS.get(options.kernel, 0.05))
    # A cell adds at most about its share / bandwidth to the density.
    matters = cells.size / sample.n > 1e-4 * bandwidth * np.max(series["points"].density, initial=0)
    sample.divide(matters & (excess > 1), 2 * excess + 1)
    return []


def _box(series: Series, sample: ReducedSample, _: Any) -> list[Note]:
    sample.want_values(_numbers(*(series[field] for field in _BOX)))
    limits = _numbers(series["lower_fence"], series["upper_fence"])
    sample.want_values_near(limits, np.array(sample.quartiles))
    return []


def _boxplot(series: Series, sample: ReducedSample, options: Any) -> list[Note]:
    _box(series, sample, options)
    if not (width := sample.widest_cell_at(series["points"].value)):
        return []
    message = f"Each outlier shown is within {_rounded_up(width)} of the one of its rank."
    return [_approximate("points", message)]


def _violin(series: Series, sample: ReducedSample, options: Any) -> list[Note]:
    return _box(series, sample, options) + _kde(series, sample, options)


def _dotplot(series: Series, sample: ReducedSample, _: Any) -> list[Note]:
    sample.want_values(series["points"].quantile)
    return []


def _interval(series: Series, sample: ReducedSample, _: Any) -> list[Note]:
    limits = series["quantiles"]
    medians = (series[field] for field in ("median", "median_lower", "median_upper"))
    sample.want_values(_numbers(*medians, *limits.estimate, *limits.lower, *limits.upper))
    sample.want_moments()
    series["hdi"] = None
    return [Note("reduced", "This needs every value, and there are too many to fetch.", "hdi")]


RULES: dict[str, ExactnessRule] = {
    "describe": _describe,
    "histogram": _histogram,
    "ecdf": _ecdf,
    "kde": _kde,
    "boxplot": _boxplot,
    "violin": _violin,
    "dotplot": _dotplot,
    "interval": _interval,
}


def check_exactness(report: Report, reduced: list[Group[ReducedSample]]) -> None:
    """Says which cells the report needs divided, and marks what it cannot give exactly."""
    samples = {(group.column, *group.key.values()): group.data for group in reduced}
    warned: dict[Note, None] = {}
    for place, series in enumerate(report.series):
        for points in series.values():  # A source's rows have no numbers.
            if isinstance(points, Points) and "row" in vars(points):
                vars(points)["row"] = np.full(len(vars(points)["row"]), np.nan)
        sample = samples.get((series["column"], *series["group"].values()))
        if sample and not series["reason"]:
            with np.errstate(all="ignore"):
                notes = RULES[report.statistic](series, sample, report.options)
            report.warn([note for note in notes if note.code != "reduced"], place)
            warned |= dict.fromkeys(note for note in notes if note.code == "reduced")
    report.warn(warned)


def _numbers(*values: float | None) -> Floats:
    return np.array(values, np.float64)


def _approximate(field: str, message: str) -> Note:
    return Note("approximate", message, field)


def _rounded_up(bound: float) -> str:
    if not 0 < bound < math.inf:
        return f"{bound:g}"
    unit = 10.0 ** math.floor(math.log10(bound))
    return f"{math.ceil(bound / unit) * unit:.1g}"
