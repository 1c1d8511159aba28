"""Charts of one variable in which each group has a row of its own."""

import math

from ogive.charts.panel import INK, WIDTH, Panel, Spec, end, group_label, layer, number

_MEDIAN_DOT = {"type": "circle", "size": 50, "fill": "white", "stroke": INK, "opacity": 1}


def describe(panel: Panel) -> list[Spec]:
    marks = panel.values("q1", "median", "q3", "mean")
    low, high = min(panel.options.probs), max(panel.options.probs)
    for row, series in zip(marks, panel.series, strict=True):
        row["low"], row["high"] = series["points"].value.min(), series["points"].value.max()
    y, colour = panel.rows(), panel.colour()
    layers = [
        layer(marks, _rule(2), x=panel.axis("low"), x2=end("high"), y=y, color=colour),
        layer(marks, _rule(8), x=panel.axis("q1"), x2=end("q3"), y=y, color=colour),
        layer(marks, _MEDIAN_DOT, x=panel.axis("median"), y=y),
        layer(marks, {"type": "tick", "color": INK, "size": 18}, x=panel.axis("mean"), y=y),
    ]
    note = f"median (dot), mean (tick), quartiles, and quantiles {low:g} to {high:g}"
    return [panel.view(layers, note, row_height=44)]


def interval(panel: Panel) -> list[Spec]:
    views = []
    for parameter in ("mean", "median"):
        rows = [row for row in panel.points() if row["parameter"] == parameter]
        shared = {"y": panel.rows(), "color": panel.colour()}
        layers = [
            layer(rows, _rule(3), x=panel.axis("lower"), x2=end("upper"), **shared),
            layer(rows, _MEDIAN_DOT, x=panel.axis("estimate"), y=panel.rows()),
        ]
        note = f"{parameter}, with its {panel.options.level * 100:g}% confidence interval"
        views.append(panel.view(layers, note, row_height=44))
    return views


def boxplot(panel: Panel) -> list[Spec]:
    marks = panel.values("lower_whisker", "q1", "median", "q3", "upper_whisker")
    y, colour = panel.rows(), panel.colour()
    box = {"type": "bar", "height": {"band": 0.55}, "opacity": 0.8}
    median = {"type": "tick", "color": INK, "thickness": 2, "height": {"band": 0.55}, "opacity": 1}
    outlier = {"type": "point", "size": 14, "strokeWidth": 1, "opacity": 0.5}
    layers = [
        _whiskers(panel),
        layer(marks, box, x=panel.axis("q1"), x2=end("q3"), y=y, color=colour),
        layer(marks, median, x=panel.axis("median"), y=y),
        layer(panel.points(), outlier, x=panel.axis("value"), y=y, color=colour),
    ]
    return [panel.view(layers, row_height=56)]


def violin(panel: Panel) -> list[Spec]:
    outline = []
    for series in panel.series:
        points, label = series["points"], group_label(series)
        peak = points.density.max() or 1
        side = sorted(zip(points.x.tolist(), (points.density / peak).tolist(), strict=True))
        around = [*side, *((x, -half) for x, half in reversed(side))]
        outline += [
            {"group": label, "x": x, "half": round(half, 4), "turn": turn}
            for turn, (x, half) in enumerate(around)
        ]
    marks, y = panel.values("q1", "median", "q3"), panel.rows()
    legend = (
        {"legend": {"symbolType": "square", "symbolStrokeWidth": 0}} if panel.group_title else {}
    )
    shape = layer(
        outline,
        {"type": "line", "interpolate": "linear-closed", "strokeWidth": 0, "fillOpacity": 0.7},
        x=panel.axis("x"),
        y=y | {"scale": {"type": "band"}},
        yOffset=number("half", None, domain=[-1.1, 1.1]),
        order={"field": "turn", "type": "quantitative"},
        fill=panel.colour() | legend,
    )
    layers = [
        shape,
        _whiskers(panel),
        layer(marks, _rule(6) | {"color": INK}, x=panel.axis("q1"), x2=end("q3"), y=y),
        layer(marks, _MEDIAN_DOT, x=panel.axis("median"), y=y),
    ]
    if panel.options.range:
        factor = panel.axis("x").get("milliseconds", 1)
        for each in layers:
            each["mark"] = each["mark"] | {"clip": True}
            each["encoding"]["x"]["scale"] |= {
                "domain": [at * factor for at in panel.options.range]
            }
    return [panel.view(layers, row_height=90 if len(panel.groups) > 1 else 200)]


def dotplot(panel: Panel) -> list[Spec]:
    """Dots are as wide as the statistic says, so each group's height follows from its stacks."""
    forward, back = (math.log, math.exp) if panel.options.log else (float, float)
    positions = [forward(row["x"]) for row in panel.points()]
    widest = max(series["width"] for series in panel.series)
    reach = forward(1e307)
    low, high = max(min(positions) - widest, -reach), min(max(positions) + widest, reach)
    x = panel.axis("x")
    ends = [back(position) * x.get("milliseconds", 1) for position in (low, high)]
    x["scale"] |= {"domain": ends, "padding": 0}
    views = []
    for group in panel.each_group():
        rows = group.points()
        tallest = max(row["stack"] for row in rows)
        diameter = min(400 / tallest, WIDTH * (group.series[0]["width"] / (high - low or 1)))
        y = number("stack", "dots", domain=[0.5, tallest + 0.5], zero=False, nice=False)
        dot = {"type": "circle", "size": (0.92 * diameter) ** 2, "opacity": 1}
        dots = layer(rows, dot, x=x, y=y | {"axis": {"tickMinStep": 1}}, color=panel.colour())
        view = group.view([dots], f"each dot is 1 in {len(rows)}")
        views.append(group.named(view | {"height": max(diameter * tallest, 30)}))
    return views


def _whiskers(panel: Panel) -> Spec:
    marks, x = panel.values("lower_whisker", "upper_whisker"), panel.axis("lower_whisker")
    return layer(marks, _rule(1.2) | {"color": INK}, x=x, x2=end("upper_whisker"), y=panel.rows())


def _rule(thickness: float) -> Spec:
    return {"type": "rule", "strokeWidth": thickness}
