"""The pictures of a regression: its fit, its coefficients and its residuals."""

from dataclasses import replace

from ogive.charts.labels import printable, rounded
from ogive.charts.layers import (
    INK,
    Row,
    Spec,
    band,
    category,
    end,
    layer,
    limits,
    number,
    observations,
    reference_line,
)
from ogive.charts.panel import Panel, View, group_label, views
from ogive.charts.relations import fitted_line

_DIAGONAL = {"type": "line", "color": INK, "strokeWidth": 1, "strokeDash": [4, 3]}
_MOST_NUMBERED = 15
_ESTIMATE = {"type": "circle", "size": 70, "opacity": 1}


@views("fit", "coefficients", "residuals", "diagnostics")
def regression(panel: Panel) -> list[View]:
    """With several predictors there is no one curve, and the coefficients say most."""
    has_curve = bool(panel.points())
    picture = panel.picture or ("fit" if has_curve else "coefficients")
    if picture == "coefficients":
        return [_coefficients(panel)]
    if picture == "residuals":
        return [_residuals(panel)]
    if picture == "diagnostics":
        return _diagnostics(panel)
    if not has_curve:
        return [_observed_and_fitted(panel)]
    return [_by_level(panel) if panel.series[0]["factors"] else _curve(panel)]


def _curve(panel: Panel) -> View:
    rows, colour = panel.points(), panel.colour()
    x, y = panel.axis("x", panel.series[0]["predictors"][0]), panel.axis("fitted", of="y_")
    dots, thinning = observations(
        panel.points("residuals"), x=x, y=y | {"field": "observed"}, color=colour
    )
    layers = [*dots, band(rows, y, "lower", "upper", {"opacity": 0.3}, x=x, color=colour)]
    note = f"the fit, with its {panel.level} band"
    if len(panel.groups) == 1 and any(row["predict_lower"] < row["predict_upper"] for row in rows):
        wider = band(
            rows, y, "predict_lower", "predict_upper", {"opacity": 0.08}, x=x, color=colour
        )
        layers, note = [wider, *layers], f"{note} and a paler one for new rows"
    return panel.view([*layers, fitted_line(panel, rows, x, y)], note, thinning)


def _by_level(panel: Panel) -> View:
    """The axis spans the intervals: beside the observations they would be too short to see."""
    rows = [
        row | {"level": printable(row["factors"][0].levels[int(row["x"])])}
        for row in panel.points("points", "factors")
    ]
    y = category("level", printable(panel.series[0]["predictors"][0]))
    layers = _intervals(panel, rows, panel.axis("fitted", of="y_"), y)
    note = f"the fitted value of each level, with its {panel.level} confidence interval"
    return _in_rows(panel, layers, note)


def _coefficients(panel: Panel) -> View:
    """The intercept is left out, as its scale is not that of the others."""
    rows = [
        {"group": group_label(series)} | vars(each) | {"term": printable(each.term)}
        for series in panel.series
        for each in series["coefficients"][panel.options.intercept :] or series["coefficients"]
    ]
    x = number("estimate", f"change in {panel.title(transform='y_transform')}")
    layers = [reference_line(x=0), *_intervals(panel, rows, x, category("term", None))]
    return _in_rows(panel, layers, f"coefficients, with {panel.level} confidence intervals")


def _intervals(panel: Panel, rows: list[Row], x: Spec, y: Spec) -> list[Spec]:
    shared = {"y": y, "color": panel.colour()}
    if len(panel.groups) > 1:
        shared["yOffset"] = {"field": "group", "scale": {"domain": panel.groups}}
        shared["y"] = y | {"scale": {"type": "band", "paddingInner": 0.4}}
    layers = [
        *limits(rows, x, **shared),
        layer(rows, _ESTIMATE, x=x, **shared),
    ]
    if len(panel.groups) > 1 or len(rows) > _MOST_NUMBERED or "time" in x["hints"]:
        return layers
    # An estimate that is small beside the others cannot be read from the axis.
    texts = [row | {"text": rounded(row[x["field"]])} for row in rows]
    above = {"type": "text", "dy": -12, "color": INK}
    return [*layers, layer(texts, above, x=x, y=y, text=end("text"))]


def _in_rows(panel: Panel, layers: list[Spec], note: str) -> View:
    view = panel.view(layers, note, row_height=max(44, 18 * len(panel.groups)))
    view.least_row_height = 14 * len(panel.groups)
    return view


def _fitted_axis(panel: Panel) -> Spec:
    axis = panel.axis("fitted", of="y_", column=None)
    return axis | {"title": f"fitted {axis['title']}", "hints": axis["hints"] | {"column": None}}


def _observed_and_fitted(panel: Panel) -> View:
    rows, x, y = panel.points("residuals"), _fitted_axis(panel), panel.axis("observed", of="y_")
    fitted = [row["fitted"] for row in rows]
    diagonal = [{"fitted": at, "observed": at} for at in (min(fitted), max(fitted))]
    dots, thinning = observations(rows, x=x, y=y, color=panel.colour())
    line = layer(diagonal, _DIAGONAL, x=x, y=y)
    return panel.view([*dots, line], "the dashed line is a perfect fit", thinning)


def _residuals(panel: Panel) -> View:
    x, y = _fitted_axis(panel), number("residual", "residual")
    dots, thinning = observations(panel.points("residuals"), x=x, y=y, color=panel.colour())
    return panel.view([*dots, reference_line(y=0)], "a sound model leaves no pattern", thinning)


def _diagnostics(panel: Panel) -> list[View]:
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
            [layer(ends, _DIAGONAL | {"clip": True}, x=normal, y=standardized)],
        ),
        "Equal spread": (_fitted_axis(panel), number("spread", "√|standardized residual|"), []),
        "Influence": (number("leverage", "leverage"), standardized, [reference_line(y=0)]),
    }
    drawn = []
    for name, (x, y, guides) in plots.items():
        dots, thinning = observations(rows, x=x, y=y, color=panel.colour())
        view = panel.view([*dots, *guides], panel.name, "checks of the residuals", thinning)
        drawn.append(replace(view, name=name))
    return drawn
