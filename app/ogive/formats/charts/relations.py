"""Charts of one variable against others."""

from ogive.formats.charts.panel import INK, Panel, Spec, end, layer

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
            layers, f"with {panel.options.level * 100:g}% bands for the line and for new rows"
        )
    ]
