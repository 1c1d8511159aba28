"""Charts of one variable in which the groups share the axes."""

from dataclasses import fields

from ogive.charts.panel import Panel, Spec, end, layer, number, printable

_MOST_BARS = 40


def plain(panel: Panel) -> list[Spec]:
    """For a statistic with no chart of its own: its second point field against its first."""
    x, y = (field.name for field in fields(panel.series[0]["points"])[:2])
    line = layer(panel.points(), "line", x=number(x, x), y=number(y, y), color=panel.colour())
    return [panel.view([line])]


def histogram(panel: Panel) -> list[Spec]:
    rows, is_grouped = panel.points(), len(panel.groups) > 1
    # Counts mislead where groups differ in size or bins in width.
    as_density = is_grouped or panel.series[0]["width"] is None
    y = number("density", _density_title(panel)) if as_density else number("count", "count")
    across = {"x": panel.axis("left"), "y": y, "color": panel.colour()}
    bars = {"type": "rect", "opacity": 0.25 if is_grouped else 1}
    if not is_grouped and len(rows) <= 100:
        bars |= {"stroke": "white", "strokeWidth": 0.5}
    layers = [layer(rows, bars, **across, x2=end("right"), y2={"datum": 0})]
    if is_grouped:
        last = {row["group"]: row | {"left": row["right"]} for row in rows}
        outline = {"type": "line", "interpolate": "step-after", "strokeWidth": 1.5}
        layers.append(layer([*rows, *last.values()], outline, **across))
    return [panel.view(layers)]


def kde(panel: Panel) -> list[Spec]:
    y = number("density", _density_title(panel)) | {"stack": None}
    rows, shared = panel.points(), {"x": panel.axis("x"), "y": y, "color": panel.colour()}
    fill = [layer(rows, {"type": "area", "opacity": 0.15}, **shared)] * (len(panel.groups) == 1)
    return [panel.view([*fill, layer(rows, "line", **shared)])]


def ecdf(panel: Panel) -> list[Spec]:
    rows, title = panel.points(), "share at or below"
    shared = {"x": panel.axis("x"), "color": panel.colour()}
    steps = {"interpolate": "step-after"}
    band = {"type": "area", "opacity": 0.15} | steps
    if not (panel.options.at or panel.options.range):
        firsts = {row["group"]: row | {"p": 0} for row in reversed(rows)}
        rows = [*firsts.values(), *rows]
    layers = [
        layer(rows, band, **shared, y=number("lower", title), y2=end("upper")),
        layer(rows, {"type": "line"} | steps, **shared, y=number("p", title, domain=[0, 1])),
    ]
    return [
        panel.view(layers, f"the ECDF, with a simultaneous {panel.options.level * 100:g}% band")
    ]


def pmf(panel: Panel) -> list[Spec]:
    rows, y = panel.points(), number("probability", "probability")
    values = list(dict.fromkeys(row["value"] for row in rows))
    if all(isinstance(value, float) for value in values):
        values.sort()
        gaps = len(values) > 1 and (values[-1] - values[0]) > 2 * len(values)
        if len(values) > _MOST_BARS or gaps:  # Evenly spaced bars would hide the distances.
            shared = {"x": panel.axis("value"), "y": y, "color": panel.colour()}
            stems = layer(rows, "rule", **shared, y2={"datum": 0})
            return [panel.view([stems, layer(rows, {"type": "circle", "opacity": 1}, **shared)])]
    names = {v: printable(v) if isinstance(v, str) else f"{v:.15g}" for v in values}
    rows = [row | {"value": names[row["value"]]} for row in rows]
    x: Spec = {"field": "value", "type": "nominal", "title": panel.title()}
    axis = {"labelAngle": 0 if sum(map(len, names.values())) < 70 else -45, "labelOverlap": True}
    x |= {"scale": {"domain": list(names.values())}, "axis": axis}
    beside = {"field": "group", "sort": None}
    return [panel.view([layer(rows, "bar", x=x, y=y, xOffset=beside, color=panel.colour())])]


def _density_title(panel: Panel) -> str:
    return "density per unit of ln x" if panel.options.log else "density"
