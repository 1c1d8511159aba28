"""A small chart of each column: its histogram, or its commonest labels."""

from ogive.charts.layers import PAPER, category, end, layer, number, stacked
from ogive.charts.panel import Panel, View
from ogive.charts.text import printable


def profile(panel: Panel) -> list[View]:
    rows, count = panel.points(), number("top", "count", zero=True)
    if rows[0]["label"] is None:
        bars = {"type": "rect", "stroke": PAPER, "strokeWidth": 0.5}
        shape = {"x": panel.axis("left"), "x2": end("right"), "y": count, "y2": end("bottom")}
        return [
            panel.view([layer(stacked(rows, "left", "count"), bars, color=panel.colour(), **shape)])
        ]
    rows = [row | {"label": printable(row["label"])} for row in rows]
    shape = {"x": count, "x2": end("bottom"), "y": category("label", panel.title())}
    bars = layer(stacked(rows, "label", "count"), "bar", color=panel.colour(), **shape)
    return [panel.view([bars], row_height=24)]
