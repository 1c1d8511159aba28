"""Charts of a distribution, alone or beside the data."""

import math
from dataclasses import replace
from itertools import pairwise

import numpy as np

from ogive.charts.layers import (
    INK,
    MUTED,
    PAPER,
    Row,
    Spec,
    band,
    category,
    colours,
    dot_layers,
    end,
    layer,
    number,
    rule,
)
from ogive.charts.panel import Panel, View, group_label, views
from ogive.charts.text import printable
from ogive.report import Series

_BARS = 40
_MOST_FAMILIES = 4


def qq(panel: Panel) -> list[View]:
    rows, first, colour = panel.points(), panel.series[0], panel.colour()
    if reference := first["reference"]:
        against = group_label({"group": reference.group})
        is_own = reference.column == panel.column
        x_title = panel.title(reference.column, "transform" if is_own else "y_transform")
        x_title += f", {against}" if is_own and against else ""
    else:
        x_title = f"{first['family']} quantiles"
    x, y = number("theoretical", x_title), number("sample", panel.title())
    line = [
        {"group": group_label(series), "theoretical": at, "sample": slope * at + intercept}
        for series in panel.series
        for slope, intercept in [(series["line"].slope, series["line"].intercept)]
        for at in series["points"].theoretical[[0, -1]].tolist()
    ]
    dashes = {"type": "line", "color": INK, "strokeWidth": 1, "strokeDash": [5, 3]}
    dots, thinning = dot_layers(rows, x=x, y=y, color=colour)
    layers = [
        band(rows, y, "lower", "upper", {"clip": True}, x=x, color=colour),
        layer(line, dashes, x=x, y=y, detail={"field": "group"}),
        *dots,
    ]
    kind = f"{first['band']} {panel.level}"
    return [panel.view(layers, f"the dashed line is a perfect match, in a {kind} band", thinning)]


@views("density", "cumulative")
def fit(panel: Panel) -> list[View]:
    """Only the best few families are drawn, as more curves would hide the data."""
    groups = [replace(each, series=_best(each.series)) for each in panel.each_group()]
    families = list(dict.fromkeys(series["family"] for group in groups for series in group.series))
    colour = colours("family", "family", families)
    draw = _cumulative_fit if panel.asked_view == "cumulative" else _density_fit
    note = "the data in grey, and the families that fit it best"
    return [group.view(layers, note) for group in groups if (layers := draw(group, colour))]


def _best(ranked: list[Series]) -> list[Series]:
    """Over a wide range, a discrete family looks like a continuous one, so it must rank first."""
    if any(not each["discrete"] for each in ranked) and np.ptp(ranked[0]["points"].x) > 1000:
        ranked = [ranked[0], *(each for each in ranked[1:] if not each["discrete"])]
    return ranked[:_MOST_FAMILIES]


def _density_fit(group: Panel, colour: Spec) -> list[Spec]:
    bars = _data_bars(group.series)
    if not bars or not all(math.isfinite(bar["pdf"]) for bar in bars):
        return []  # The data is narrower than float64 can draw.
    # The axes follow the data, and not the long tail or infinite peak of a poor fit.
    rows = group.points("points", "family", "discrete")[::-1]  # The best is drawn on top.
    rows = [row for row in rows if bars[0]["x"] <= row["x"] <= bars[-1]["right"]]
    top = min(1.5 * max(bar["pdf"] for bar in bars), max((row["pdf"] for row in rows), default=0))
    is_discrete = all(series["discrete"] for series in group.series)
    x = group.axis("x")
    y = number("pdf", "probability" if is_discrete else "density", zero=True, include=[top])
    data = {"type": "rect", "color": MUTED, "stroke": PAPER, "strokeWidth": 0.5}
    masses = [
        row
        for row in rows
        if row["discrete"] and len(bars) < _BARS and bars[0]["right"] - bars[0]["x"] == 1
    ]
    return [
        layer(bars, data, x=x, x2=end("right"), y=y, y2={"datum": 0}),
        layer(rows, {"type": "line", "clip": True}, x=x, y=y, color=colour),
        layer(masses, {"type": "circle", "clip": True, "opacity": 1}, x=x, y=y, color=colour),
    ]


def _cumulative_fit(group: Panel, colour: Spec) -> list[Spec]:
    x, y = group.axis("x"), number("cdf", "share at or below", domain=[0, 1], percent=True)
    data = replace(group, series=group.series[:1]).points()
    steps = {"type": "line", "interpolate": "step-after", "color": MUTED, "strokeWidth": 5}
    curves = {"type": "line", "clip": True, "strokeWidth": 1.5}
    return [
        layer(data, steps, x=x, y=y | {"field": "ecdf"}),
        layer(group.points("points", "family"), curves, x=x, y=y, color=colour),
    ]


def _data_bars(ranked: list[Series]) -> list[Row]:
    """A histogram of the data, from its ECDF at a curve's positions."""
    series = next((each for each in ranked if not each["discrete"]), ranked[0])
    x, share = series["points"].x, series["points"].ecdf
    low, high = x.take([share.searchsorted(0, "right"), share.searchsorted(1)], mode="clip")
    bars = min(_BARS, 2 + int(series["n"] ** 0.5))
    step = series["resolution"] or int(series["discrete"])
    if step and (steps := (high - low) / step) < 1e9:
        # Each bar covers as many of the rounded values, or some would look fuller than they are.
        width = step * (1 if steps < _BARS else steps // bars + 1)
        edges = np.arange(step * (np.floor(low / step + 0.5) - 0.5), high + width, width)
        through = np.interp(edges - 0.5 * series["discrete"], x, share, left=0)
    else:
        edges = np.linspace(low, high, bars + 1)
        through = np.append(0, np.interp(edges[1:], x, share))
    heights = (np.diff(through) / np.diff(edges)).tolist()
    return [
        {"x": left, "right": right, "pdf": height}
        for (left, right), height in zip(pairwise(edges.tolist()), heights, strict=True)
    ]


@views("density", "cumulative")
def distribution(panel: Panel) -> list[View]:
    rows, series = panel.points(), panel.series[0]
    x = number("x", "x")
    if isinstance(rows[0]["x"], str):
        x, rows = category("x", "category"), [row | {"x": printable(row["x"])} for row in rows]
    y = number("pdf", "probability" if series["discrete"] else "density", zero=True)
    if panel.asked_view == "cumulative":
        y = number("cdf", "probability at or below", zero=True)
    if series["discrete"]:
        heads = layer(rows, {"type": "circle", "opacity": 1}, x=x, y=y)
        layers = [layer(rows, rule(2, color=MUTED), x=x, y=y, y2={"datum": 0}), heads]
    else:
        layers = [
            layer(rows, mark, x=x, y=y) for mark in ({"type": "area", "opacity": 0.12}, "line")
        ]
    return [panel.view(layers, series["family"])]
