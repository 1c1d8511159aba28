"""The charts of `compare`. Axes span the intervals, which are small beside the data's range."""

import math

from ogive.charts.layers import (
    MOST_NUMBERED_ROWS,
    Row,
    Spec,
    category,
    colours,
    end,
    layer,
    number,
    reference_line,
    rule,
    value_labels,
)
from ogive.charts.panel import Panel, View, group_label, key_label, views
from ogive.charts.text import number_text, printable
from ogive.report import Series

_MOST_SHIFTS = 6
_DOT = {"type": "circle", "size": 80, "opacity": 1}


@views("difference", "ratio", "shift")
def compare(panel: Panel) -> list[View]:
    if panel.asked_view == "shift":
        return [_shift(panel)]
    intervals = _intervals(panel, panel.asked_view or "difference")
    # The deciles of an outcome that is mostly one value, such as 0, are not worth drawing.
    is_varied = any(len(set(series["points"].value)) > 3 for series in panel.series)
    if panel.asked_view or not is_varied or len(panel.groups) * len(_labels(panel)) > _MOST_SHIFTS:
        return [intervals]
    return [intervals, _shift(panel)]


def _labels(panel: Panel) -> set[str]:
    return {series["label"] for series in panel.series}


def _names(panel: Panel) -> tuple[list[str], str]:
    """A distinct name for each series, and a title for those names."""
    factor = printable(panel.options.factor)
    if not panel.keys:
        return [key_label(series["label"]) for series in panel.series], factor
    keys = printable(", ".join(panel.keys))
    if len(_labels(panel)) == 1:
        return list(map(group_label, panel.series)), keys
    names = [f"{group_label(series)}, {key_label(series['label'])}" for series in panel.series]
    return names, f"{keys}, {factor}"


def _against(panel: Panel) -> str:
    labels = _labels(panel)
    subject = key_label(labels.pop()) if len(labels) == 1 else "each level"
    return f"{subject} against {key_label(panel.series[0]['reference'])}"


def _measured(panel: Panel, field: str) -> str:
    series, options = panel.series[0], panel.options
    if series["measure"] == "proportion":
        value = "" if series["positive"] == "1" else f" = {printable(series['positive'])}"
        return f"share of {panel.title()}{value}"
    if series["measure"] == "ratio_of_sums":
        return f"{panel.title()} per {printable(options.denominator)}"
    name = f"p{options.prob * 100:g}" if options.prob else series["measure"]
    if field == "ratio" and options.transform in ("log", "log10"):
        return f"{'geometric ' * (name == 'mean')}{name} {printable(series['column'])}"
    return f"{name} {panel.title()}"


def _intervals(panel: Panel, field: str) -> View:
    names, title = _names(panel)
    is_share = field == "difference" and panel.series[0]["measure"] == "proportion"
    rows = [
        vars(series[field]) | {"name": name, "text": _figures(series, field, is_share)}
        for name, series in zip(names, panel.series, strict=True)
    ]
    neutral, preposition = (1, "of") if field == "ratio" else (0, "in")
    x = number(
        "estimate",
        f"{field} {preposition} {_measured(panel, field)}",
        percent=is_share,
        include=[neutral],
    )
    y, colour = category("name", title, names), _colour(panel)
    arrows = _close_open_ends(rows, "estimate", neutral)
    layers = [
        reference_line(x=neutral),
        layer(rows, rule(3), x=x | {"field": "lower"}, x2=end("upper"), y=y, color=colour),
        layer(rows, _DOT, x=x, y=y, color=colour),
    ]
    for side, shape in (("lower", "triangle-left"), ("upper", "triangle-right")):
        if arrows[side]:
            mark = {"type": "point", "shape": shape, "filled": True, "size": 90, "opacity": 1}
            layers.append(layer(arrows[side], mark, x=x | {"field": side}, y=y, color=colour))
    if len(rows) <= MOST_NUMBERED_ROWS:
        layers += value_labels(rows, x=x, y=y)
    note = f"the {field}, with its {panel.level} confidence interval: {_against(panel)}"
    return panel.view(layers, note, row_height=52)


def _colour(panel: Panel) -> Spec:
    names, title = _names(panel)
    return colours("name", title, names if 1 < len(names) <= _MOST_SHIFTS else [""])


def _figures(series: Series, field: str, is_share: bool) -> str:
    value: float = series[field].estimate
    if not math.isfinite(value):
        return ""
    if field == "ratio":
        return f"×{number_text(value)}"
    sign = "+" if value > 0 else ""
    return sign + (f"{number_text(100 * value)} points" if is_share else number_text(value))


def _close_open_ends(rows: list[Row], field: str, neutral: float) -> dict[str, list[Row]]:
    """Moves each open end to the edge of the picture. Returns the rows that had one, by side."""
    seen = [row[name] for row in rows for name in (field, "lower", "upper")]
    finite = [neutral, *filter(math.isfinite, seen)]
    margin = (max(finite) - min(finite)) / 10
    edges = {"lower": min(finite) - margin, "upper": max(finite) + margin}
    opened = {side: [row for row in rows if math.isinf(row[side])] for side in edges}
    for side, edge in edges.items():
        for row in opened[side]:
            row[side] = edge
    return opened


def _shift(panel: Panel) -> View:
    names, title = _names(panel)
    rows: list[Row] = []
    for i, (name, series) in enumerate(zip(names, panel.series, strict=True)):
        offset = 0.04 * (i - (len(names) - 1) / 2) / len(names)  # So that intervals do not overlap.
        points = vars(series["points"])
        for values in zip(*(each.tolist() for each in points.values()), strict=True):
            row = dict(zip(points, values, strict=True))
            rows.append(row | {"name": name, "p": row["p"] + offset})
    bounded = [row for row in rows if math.isfinite(row["upper"] - row["lower"])]
    unbounded = [row for row in rows if math.isinf(row["upper"] - row["lower"])]
    _close_open_ends(rows, "difference", 0)
    denominator = panel.options.denominator
    measured = panel.title() + (f" per {printable(denominator)}" if denominator else "")
    y = number("difference", f"difference in {measured}", zero=True)
    shared = {
        "x": number("p", "percentile", percent=True, domain=[0, 1]),
        "color": colours("name", title, names if len(names) > 1 else [""]),
    }
    limits = shared | {"y": y | {"field": "lower"}, "y2": end("upper")}
    layers = [
        reference_line(y=0),
        layer(bounded, rule(2, opacity=0.6), **limits),
        layer(unbounded, rule(1, opacity=0.6, strokeDash=[2, 3]), **limits),
        layer(rows, "line", y=y, **shared),
        layer(rows, _DOT | {"size": 45}, y=y, **shared),
    ]
    note = f"the shift at each decile: {_against(panel)}"
    return panel.view(layers, note, "a dotted interval has an open end" if unbounded else "")
