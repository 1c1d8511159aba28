"""Binned and smoothed statistics, computed again for a chart that a long tail would flatten.

A log axis alone is not enough, as one bin may hold nearly all the data.
"""

import math
from dataclasses import replace
from typing import Any

from ogive.charts.tails import REFRAMED, is_squeezed
from ogive.charts.text import number_text, printable
from ogive.core.results import Note
from ogive.data.table import Table
from ogive.query.options import RowOptions
from ogive.report import Section
from ogive.statistics.describe import Describe
from ogive.statistics.ecdf import Ecdf

_CHOICES = {"scale", "range", "bins", "width", "edges", "bandwidth", "bounds", "transform"}
"""A caller who gives one of these has chosen the view."""


def reframed(section: Section, table: Table) -> list[Section]:
    """A section for each column, on a log scale or zoomed to its bulk where it needs that."""
    asked, report = section.options, section.report
    if report.statistic not in ("histogram", "kde", "violin", "histogram2d"):
        return [section]
    sections = []
    for column in dict.fromkeys(each["column"] for each in report.series):
        axes = {"": asked.x[0], "y_": column} if report.statistic == "histogram2d" else {"": column}
        changes, notes = {"x": [axes[""]]}, []
        for prefix, name in axes.items():
            is_free = not {"bins", *(prefix + each for each in _CHOICES)} & asked.model_fields_set
            if is_free and (view := _better_view(asked, table, name, prefix)):
                changes |= view[0]
                notes.append(Note(REFRAMED, view[1]))
        if notes:
            own = asked.model_copy(update=changes).report(table)
            own.warn(notes)
            sections.append(section._replace(report=own, options=own.options))
        else:
            series = [each for each in report.series if each["column"] == column]
            sections.append(section._replace(report=replace(report, series=series)))
    is_changed = any(each.options is not asked for each in sections)
    return sections if is_changed else [section]


def _better_view(
    asked: RowOptions, table: Table, column: str, prefix: str
) -> tuple[dict[str, Any], str] | None:
    if table.column(column).kind != "number":
        return None
    rows = {name: getattr(asked, name) for name in RowOptions.model_fields if name != "by"}
    described = Describe.model_construct(x=[column], probs=[0, 0.1, 0.9, 1], **rows)
    (series,) = described.report(table).series
    if series["reason"]:
        return None
    least, low, high, greatest = series["points"].value.tolist()
    if series["n"] < 20 or high - low < 1e-290 or not is_squeezed(low, high, least, greatest):
        return None
    name = printable(column)[:60]
    if least > 0 and math.log(high / low) > 0.1 * (math.log(greatest) - math.log(least)):
        return {f"{prefix}scale": "log"}, f"Drawn with {prefix}scale=log: {name} has a long tail."
    digits = 1 - math.floor(math.log10(high - low))
    reach = 2 * (high - low)
    start, stop = max(low - reach, least), min(high + reach, greatest)
    # The ECDF's steps show where the values in that range end, which may be far short of it.
    (steps,) = Ecdf.model_construct(x=[column], range=[start, stop], **rows).report(table).series
    seen = [x for x in steps["points"].x.tolist() if start < x < stop or x in (least, greatest)]
    unit = 10.0**-digits
    ends = [
        round(math.floor(min([low, *seen]) / unit) * unit, digits),
        round(math.ceil(max([high, *seen]) / unit) * unit, digits),
    ]
    note = (
        f"Drawn with {prefix}range={ends[0]:.15g},{ends[1]:.15g}: a few values of {name} lie far "
        f"out. All run from {number_text(least)} to {number_text(greatest)}."
    )
    return {f"{prefix}range": ends}, note
