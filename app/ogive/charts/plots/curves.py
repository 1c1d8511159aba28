"""Charts of one variable in which the groups share the axes."""

import numpy as np

from ogive.charts.layers import (
    MOST_BANDS,
    PAPER,
    Row,
    Spec,
    band,
    end,
    layer,
    number,
    rule,
    stacked,
)
from ogive.charts.panel import Panel, View, views
from ogive.charts.plots import trends
from ogive.charts.tails import wants_log

_MOST_OUTLINED_BARS = 70
_HEAD = {"type": "circle", "size": 50, "opacity": 1}


@views("overlaid", "stacked", "apart")
def histogram(panel: Panel) -> list[View]:
    """Groups are stacked on dates. Otherwise two are overlaid, and more get a panel each."""
    is_dates = "time" in panel.axis("left")["hints"]
    is_crowded = len(panel.groups) > 2 and not panel.is_faceted
    picture = panel.asked_view or ("stacked" if is_dates else "apart" if is_crowded else "overlaid")
    draw = _overlaid_bars if picture == "overlaid" and len(panel.groups) > 1 else _stacked_bars
    return [draw(each) for each in (panel.each_group() if picture == "apart" else [panel])]


def _overlaid_bars(panel: Panel) -> View:
    """Densities, as counts would mislead where the groups differ in size."""
    rows, y = panel.points(), number("density", _density_title(panel), zero=True)
    shared = {"x": panel.axis("left"), "y": y, "color": panel.colour()}
    last = {row["group"]: row | {"left": row["right"]} for row in rows}
    outline = {"type": "line", "interpolate": "step-after", "strokeWidth": 1.5}
    layers = [layer([*rows, *last.values()], outline, **shared)]
    if len(panel.groups) <= MOST_BANDS:
        fill = {"type": "rect", "opacity": 0.2}
        layers.insert(0, layer(rows, fill, **shared, x2=end("right"), y2={"datum": 0}))
    return panel.view(layers, "each group has the same area", _out_of_view(panel))


def _stacked_bars(panel: Panel) -> View:
    first, title = panel.series[0], "count"
    rows = [row for row in panel.points() if row["count"]]
    if first["width"] is None and not first["period"]:  # A wide bin must not look fuller.
        title = "count per unit of ln x" if panel.options.log else "count per unit"
        forward = np.log if panel.options.log else float
        for row in rows:
            row["count"] /= np.subtract(forward(row["right"]), forward(row["left"]))
    edges = first["points"].left[0], first["points"].right[-1]
    x, y = panel.axis("left", include=edges), number("top", title, zero=True)
    bars = {"type": "rect", "stroke": PAPER, "strokeWidth": 0.5}
    if len(first["points"].left) > _MOST_OUTLINED_BARS:
        bars = {"type": "rect", "x2Offset": 0.3}
    ends = {"x2": end("right"), "y2": end("bottom")}
    piles = layer(stacked(rows, "left", "count"), bars, x=x, y=y, color=panel.colour(), **ends)
    return panel.view([piles], _out_of_view(panel))


def _out_of_view(panel: Panel) -> str:
    counts = {side: sum(series[side] for series in panel.series) for side in ("below", "above")}
    parts = [f"{count:,.0f} {side}" for side, count in counts.items() if count]
    return f"out of view: {' and '.join(parts)}" if parts and not panel.name else ""


def kde(panel: Panel) -> list[View]:
    rows, colour = panel.points(), panel.colour()
    masses = panel.points("masses")
    positions = [row["value"] for row in masses] + [row["x"] for row in rows]
    x = panel.axis("x", include=[min(positions, default=0), max(positions, default=0)])
    shared = {"x": x, "y": number("density", _density_title(panel), zero=True), "color": colour}
    layers = [layer(rows, "line", **shared)]
    if len(panel.groups) <= MOST_BANDS:
        layers.insert(0, layer(rows, {"type": "area", "opacity": 0.12}, **shared))
    note = "the curve leaves out the repeated values below" if masses else ""
    drawn = [panel.view(layers, "", note)] if rows else []
    if masses:
        drawn.append(_masses(panel, masses, x, is_alone=not rows))
    return drawn


def _masses(panel: Panel, masses: list[Row], x: Spec, is_alone: bool) -> View:
    """A mass has a probability and no density, so it cannot share the curve's vertical axis."""
    y = number("probability", "share", zero=True, percent=True)
    shared = {"x": x | {"field": "value"}, "y": y, "color": panel.colour()}
    layers = []
    for i, group in enumerate(panel.groups):
        aside = min(7, 28 / len(panel.groups)) * (i - (len(panel.groups) - 1) / 2)
        if own := [row for row in masses if row["group"] == group]:
            layers.append(layer(own, rule(2, xOffset=aside), **shared, y2={"datum": 0}))
            layers.append(layer(own, _HEAD | {"xOffset": aside}, **shared))
    view = panel.view(layers, "the share of rows at exactly these values")
    view.aspect = 0 if is_alone else 0.2
    return view


@views("cumulative", "tail", over_time=lambda options: bool(options.at))
def ecdf(panel: Panel) -> list[View]:
    if panel.time:
        return trends.shares(panel)
    return [_ecdf(panel)]


def _ecdf(panel: Panel) -> View:
    options, rows = panel.options, panel.points()
    is_whole = not (options.at or options.range)
    x = panel.axis("x", log=is_whole and _has_long_tail(panel))
    y = number("p", "share at or below", percent=True, **{"domain": [0, 1]} if is_whole else {})
    if panel.asked_view == "tail":
        y = number("p", "share above", percent=True, log=True)
        # Zero has no place on a log axis, so the last step keeps the height of the one before.
        rows = [
            _complement(row if row["p"] < 1 else before | {"x": row["x"]})
            for before, row in zip([rows[0], *rows], rows, strict=False)
            if row["p"] < 1 or (before["p"] < 1 and before["group"] == row["group"])
        ]
    elif is_whole:
        firsts = {row["group"]: row | {"p": 0} for row in reversed(rows)}
        rows = [*firsts.values(), *rows]
    shared = {"x": x, "color": panel.colour()}
    kind = f"{panel.series[0]['band']} {panel.level}"
    if options.at:  # What lies between the positions is not known.
        shade = layer(rows, rule(2), **shared, y=y | {"field": "lower"}, y2=end("upper"))
        return panel.view([shade, layer(rows, _HEAD, **shared, y=y)], f"with {kind} intervals")
    steps = {"interpolate": "step-after"}
    line = layer(rows, {"type": "line", "order": False} | steps, **shared, y=y)
    if len(panel.groups) > MOST_BANDS:
        return panel.view([line])
    low, high = (each((row["p"] for row in rows), default=0) for each in (min, max))
    if options.range and all(row["lower"] <= low and high <= row["upper"] for row in rows):
        hint = "; band=pointwise is narrower" if options.band == "simultaneous" else ""
        return panel.view([line], f"the ECDF, whose {kind} band would fill this view{hint}")
    shade = band(rows, y, "lower", "upper", steps | {"clip": True}, **shared)
    return panel.view([shade, line], f"the ECDF, with a {kind} band")


def _has_long_tail(panel: Panel) -> bool:
    sets = [series["points"] for series in panel.series]
    steps = np.concatenate([np.diff(points.p, prepend=0) for points in sets])
    return wants_log(np.concatenate([points.x for points in sets]), steps)


def _complement(row: Row) -> Row:
    return row | {"p": 1 - row["p"], "lower": 1 - row["upper"], "upper": 1 - row["lower"]}


def _density_title(panel: Panel) -> str:
    return "density per unit of ln x" if panel.options.log else "density"
