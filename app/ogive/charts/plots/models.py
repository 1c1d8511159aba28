"""The charts of a regression: its fit, its coefficients and its groups' effects."""

from dataclasses import replace
from math import nan

from ogive.charts.layers import (
    MOST_NUMBERED_ROWS,
    PAPER,
    Row,
    Spec,
    band,
    category,
    dot_layers,
    end,
    interval_layers,
    layer,
    number,
    reference_line,
    rule,
    value_labels,
)
from ogive.charts.panel import Panel, View, group_label, views
from ogive.charts.plots import residuals
from ogive.charts.plots.relations import fitted_line
from ogive.charts.text import number_text, printable
from ogive.core.uncertainty.critical import z_critical
from ogive.problems import RequestError

_MOST_NAMED = 40
_ESTIMATE = {"type": "circle", "size": 70, "opacity": 1}
_HOLLOW = _ESTIMATE | {"type": "point", "fill": PAPER}


@views("fit", "coefficients", "residuals", "diagnostics", "effects")
def regression(panel: Panel) -> list[View]:
    """With several predictors there is no single curve, so the default is the coefficients."""
    has_curve = bool(panel.points())
    match panel.asked_view or ("fit" if has_curve else "coefficients"):
        case "coefficients":
            return [_coefficients(panel)]
        case "residuals":
            return [residuals.residuals(panel)]
        case "diagnostics":
            return residuals.diagnostics(panel)
        case "effects":
            return [view for group in panel.each_group() for view in _effects(group)]
    if not has_curve:
        return [residuals.observed_and_fitted(panel)]
    return [_by_level(panel) if panel.series[0]["factors"] else _curve(panel)]


def _response(panel: Panel) -> Spec:
    """The axis of fitted values."""
    first = panel.series[0]
    if first["family"] == "binomial":
        value = "" if first["positive"] == "1" else f" = {printable(first['positive'])}"
        return number("fitted", f"probability of {panel.title()}{value}", percent=True)
    if panel.options.exposure:
        return number("fitted", f"{panel.title()} per {printable(panel.options.exposure)}")
    return panel.axis("fitted", prefix="y_")


def _curve(panel: Panel) -> View:
    rows, y = panel.points(), _response(panel)
    shared = {"x": panel.axis("x", panel.series[0]["predictors"][0]), "color": panel.colour()}
    # The curve of a rate is not in the units of the observed counts.
    seen = [] if panel.options.exposure else panel.points("residuals")
    dots, thinning = dot_layers(seen, y=y | {"field": "observed"}, **shared)
    layers = [*dots, band(rows, y, "lower", "upper", {"opacity": 0.3}, **shared)]
    note = f"the fit, with its {panel.level} band"
    is_known = any(row["predict_lower"] < row["predict_upper"] for row in rows)
    if len(panel.groups) == 1 and panel.series[0]["family"] == "gaussian" and is_known:
        layers.insert(
            0, band(rows, y, "predict_lower", "predict_upper", {"opacity": 0.08}, **shared)
        )
        note += " and a paler one for new rows"
    line = fitted_line(panel, rows, shared["x"], y)
    return panel.view([*layers, line], note, _auc_note(panel), thinning)


def _auc_note(panel: Panel) -> str:
    auc = panel.series[0]["auc"]
    return f"AUC {auc.estimate:.2f}" if auc and len(panel.groups) == 1 and not panel.name else ""


def _by_level(panel: Panel) -> View:
    """The axis spans the intervals: beside the observations they would be too short to see."""
    rows = [
        row | {"level": printable(row["factors"][0].levels[int(row["x"])])}
        for row in panel.points("points", "factors")
    ]
    y = category("level", printable(panel.series[0]["predictors"][0]))
    layers = _intervals(panel, rows, _response(panel), y)
    note = f"the fitted value of each level, with its {panel.level} confidence interval"
    return _in_rows(panel, layers, note)


def _coefficients(panel: Panel) -> View:
    """The intercept is left out, as its scale is not that of the others."""
    rows = [
        vars(each.ratio or each) | {"group": group_label(series), "term": printable(each.term)}
        for series in panel.series
        for each in series["coefficients"][panel.options.intercept :] or series["coefficients"]
    ]
    response = panel.title(transform="y_transform")
    if ratio := {"binomial": "odds", "poisson": "rate"}.get(panel.series[0]["family"]):
        response = _response(panel)["title"].removeprefix("probability of ")
        x = number("estimate", f"{ratio} ratio of {response}", log=True)
    else:
        x = number("estimate", f"change in {response}")
    neutral = 1 if ratio else 0
    layers = [
        reference_line(x=neutral),
        *_intervals(panel, rows, x, category("term", None), neutral),
    ]
    note = (
        f"coefficients, with {panel.level} confidence intervals, hollow where those hold {neutral}"
    )
    return _in_rows(panel, layers, note, _references_note(panel), _auc_note(panel))


def _references_note(panel: Panel) -> str:
    pairs = (
        printable(f"{factor.column} against {factor.reference}")
        for series in panel.series
        for factor in series["factors"]
        if factor.reference is not None
    )
    return ", ".join(dict.fromkeys(pairs))


def _effects(panel: Panel) -> list[View]:
    """Each group's departure from the common fit, in order, and a view for each term."""
    if not panel.options.random:
        raise RequestError("invalid-option", "Option 'chart': the view 'effects' needs random.")
    z, rows = z_critical(panel.options.level), panel.points("group_effects")
    column, drawn = printable(panel.options.random), []
    for term in dict.fromkeys(row["term"] for row in rows):
        own = sorted((row for row in rows if row["term"] == term), key=lambda row: -row["effect"])
        for i, row in enumerate(own):
            margin = z * row["std_error"]
            row |= {"lower": row["effect"] - margin, "upper": row["effect"] + margin}
            row |= {"level": printable(row["level"]), "rank": len(own) - i}
        is_few = len(own) <= _MOST_NAMED
        x = number("effect", f"effect on {printable(term)}")
        y = category("level", column) if is_few else number("rank", f"{column}, by rank")
        bar, dot = (
            rule(2 if is_few else 0.5, opacity=0.5),
            _ESTIMATE | {"size": 40 if is_few else 6},
        )
        layers = [
            reference_line(x=0),
            layer(own, bar, x=x | {"field": "lower"}, x2=end("upper"), y=y),
            layer(own, dot, x=x, y=y),
        ]
        note = f"each {column}'s effect, with its {panel.level} interval"
        view = panel.view(layers, f"{panel.name} {note}".strip(), row_height=20 if is_few else 0)
        drawn.append(replace(view, name=printable(term)))
    return drawn


def _intervals(panel: Panel, rows: list[Row], x: Spec, y: Spec, neutral: float = nan) -> list[Spec]:
    """A dot is hollow if its interval holds `neutral`, which a short one is too small to show."""
    shared = {"y": y, "color": panel.colour()}
    if len(panel.groups) > 1:
        shared["yOffset"] = {"field": "group", "scale": {"domain": panel.groups}}
        shared["y"] = y | {"scale": {"type": "band", "paddingInner": 0.4}}
    layers = [
        *interval_layers(rows, x, **shared),
        layer(rows, _ESTIMATE, x=x, **shared),
    ]
    if unsure := [row for row in rows if row["lower"] <= neutral <= row["upper"]]:
        layers.append(layer(unsure, _HOLLOW, x=x, **shared))
    if len(panel.groups) > 1 or len(rows) > MOST_NUMBERED_ROWS or "time" in x["hints"]:
        return layers
    # An estimate that is small beside the others cannot be read from the axis.
    factor, sign = (100, "%") if x["hints"].get("percent") else (1, "")
    texts = [row | {"text": number_text(factor * row[x["field"]]) + sign} for row in rows]
    return [*layers, *value_labels(texts, x=x, y=y)]


def _in_rows(panel: Panel, layers: list[Spec], *notes: str) -> View:
    view = panel.view(layers, *notes, row_height=max(44, 18 * len(panel.groups)))
    view.least_row_height = 14 * len(panel.groups)
    return view
