"""The charts of a regression's residuals."""

from dataclasses import replace
from math import isfinite

from ogive.charts.layers import DIAGONAL, Spec, dot_layers, layer, number, reference_line
from ogive.charts.panel import Panel, View


def _fitted_axis(panel: Panel) -> Spec:
    axis = panel.axis("fitted", prefix="y_")
    return axis | {"title": f"fitted {axis['title']}", "hints": axis["hints"] | {"column": None}}


def observed_and_fitted(panel: Panel) -> View:
    rows, x, y = panel.points("residuals"), _fitted_axis(panel), panel.axis("observed", prefix="y_")
    fitted = [row["fitted"] for row in rows]
    diagonal = [{"fitted": at, "observed": at} for at in (min(fitted), max(fitted))]
    dots, thinning = dot_layers(rows, x=x, y=y, color=panel.colour())
    line = layer(diagonal, DIAGONAL, x=x, y=y)
    return panel.view([*dots, line], "the dashed line is a perfect fit", thinning)


def residuals(panel: Panel) -> View:
    x, y = _fitted_axis(panel), number("residual", "residual")
    dots, thinning = dot_layers(panel.points("residuals"), x=x, y=y, color=panel.colour())
    return panel.view([*dots, reference_line(y=0)], "a sound model leaves no pattern", thinning)


def diagnostics(panel: Panel) -> list[View]:
    """The four plots of R's `plot.lm`."""
    rows = [r | {"spread": abs(r["standardized"]) ** 0.5} for r in panel.points("residuals")]
    standardized = number("standardized", "standardized residual")
    normal = number("theoretical", "normal quantile")
    ends = [{"theoretical": at, "standardized": at} for at in (-3, 3)]
    plots = {
        "Linearity": (_fitted_axis(panel), number("residual", "residual"), [reference_line(y=0)]),
        "Normality": (
            normal,
            standardized,
            [layer(ends, DIAGONAL | {"clip": True}, x=normal, y=standardized)],
        ),
        "Equal spread": (_fitted_axis(panel), number("spread", "√|standardized residual|"), []),
        "Influence": (number("leverage", "leverage"), standardized, [reference_line(y=0)]),
    }
    drawn = []
    for name, (x, y, guides) in plots.items():
        if not any(isfinite(row[x["field"]] + row[y["field"]]) for row in rows):
            continue  # A mixed model has no leverage.
        dots, thinning = dot_layers(rows, x=x, y=y, color=panel.colour())
        view = panel.view(
            [*dots, *guides], f"checks of the residuals {panel.name}".strip(), thinning
        )
        drawn.append(replace(view, name=name))
    return drawn
