"""Charts of one variable in which each group has a row of its own."""

import math

import numpy as np

from ogive.charts.layers import ACCENT, INK, PAPER, Spec, end, interval_layers, layer, number, rule
from ogive.charts.panel import Panel, View, group_label, views
from ogive.charts.plots import trends
from ogive.charts.tails import is_squeezed

_MEDIAN_DOT = {"type": "circle", "size": 50, "fill": PAPER, "stroke": INK, "opacity": 1}
_MOST_COLOURED_ROWS = 8


@views("quantiles", "counts", over_time=lambda options: True)
def describe(panel: Panel) -> list[View]:
    marks, y, colour = (
        panel.series_rows("q1", "median", "q3", "mean", "n"),
        panel.group_axis(),
        _colour(panel),
    )
    if panel.asked_view == "counts":
        rows = [row | {"count": row["n"]} for row in marks]
        if panel.time:
            return [panel.view([trends.count_bars(panel, rows, panel.colour())])]
        bars = layer(rows, "bar", x=number("count", "count", zero=True), y=y, color=colour)
        return [panel.view([bars], row_height=30)]
    if panel.time:
        return trends.percentiles(panel)
    low, high = min(panel.options.probs), max(panel.options.probs)
    for row, series in zip(marks, panel.series, strict=True):
        row["low"], row["high"] = series["points"].value.min(), series["points"].value.max()
    x = _axis(panel, min(row["low"] for row in marks), max(row["high"] for row in marks))
    layers = [
        layer(marks, rule(2), x=x | {"field": "low"}, x2=end("high"), y=y, color=colour),
        layer(marks, rule(8), x=x | {"field": "q1"}, x2=end("q3"), y=y, color=colour),
        layer(marks, _MEDIAN_DOT, x=x | {"field": "median"}, y=y),
        layer(marks, {"type": "tick", "color": INK, "size": 16}, x=x | {"field": "mean"}, y=y),
    ]
    note = f"median (dot), mean (tick), quartiles, and quantiles {low:g} to {high:g}"
    return [panel.view(layers, note, row_height=44)]


@views(over_time=lambda options: True)
def interval(panel: Panel) -> list[View]:
    rows = panel.points()
    rows += [row | {"parameter": f"{row['p']:g} quantile"} for row in panel.points("quantiles")]
    is_proportion = panel.series[0]["method"] == "wilson"
    drawn = []
    for parameter in dict.fromkeys(row["parameter"] for row in rows):
        if is_proportion and parameter == "median":
            continue  # It is 0 or 1.
        own = [row for row in rows if row["parameter"] == parameter]
        name = "the share" if is_proportion and parameter == "mean" else parameter
        note = f"{name}, with its {panel.level} confidence interval"
        x, y = panel.axis("estimate", percent=is_proportion), panel.group_axis()
        if panel.time:
            drawn.append(trends.estimates(panel, own, x, note))
        else:
            layers = [
                *interval_layers(own, x, y=y, color=_colour(panel)),
                layer(own, _MEDIAN_DOT, x=x, y=y),
            ]
            drawn.append(panel.view(layers, note, row_height=44))
    return drawn


def boxplot(panel: Panel) -> list[View]:
    marks, outliers = (
        panel.series_rows("lower_whisker", "q1", "median", "q3", "upper_whisker"),
        panel.points(),
    )
    ends = [row[name] for row in marks for name in ("lower_whisker", "upper_whisker")]
    ends += [row["value"] for row in outliers]
    x, y, colour = _axis(panel, min(ends), max(ends)), panel.group_axis(), _colour(panel)
    box = {"type": "bar", "height": {"band": 0.6}}
    median = {"type": "tick", "color": PAPER, "thickness": 2, "height": {"band": 0.6}, "opacity": 1}
    # Where the outliers were thinned, one that stands for few rows is fainter.
    heaviest = max((row["weight"] for row in outliers), default=1)
    outliers = [row | {"shade": round(0.2 + 0.4 * row["weight"] / heaviest, 2)} for row in outliers]
    ring = {"type": "point", "size": 14, "strokeWidth": 1}
    shade = {"field": "shade", "type": "quantitative", "scale": None}
    layers = [
        _whiskers(panel, x),
        layer(marks, box, x=x | {"field": "q1"}, x2=end("q3"), y=y, color=colour),
        layer(marks, median, x=x | {"field": "median"}, y=y),
        layer(outliers, ring, x=x, y=y, color=colour, opacity=shade),
    ]
    return [panel.view(layers, row_height=56 if len(panel.groups) > 1 else 90)]


def violin(panel: Panel) -> list[View]:
    outline = []
    for series in panel.series:
        points, label = series["points"], group_label(series)
        halves = points.density / (np.max(points.density, initial=0) or 1)
        side = sorted(zip(points.x.tolist(), halves.tolist(), strict=True))
        around = [*side, *((x, -half) for x, half in reversed(side))]
        outline += [
            {"group": label, "value": x, "half": round(half, 4), "turn": turn}
            for turn, (x, half) in enumerate(around)
        ]
    marks, y = panel.series_rows("q1", "median", "q3"), panel.group_axis()
    x = panel.axis("value", domain=panel.options.view)
    shape = layer(
        outline,
        {"type": "line", "interpolate": "linear-closed", "strokeWidth": 0, "fillOpacity": 0.7},
        x=x,
        y=y | {"scale": {"type": "band"}},
        yOffset={"field": "half", "type": "quantitative", "scale": {"domain": [-1.1, 1.1]}},
        order={"field": "turn", "type": "quantitative"},
        detail={"field": "group"},
        fill=_colour(panel),
    )
    layers = [
        shape,
        _whiskers(panel, x),
        layer(marks, rule(6, color=INK), x=x | {"field": "q1"}, x2=end("q3"), y=y),
        layer(
            marks, _MEDIAN_DOT | {"clip": bool(panel.options.view)}, x=x | {"field": "median"}, y=y
        ),
    ]
    masses = panel.points("masses")
    if masses:
        masses = [row | {"text": f"{row['probability']:.0%}"} for row in masses]
        text = {"type": "text", "dy": -20, "color": INK}
        layers += [
            layer(masses, {"type": "tick", "color": INK, "size": 24, "thickness": 2}, x=x, y=y),
            layer(masses, text, x=x, y=y, text=end("text")),
        ]
    note = "a percentage is the share of rows at exactly that value" if masses else ""
    view = panel.view(layers, "", note, row_height=90 if len(panel.groups) > 1 else 200)
    view.least_row_height = 56 if masses else 30
    return [view]


def dotplot(panel: Panel) -> list[View]:
    """Dots are as wide as the statistic says, so each group's height follows from its stacks."""
    forward, back = (math.log, math.exp) if panel.options.log else (float, float)
    everyone = panel.points()
    positions = [forward(row["x"]) for row in everyone]
    widest, reach = max(series["width"] for series in panel.series), forward(1e307)
    low, high = max(min(positions) - widest, -reach), min(max(positions) + widest, reach)
    x = panel.axis("x", include=[back(low), back(high)], tight=True)
    tallest = max(row["stack"] for row in everyone)
    narrowest = min(series["width"] for series in panel.series)
    diameter = min(0.7 / tallest, narrowest / (high - low or 1)) or 0.05  # Of the panel's width.
    y = number("stack", "dots", include=[0.5, tallest + 0.5], tight=True)
    drawn = []
    for group in panel.each_group():
        rows, dot = group.points(), {"type": "circle", "diameter": 0.95 * diameter, "opacity": 1}
        drawn.append(group.view([layer(rows, dot, x=x, y=y)], f"each dot is 1 in {len(rows)}"))
        drawn[-1].aspect = diameter * tallest
    return drawn


def _axis(panel: Panel, least: float, greatest: float) -> Spec:
    """Logarithmic where the quartiles would otherwise be too close together to see."""
    low, high = min(s["q1"] for s in panel.series), max(s["q3"] for s in panel.series)
    is_long = least >= 0 and low < high < greatest / 10
    return panel.axis("value", log=is_long and is_squeezed(low, high, least, greatest))


def _colour(panel: Panel) -> Spec:
    return panel.colour() if len(panel.groups) <= _MOST_COLOURED_ROWS else {"value": ACCENT}


def _whiskers(panel: Panel, x: Spec) -> Spec:
    marks, x = panel.series_rows("lower_whisker", "upper_whisker"), x | {"field": "lower_whisker"}
    return layer(marks, rule(1.2, color=INK), x=x, x2=end("upper_whisker"), y=panel.group_axis())
