"""Charts of one variable in which the groups share the axes."""

import numpy as np

from ogive.charts import trends
from ogive.charts.layers import PAPER, Row, Spec, band, end, layer, number, rule, stacked
from ogive.charts.panel import Panel, View, views
from ogive.charts.tails import wants_log
from ogive.charts.theme import MOST_COLOURS

_MOST_BANDS = 4


def overlays(panel: Panel) -> list[Panel]:
    """The groups together or, where there are too many to tell apart by colour, each alone."""
    is_ordered = panel.colour().get("hints", {}).get("ordered")
    return panel.each_group() if len(panel.groups) > MOST_COLOURS and not is_ordered else [panel]


@views("overlaid", "stacked")
def histogram(panel: Panel) -> list[View]:
    return [_histogram(each) for each in overlays(panel)]


def _histogram(panel: Panel) -> View:
    rows, x, colour = panel.points(), panel.axis("left"), panel.colour()
    is_dates = "time" in x["hints"]
    is_overlaid = (
        len(panel.groups) > 1
        and (panel.picture or ("stacked" if is_dates else "overlaid")) == "overlaid"
    )
    has_equal_bins = panel.series[0]["width"] is not None or not panel.options.edges
    note = _out_of_view(panel)
    if is_overlaid:
        # Counts mislead where groups differ in size.
        y = number("density", _density_title(panel), zero=True)
        last = {row["group"]: row | {"left": row["right"]} for row in rows}
        outline = {"type": "line", "interpolate": "step-after", "strokeWidth": 1.5}
        layers = [layer([*rows, *last.values()], outline, x=x, y=y, color=colour)]
        if len(panel.groups) <= _MOST_BANDS:
            fill = {"type": "rect", "opacity": 0.2}
            ends = {"x2": end("right"), "y2": {"datum": 0}}
            layers.insert(0, layer(rows, fill, x=x, y=y, color=colour, **ends))
        return panel.view(layers, "each group has the same area", note)
    title = "count"
    if not has_equal_bins:
        title = "count per unit" + " of ln x" * panel.options.log
        forward = np.log if panel.options.log else float
        rows = [
            r | {"count": r["count"] / (forward(r["right"]) - forward(r["left"]))} for r in rows
        ]
    bars: Spec = {"type": "rect"}
    if len(panel.series[0]["points"].left) <= 100:
        bars |= {"stroke": PAPER, "strokeWidth": 0.5}
    y, ends = number("top", title, zero=True), {"x2": end("right"), "y2": end("bottom")}
    rows = stacked([row for row in rows if row["count"]], "left", "count")
    x["hints"]["include"] = [
        float(panel.series[0]["points"].left[0]),
        float(panel.series[0]["points"].right[-1]),
    ]
    return panel.view([layer(rows, bars, x=x, y=y, color=colour, **ends)], note)


def _out_of_view(panel: Panel) -> str:
    counts = {side: sum(series[side] for series in panel.series) for side in ("below", "above")}
    parts = [f"{count:,.0f} {side}" for side, count in counts.items() if count]
    return f"out of view: {' and '.join(parts)}" if parts and not panel.name else ""


def kde(panel: Panel) -> list[View]:
    return [view for each in overlays(panel) for view in _kde(each)]


def _kde(panel: Panel) -> list[View]:
    rows, colour = panel.points(), panel.colour()
    masses = panel.points("masses") if "masses" in panel.series[0] else []
    positions = [row["value"] for row in masses] + [row["x"] for row in rows]
    x = panel.axis("x", include=[min(positions, default=0), max(positions, default=0)])
    shared = {"x": x, "y": number("density", _density_title(panel), zero=True), "color": colour}
    layers = [layer(rows, "line", **shared)]
    if len(panel.groups) <= _MOST_BANDS:
        layers.insert(0, layer(rows, {"type": "area", "opacity": 0.12}, **shared))
    if not masses:
        return [panel.view(layers)]
    # A mass has a probability and no density, so it cannot share the curve's axis.
    at = shared | {
        "x": x | {"field": "value"},
        "y": number("probability", "share", zero=True, percent=True),
    }
    stems = [layer(masses, rule(2), **at, y2={"datum": 0}), layer(masses, _HEAD, **at)]
    curve = [panel.view(layers, "the density of the values that are not repeated exactly")]
    return [*curve * bool(rows), panel.view(stems, "the share of rows at exactly these values")]


_HEAD = {"type": "circle", "size": 50, "opacity": 1}


@views("cumulative", "tail", over_time=lambda options: bool(options.at))
def ecdf(panel: Panel) -> list[View]:
    if panel.time:
        return trends.shares(panel)
    return [_ecdf(each) for each in overlays(panel)]


def _ecdf(panel: Panel) -> View:
    options, rows = panel.options, panel.points()
    is_whole = not (options.at or options.range)
    x = panel.axis("x", log=is_whole and _has_long_tail(panel))
    y = number("p", "share at or below", percent=True, **{"domain": [0, 1]} if is_whole else {})
    if panel.picture == "tail":
        y = number("p", "share above", percent=True, log=True)
        rows = [_complement(row) for row in rows if row["p"] < 1]
    elif is_whole:
        firsts = {row["group"]: row | {"p": 0} for row in reversed(rows)}
        rows = [*firsts.values(), *rows]
    shared = {"x": x, "color": panel.colour()}
    kind = f"{getattr(options, 'band', 'simultaneous')} {panel.level}"
    if options.at:  # What lies between the positions is not known.
        limits = layer(rows, rule(2), **shared, y=y | {"field": "lower"}, y2=end("upper"))
        return panel.view([limits, layer(rows, _HEAD, **shared, y=y)], f"with {kind} intervals")
    steps = {"interpolate": "step-after"}
    line = layer(rows, {"type": "line", "order": False} | steps, **shared, y=y)
    if len(panel.groups) > _MOST_BANDS:
        return panel.view([line])
    limits = band(rows, y, "lower", "upper", steps | {"clip": True}, **shared)
    return panel.view([limits, line], f"the ECDF, with a {kind} band")


def _has_long_tail(panel: Panel) -> bool:
    sets = [series["points"] for series in panel.series]
    steps = np.concatenate([np.diff(points.p, prepend=0) for points in sets])
    return wants_log(np.concatenate([points.x for points in sets]), steps)


def _complement(row: Row) -> Row:
    return row | {"p": 1 - row["p"], "lower": 1 - row["upper"], "upper": 1 - row["lower"]}


def _density_title(panel: Panel) -> str:
    return "density per unit of ln x" if panel.options.log else "density"
