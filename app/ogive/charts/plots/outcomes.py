"""Charts of outcomes that are labels or events: a table of counts, a ROC curve, survival."""

import math

from ogive.charts.layers import (
    DIAGONAL,
    DIVERGING,
    MOST_BANDS,
    PAPER,
    Row,
    band,
    category,
    end,
    layer,
    number,
    rule,
)
from ogive.charts.panel import Panel, View, views
from ogive.charts.text import printable

_MOST_NUMBERED_ACROSS = 10
_MOST_NUMBERED_DOWN = 20
_MOST_IN_NOTE = 4
_RESIDUALS = {"domain": [-4, 0, 4], **DIVERGING, "clamp": True}


def crosstab(panel: Panel) -> list[View]:
    x = category("y", printable(panel.options.y))
    y = category("x", printable(panel.options.x[0]))
    colour = {"field": "residual", "type": "quantitative", "scale": _RESIDUALS, "legend": None}
    note = (
        "counts, with their share of each row; blue is more than independence would give, "
        "and orange is fewer"
    )
    drawn = []
    for group in panel.each_group():
        rows = list(map(_cell, group.points()))
        across, down = (len({row[name] for row in rows}) for name in "yx")
        is_few = across <= _MOST_NUMBERED_ACROSS and down <= _MOST_NUMBERED_DOWN
        cell = {"type": "rect", "stroke": PAPER, "strokeWidth": 2 if is_few else 0}
        layers = [layer(rows, cell, x=x, y=y, color=colour)]
        if is_few:
            text = {"type": "text", "color": "black", "fontSize": 11}
            layers.append(layer(rows, text, x=x, y=y, text=end("text")))
        drawn.append(group.view(layers, note, row_height=44))
    return drawn


def _cell(row: Row) -> Row:
    text = f"{row['count']:,.0f} ({row['row_share']:.0%})"
    residual = 0 if math.isnan(row["residual"]) else row["residual"]
    return {"x": printable(row["x"]), "y": printable(row["y"]), "residual": residual, "text": text}


@views("roc", "precision")
def roc(panel: Panel) -> list[View]:
    def rate(field: str, title: str) -> Row:
        return number(field, title, percent=True, domain=[0, 1])

    rows, colour = panel.points(), panel.colour()
    subject = f"how well {panel.title()} predicts {printable(panel.options.y)}"
    subject += f" = {printable(panel.series[0]['positive'])}"
    if panel.asked_view == "precision":
        rows = [row for row in rows if row["tpr"] > 0]
        steps = {"type": "line", "order": False, "interpolate": "step-before"}
        x, y = rate("tpr", "recall"), rate("precision", "precision")
        return [panel.view([layer(rows, steps, x=x, y=y, color=colour)], subject, square=True)]
    x, y = rate("fpr", "false positive rate"), rate("tpr", "true positive rate")
    layers = [
        layer([{"fpr": at, "tpr": at} for at in (0, 1)], DIAGONAL, x=x, y=y),
        layer(rows, {"type": "line", "order": False}, x=x, y=y, color=colour),
    ]
    if len(panel.series) <= _MOST_IN_NOTE:
        areas = [
            row | {"fpr": 0.97, "tpr": 0.06 * (len(panel.series) - i), "text": _area(row)}
            for i, row in enumerate(panel.series_rows("auc"))
        ]
        mark = {"type": "text", "align": "right", "fontSize": 12}
        layers.append(layer(areas, mark, x=x, y=y, text=end("text"), color=colour))
    return [panel.view(layers, subject, square=True)]


def _area(row: Row) -> str:
    return "AUC {estimate:.3f} ({lower:.3f} to {upper:.3f})".format_map(vars(row["auc"]))


def survival(panel: Panel) -> list[View]:
    rows, shared = panel.points(), {"x": panel.axis("x", zero=True), "color": panel.colour()}
    title = f"share without {printable(panel.options.event)}"
    if (positive := panel.series[0]["positive"]) != "1":
        title += f" = {printable(positive)}"
    y = number("survival", title, percent=True, domain=[0, 1])
    if panel.options.at:  # What lies between the times is not in the answer.
        y = number("survival", title, percent=True)
        limits = layer(rows, rule(2), y=y | {"field": "lower"}, y2=end("upper"), **shared)
        dots = layer(rows, {"type": "circle", "size": 60, "opacity": 1}, y=y, **shared)
        return [panel.view([limits, dots], f"with {panel.level} confidence intervals")]
    steps = {"interpolate": "step-after"}
    line = layer(rows, {"type": "line", "order": False} | steps, y=y, **shared)
    if len(panel.groups) > MOST_BANDS:
        return [panel.view([line], "Kaplan–Meier curves")]
    limits = band(rows, y, "lower", "upper", steps, **shared)
    return [panel.view([limits, line], f"Kaplan–Meier, with pointwise {panel.level} bands")]
