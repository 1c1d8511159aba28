"""The chart of how often each value occurs."""

from collections import Counter

from ogive.charts.layers import INK, Row, Spec, category, end, layer, number, rule, stacked
from ogive.charts.panel import Panel, View, views
from ogive.charts.plots import trends
from ogive.charts.text import printable

_MOST_COLUMNS = 24
_MOST_ROWS = 60


@views("grouped", "stacked", over_time=lambda options: True)
def pmf(panel: Panel) -> list[View]:
    rows = panel.points()
    is_numbers = all(isinstance(row["value"], float) for row in rows)
    totals: Counter[str] = Counter()
    for row in sorted(rows, key=lambda row: row["value"]) if is_numbers else rows:
        row["label"] = (
            f"{row['value']:.15g}" if is_numbers else printable(row["value"]) or "(blank)"
        )
        totals[row["label"]] += row["count"]
    labels = list(totals) if is_numbers else [label for label, _ in totals.most_common()]
    if panel.time:
        return trends.counts(panel, rows, labels, is_numbers)
    if not is_numbers:
        return [_horizontal_bars(panel, rows, labels)]
    values = [row["value"] for row in rows]
    is_dates = "time" in panel.axis("value")["hints"]
    # Evenly spaced bars would hide the distances.
    if is_dates or len(labels) > _MOST_COLUMNS or max(values) - min(values) > 2 * len(labels):
        return [_stems(panel, rows)]
    bars = _bars(panel, rows, category("label", panel.title(), labels), "x", "y")
    return [panel.view([bars], "", _omitted(panel))]


def _horizontal_bars(panel: Panel, rows: list[Row], labels: list[str]) -> View:
    """Labels read best beside horizontal bars."""
    shown = set(labels[:_MOST_ROWS])
    rows = [row for row in rows if row["label"] in shown]
    y = category("label", panel.title(), labels[:_MOST_ROWS])
    layers = [_bars(panel, rows, y, "y", "x")]
    per_row = 1 if panel.asked_view == "stacked" else len(panel.groups)
    if len(panel.groups) == 1 and panel.asked_view != "stacked":
        texts = [row | {"text": f"{row['probability']:.1%}"} for row in rows]
        x = _share(panel) | {"hints": {"include": [1.12 * max(row["probability"] for row in rows)]}}
        mark = {"type": "text", "align": "left", "dx": 4, "color": INK, "fontSize": 10}
        layers.append(layer(texts, mark, x=x, y=y, text=end("text")))
    note = f"the commonest {_MOST_ROWS} values" if len(labels) > _MOST_ROWS else _omitted(panel)
    view = panel.view(layers, "", note, row_height=max(30, 14 * per_row))
    view.least_row_height = 6 * per_row
    return view


def _bars(panel: Panel, rows: list[Row], labels: Spec, across: str, along: str) -> Spec:
    shared = {across: labels, "color": panel.colour()}
    if panel.asked_view == "stacked":
        ends = {along: number("top", "count", zero=True), f"{along}2": end("bottom")}
        return layer(stacked(rows, "label", "count"), "bar", **shared, **ends)
    if len(panel.groups) > 1:
        shared[f"{across}Offset"] = {"field": "group", "scale": {"domain": panel.groups}}
    return layer(rows, "bar", **shared, **{along: _share(panel)})


def _stems(panel: Panel, rows: list[Row]) -> View:
    x, y, bottom = panel.axis("value"), _share(panel), {"datum": 0}
    shared = {"x": x, "color": panel.colour()}
    if panel.asked_view == "stacked":
        y, rows = number("top", "count", zero=True), stacked(rows, "value", "count")
        return panel.view(
            [layer(rows, rule(3), **shared, y=y, y2=end("bottom"))], "", _omitted(panel)
        )
    heads = layer(rows, {"type": "circle", "size": 20, "opacity": 1}, **shared, y=y)
    return panel.view([layer(rows, rule(1), **shared, y=y, y2=bottom), heads], "", _omitted(panel))


def _share(panel: Panel) -> Spec:
    title = "share of rows" if len(panel.groups) == 1 else "share of the group's rows"
    return number("probability", title, zero=True, percent=True)


def _omitted(panel: Panel) -> str:
    return "the commonest values only" if any(each["omitted"] for each in panel.series) else ""
