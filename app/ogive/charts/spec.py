"""A complete Vega-Lite specification, with the points inline."""

from typing import Any

import numpy as np

from ogive.charts.panel import PALETTE, Panel, Spec, group_label, printable
from ogive.formats.json_text import to_json
from ogive.report import Section
from ogive.settings import enforce

_MOST_REASONS = 5
# Tiny densities and vast numbers get an exponent, and years no comma.
_TICK_LABEL = (
    "!datum.value && datum.label ? '0' : length(datum.label) > (abs(datum.value) < 1e-3 ? 7 : 18)"
    " && (abs(datum.value) < 1e-3 || abs(datum.value) >= 1e18) ? format(datum.value, '.6~e')"
    " : abs(datum.value) < 1e4 ? replace(datum.label, ',', '') : datum.label"
)
_STYLE = {
    "background": "white",
    "padding": 12,
    # Vega-Lite's own descriptions of marks splice the titles into expressions.
    "mark": {"aria": False, "color": PALETTE[0]},
    "view": {"stroke": None},
    "axis": {
        "gridColor": "#EEEEEE",
        "labelFontSize": 11,
        "titleFontSize": 12,
        "tickCount": 7,
        "titlePadding": 10,
    },
    "axisQuantitative": {"labelFlush": False, "labelSeparation": 6, "labelExpr": _TICK_LABEL},
    "legend": {"labelFontSize": 11, "titleFontSize": 12, "symbolOpacity": 1},
    "title": {"anchor": "start", "fontSize": 12, "fontWeight": "normal", "color": "#444444"},
}


def to_vega_lite(sections: list[Section]) -> bytes:
    reports = [section.report for section in sections]
    enforce("max_chart_points", sum(each.point_count for each in reports), "points in a chart")
    enforce("max_chart_series", sum(len(each.series) for each in reports), "series in a chart")
    with np.errstate(all="ignore"):  # What overflows becomes null, and is not drawn.
        views = [view for section in sections for view in _views(section)]
    if len(views) == 1:
        chart = views[0]
    else:
        separate = dict.fromkeys(("color", "fill", "xOffset", "yOffset"), "independent")
        chart = {"concat": views, "columns": 1 + (len(views) > 3), "resolve": {"scale": separate}}
    names = ", ".join(report.statistic for report in reports)
    schema = "https://vega.github.io/schema/vega-lite/v6.json"
    return to_json({"$schema": schema, "description": f"Ogive: {names}", **chart, "config": _STYLE})


def _views(section: Section) -> list[Spec]:
    """One or more views for each column, then one that says what could not be drawn."""
    report, chart, statistic = section.report, section.chart, section.options
    by_column: dict[str | None, list[dict[str, Any]]] = {}
    reasons = []
    for series in report.series:
        if series["reason"] is None:
            by_column.setdefault(series["column"], []).append(series)
        else:
            names = filter(None, (series["column"], group_label(series), series.get("family")))
            reasons.append(
                f"{printable(', '.join(names))} is not drawn. {series['reason'].message}"
            )
    units = report.source.units if report.source else {}
    views = [view for each in by_column.values() for view in chart(Panel(each, statistic, units))]
    if len(reasons) > _MOST_REASONS + 1:
        reasons[_MOST_REASONS:] = [f"Nor are {len(reasons) - _MOST_REASONS} more."]
    if reasons or not views:
        views.append(_footnote(reasons or ["There is nothing to draw."]))
    return views


def _footnote(lines: list[str]) -> Spec:
    return {
        "width": 1,
        "height": 15 * len(lines),
        "data": {"values": [{"lines": lines}]},
        "mark": {"type": "text", "align": "left", "baseline": "top", "y": 0, "color": "#555555"},
        "encoding": {"text": {"field": "lines"}},
    }
