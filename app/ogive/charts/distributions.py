"""Charts that set data beside a distribution."""

import math
from dataclasses import replace
from itertools import pairwise
from typing import Any

import numpy as np

from ogive.charts.panel import (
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
    groups = [kind for group in panel.each_group() for kind in _best_of_each_kind(group)]
    families = list(dict.fromkeys(series["family"] for group in groups for series in group.series))
    colour = colours("family", "family", families)
    views = []
    for group in groups:
        best, rows = group.series[0], group.points("points", "family", "discrete")
        counted = (
            each for each in panel.series if each["discrete"] and each["group"] == best["group"]
        )
        bars = _data_bars(next(counted, best))
        if not bars or not all(math.isfinite(bar["pdf"]) for bar in bars):
            continue  # The data is narrower than float64 can draw.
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
        views.append(
            group.named(
                group.view(
                    layers, f"the data in grey, and up to {_MOST_FAMILIES} families, best first"
                )
            )
        )
    return views


def _best_of_each_kind(group: Panel) -> list[Panel]:
    """More curves than these would hide the data, and masses are not ranked against densities."""
    kinds = ([s for s in group.series if s["discrete"] == discrete] for discrete in (False, True))
    return [replace(group, series=alike[:_MOST_FAMILIES]) for alike in kinds if alike]


def _data_bars(series: dict[str, Any]) -> list[Row]:
    """A histogram of the data, from its ECDF at the curve's positions."""
    x, share = series["points"].x, series["points"].ecdf
    low, high = x.take([share.searchsorted(0, "right"), share.searchsorted(1)], mode="clip")
    if series["discrete"]:
        width = (high - low) // _BARS + 1
        edges = np.arange(low - 0.5, high + width, width)
        through = np.interp(edges - 0.5, x, share, left=0)
    else:
        edges = np.linspace(low, high, min(_BARS, 2 + int(series["n"] ** 0.5)) + 1)
        through = np.append(0, np.interp(edges[1:], x, share))
    heights = (np.diff(through) / np.diff(edges)).tolist()
    return [
        {"x": left, "right": right, "pdf": height}
        for (left, right), height in zip(pairwise(edges.tolist()), heights, strict=True)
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
