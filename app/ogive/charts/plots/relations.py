"""Charts of one variable against others."""

from ogive.charts.layers import (
    DIVERGING,
    INK,
    PAPER,
    Row,
    Spec,
    category,
    dot_layers,
    end,
    layer,
    number,
)
from ogive.charts.panel import Panel, View
from ogive.charts.tails import wants_log
from ogive.charts.text import printable

_MOST_NUMBERED_CELLS = 12


def has_long_tail(rows: list[Row], field: str) -> bool:
    return wants_log([row[field] for row in rows], [row["weight"] for row in rows])


def fitted_line(panel: Panel, rows: list[Row], x: Spec, y: Spec, **mark: object) -> Spec:
    """Among the dots of a single group, a line of their colour would be lost."""
    colour = {"value": INK} if len(panel.groups) == 1 else panel.colour()
    return layer(rows, {"type": "line", "strokeWidth": 2.5, **mark}, x=x, y=y, color=colour)


def smooth(panel: Panel) -> list[View]:
    rows, seen, colour = panel.points(), panel.points("observations"), panel.colour()
    x = panel.axis("x", panel.options.x[0], log=has_long_tail(seen, "x"))
    y = panel.axis("y", prefix="y_", log=has_long_tail(seen, "y"))
    layers, note = dot_layers(seen, x=x, y=y, color=colour)
    layers.append(fitted_line(panel, rows, x, y | {"field": "fitted"}, clip=y["hints"]["log"]))
    return [panel.view(layers, f"smoothed by {panel.options.method}", note)]


def risk(panel: Panel) -> list[View]:
    rows = panel.points()
    best = [
        row | {"risk": row["min_risk"]}
        for row in panel.series_rows("intercept", "slope", "min_risk")
    ]
    if panel.series[0]["form"] == "constant":
        x, other = panel.axis("intercept"), "slope"
    else:
        varied, other = "slope", "intercept"
        if len({row["slope"] for row in rows}) <= len(panel.series):
            varied, other = other, varied
        x = number(varied, varied)
    y = number("risk", f"mean {panel.options.loss} loss", zero=True)
    shared = {"x": x, "y": y, "color": panel.colour()}
    channel = "strokeDash" if len({row[other] for row in rows}) > len(panel.series) else "detail"
    curve = {"type": "line", "point": len(rows) <= 30}
    layers = [
        layer(rows, curve, **shared, **{channel: {"field": other, "type": "nominal"}}),
        layer(best, {"type": "point", "size": 120, "fill": PAPER, "opacity": 1}, **shared),
    ]
    return [panel.view(layers, "the ring marks the least risk")]


def correlation(panel: Panel) -> list[View]:
    scale = {"domain": [-1, 1], **DIVERGING, "domainMid": 0}
    colour = {"field": "r", "type": "quantitative", "scale": scale}
    x, y = category("a", None), category("b", None)
    drawn = []
    for group in panel.each_group():
        rows = [
            row | {"a": printable(row["a"]), "b": printable(row["b"]), "text": f"{row['r']:z.2f}"}
            for row in group.points()
        ]
        is_few = len({row["a"] for row in rows}) <= _MOST_NUMBERED_CELLS
        cell = {"type": "rect", "stroke": PAPER, "strokeWidth": int(is_few)}
        layers = [layer(rows, cell, x=x, y=y, color=colour | ({"legend": None} if is_few else {}))]
        if is_few:
            known = [row for row in rows if row["text"] != "nan"]
            text = {"type": "text", "color": "black", "fontSize": 10}
            layers.append(layer(known, text, x=x, y=y, text=end("text")))
        drawn.append(group.view(layers, f"{panel.options.method} correlation", square=True))
    return drawn


def histogram2d(panel: Panel) -> list[View]:
    x = panel.axis("x_left", panel.options.x[0], tight=True)
    y = panel.axis("y_bottom", prefix="y_", tight=True)
    colour = number("count", "count", log=True)
    cells = {"x": x, "x2": end("x_right"), "y": y, "y2": end("y_top"), "color": colour}
    # Cells overlap a little, or antialiasing would leave lines between them.
    mark = {"type": "rect", "x2Offset": 0.5, "y2Offset": -0.5}
    return [group.view([layer(group.points(), mark, **cells)]) for group in panel.each_group()]
