"""Charts that set data beside a distribution."""

from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ogive.formats.charts.panel import (
    INK,
    Panel,
    Row,
    Spec,
    colours,
    end,
    group_label,
    layer,
    number,
)

_DATA_GREY = "#BBBBBB"
_BARS = 40
_MOST_FAMILIES = 4


def qq(panel: Panel) -> list[Spec]:
    rows, first = panel.points(), panel.series[0]
    if reference := first["reference"]:
        against = group_label(vars(reference))
        is_own = reference.column == panel.column
        x_title = panel.title(reference.column, "transform" if is_own else "y_transform")
        x_title += f", {against}" if is_own and against else ""
    else:
        x_title = f"{first['family']} quantiles"
    x, y = number("theoretical", x_title, zero=False), number("sample", panel.title(), zero=False)
    line = [
        {"group": group_label(series), "theoretical": at, "sample": slope * at + intercept}
        for series in panel.series
        for slope, intercept in [(series["line"].slope, series["line"].intercept)]
        for at in series["points"].theoretical[[0, -1]].tolist()
    ]
    band = {"type": "area", "opacity": 0.15}
    dashes = {"type": "line", "color": INK, "strokeWidth": 1, "strokeDash": [5, 3]}
    layers = [
        layer(rows, band, x=x, y=y | {"field": "lower"}, y2=end("upper"), color=panel.colour()),
        layer(line, dashes, x=x, y=y, detail={"field": "group"}),
        layer(rows, {"type": "circle", "size": 16}, x=x, y=y, color=panel.colour()),
    ]
    return [panel.view(layers, "the dashed line is a perfect match")]


def fit(panel: Panel) -> list[Spec]:
    groups = [_best_few(group) for group in panel.each_group()]
    families = list(dict.fromkeys(series["family"] for group in groups for series in group.series))
    colour = colours("family", "family", families)
    views = []
    for group in groups:
        best, rows = group.series[0], group.points("points", "family", "discrete")
        if len(best["points"].x) < 2:  # The fit is narrower than float64 can resolve.
            continue
        bars = _data_bars(best)
        x = panel.axis("x")
        # A poor fit's tail or pole must not squeeze the data into a corner.
        rows = [row for row in rows if bars[0]["x"] <= row["x"] <= bars[-1]["right"]]
        top = 1.5 * max(bar["pdf"] for bar in bars)
        y = number("pdf", "probability" if best["discrete"] else "density")
        if any(row["pdf"] > top for row in rows):
            y["scale"] = {"domain": [0, top]}
        data = {"type": "rect", "color": _DATA_GREY, "stroke": "white", "strokeWidth": 0.5}
        masses = [row for row in rows if row["discrete"]]
        layers = [
            layer(bars, data, x=x, x2=end("right"), y=y, y2={"datum": 0}),
            layer(rows, {"type": "line", "clip": True}, x=x, y=y, color=colour),
            layer(masses, {"type": "circle", "clip": True}, x=x, y=y, color=colour),
        ]
        views.append(group.named(group.view(layers, "the data in grey, with the best fits")))
    return views


def _best_few(group: Panel) -> Panel:
    """More curves than these would hide the data, and a mass is no density."""
    alike = [each for each in group.series if each["discrete"] == group.series[0]["discrete"]]
    return replace(group, series=alike[:_MOST_FAMILIES])


def _data_bars(series: dict[str, Any]) -> list[Row]:
    """A histogram of the data, from its ECDF at the curve's positions."""
    x, share = series["points"].x, series["points"].ecdf
    first = max(share.searchsorted(0, "right") - 1, 0)
    last = max(min(share.searchsorted(1), len(x) - 1), first + 1)
    if series["discrete"]:
        x, share = np.append(x[0] - 1, x) + 0.5, np.append(0, share)
        first, last = (first + 1 if share[first + 1] == 0 else 0), min(last + 1, len(x) - 1)
    count = _BARS if series["discrete"] else min(_BARS, 2 + int(series["n"] ** 0.5))
    cuts = np.unique([first, *x.searchsorted(np.linspace(x[first], x[last], count + 1)), last])
    return [
        {"x": x[a], "right": x[b], "pdf": (share[b] - share[a]) / (x[b] - x[a])}
        for a, b in pairwise(cuts[cuts <= last].tolist())
    ]


def distribution(panel: Panel) -> list[Spec]:
    rows, series = panel.points(), panel.series[0]
    x: Spec = number("x", "x", zero=False)
    if isinstance(rows[0]["x"], str):
        x = {"field": "x", "type": "nominal", "sort": None, "title": "category"}
    y = number("pdf", "probability" if series["discrete"] else "density")
    marks: list[Spec] = [{"type": "area", "opacity": 0.15}, {"type": "line"}]
    if series["discrete"]:
        marks = [{"type": "bar", "size": 2}, {"type": "circle", "opacity": 1}]
    layers = [layer(rows, mark, x=x, y=y, color=panel.colour()) for mark in marks]
    return [panel.view(layers, series["family"])]
