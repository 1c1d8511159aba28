"""Charts of one variable against others."""

from ogive.charts.panel import INK, WIDTH, Panel, Row, Spec, end, layer, number, printable

_DOTS = {"type": "circle", "size": 16, "opacity": 0.35}


def regression(panel: Panel) -> list[Spec]:
    rows, observations = panel.points(), panel.points("residuals")
    colour, y = panel.colour(), panel.axis("fitted", transform="y_transform")
    observed = y | {"field": "observed"}
    if not rows:  # No one predictor can stand on the horizontal axis.
        x = y | {"title": f"fitted {y['title']}"}
        fitted = [row["fitted"] for row in observations]
        diagonal = [{"fitted": at, "observed": at} for at in (min(fitted), max(fitted))]
        layers = [
            layer(observations, _DOTS, x=x, y=observed, color=colour),
            layer(diagonal, {"type": "line", "color": INK, "strokeWidth": 1}, x=x, y=observed),
        ]
        return [panel.view(layers)]
    if panel.series[0]["factors"]:
        return [_by_level(panel, y)]
    x = panel.axis("x", panel.series[0]["predictors"][0])
    bands = [
        layer(rows, {"type": "area", "opacity": opacity}, x=x, color=colour, **edges)
        for prefix, opacity in (("predict_", 0.08), ("", 0.3))
        for edges in [{"y": y | {"field": f"{prefix}lower"}, "y2": end(f"{prefix}upper")}]
    ]
    layers = [
        *bands,
        layer(observations, _DOTS, x=x, y=observed, color=colour),
        layer(rows, "line", x=x, y=y, color=colour),
    ]
    return [
        panel.view(
            layers,
            f"the fitted line, with {panel.options.level * 100:g}% bands for it and for new rows",
        )
    ]


def _by_level(panel: Panel, y: Spec) -> Spec:
    """With one categorical predictor, `x` is an index into its levels."""

    def labelled(part: str) -> list[Row]:
        rows = panel.points(part, "factors")
        return [row | {"x": printable(row["factors"][0].levels[int(row["x"])])} for row in rows]

    title = printable(panel.series[0]["predictors"][0])
    x = {"field": "x", "type": "nominal", "title": title, "sort": None, "axis": {"labelAngle": -30}}
    shared: dict[str, Spec] = {"x": x, "xOffset": {"field": "group", "sort": None}}
    rows, observations = labelled("points"), labelled("residuals")
    limits = {"type": "rule", "color": INK, "strokeWidth": 3}
    layers = [
        layer(rows, limits, **shared, y=y | {"field": "lower"}, y2=end("upper")),
        layer(observations, _DOTS, **shared, y=y | {"field": "observed"}, color=panel.colour()),
        layer(rows, {"type": "tick", "color": INK, "thickness": 2}, **shared, y=y),
    ]
    note = f"fitted values, with {panel.options.level * 100:g}% confidence intervals"
    return panel.view(layers, note)


def smooth(panel: Panel) -> list[Spec]:
    x, colour = panel.axis("x", panel.options.x[0]), panel.colour()
    y = panel.axis("y", transform="y_transform")
    line = {"type": "line", "strokeWidth": 3} | ({"color": INK} if "value" in colour else {})
    by_group = {} if "value" in colour else {"color": colour}
    layers = [
        layer(panel.points("observations"), _DOTS, x=x, y=y, color=colour),
        layer(panel.points(), line, x=x, y=y | {"field": "fitted"}, **by_group),
    ]
    return [panel.view(layers, f"smoothed by {panel.options.method}")]


def risk(panel: Panel) -> list[Spec]:
    rows = panel.points()
    best = [
        row | {"risk": row["min_risk"]} for row in panel.values("intercept", "slope", "min_risk")
    ]
    if panel.series[0]["form"] == "constant":
        x, other = panel.axis("intercept"), "slope"
    else:
        varied, other = "slope", "intercept"
        if len({row["slope"] for row in rows}) <= len(panel.series):
            varied, other = other, varied
        x = number(varied, varied, zero=False)
    shared = {
        "x": x,
        "y": number("risk", f"mean {panel.options.loss} loss"),
        "color": panel.colour(),
    }
    channel = "strokeDash" if len({row[other] for row in rows}) > len(panel.series) else "detail"
    curve = {"type": "line", "point": len(rows) <= 30}
    layers = [
        layer(rows, curve, **shared, **{channel: {"field": other, "type": "nominal"}}),
        layer(best, {"type": "point", "size": 120, "fill": "white", "opacity": 1}, **shared),
    ]
    return [panel.view(layers, "the ring marks the least risk")]


def correlation(panel: Panel) -> list[Spec]:
    views = []
    for group in panel.each_group():
        rows = [
            row | {"a": printable(row["a"]), "b": printable(row["b"]), "text": f"{row['r']:.2f}"}
            for row in group.points()
        ]
        x, y = ({"field": name, "type": "nominal", "sort": None, "title": None} for name in "ab")
        side = len({row["a"] for row in rows})
        colour = number(
            "r", "r", domain=[-1, 1], range=["#E69F00", "white", "#56B4E9"], interpolate="rgb"
        )
        layers = [layer(rows, "rect", x=x, y=y, color=colour)]
        if side <= 12:
            known = [row for row in rows if row["text"] != "nan"]
            layers.append(layer(known, {"type": "text", "color": INK}, x=x, y=y, text=end("text")))
        size = min(70 * side, WIDTH)
        view = group.view(layers, f"{panel.options.method} correlation")
        views.append(group.named(view | {"width": size, "height": size}))
    return views


def histogram2d(panel: Panel) -> list[Spec]:
    x = panel.axis("x_left", panel.options.x[0])
    y = panel.axis("y_bottom", transform="y_transform")
    colour = number("count", "count", type="log", scheme="viridis")
    cells = {"x": x, "x2": end("x_right"), "y": y, "y2": end("y_top"), "color": colour}
    return [
        group.named(group.view([layer(group.points(), "rect", **cells)]))
        for group in panel.each_group()
    ]
