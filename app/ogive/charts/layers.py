"""Layers and their channels, in Vega-Lite's terms.

Field names are always Ogive's own. A caller's names appear only as titles and as data, so that
none can be taken for an expression. A channel may hold hints, such as `log`, from which
`scales.py` makes its scale, axis and legend once all the panels are known.
"""

from math import isfinite
from typing import Any

Spec = dict[str, Any]
Row = dict[str, Any]

# Parameters of the specification, which the theme sets.
INK, MUTED, PAPER, ACCENT = ({"expr": name} for name in ("ink", "muted", "paper", "accent"))

DIAGONAL = {"type": "line", "color": INK, "strokeWidth": 1, "strokeDash": [4, 3]}
"""The mark of a sloping line of reference, such as y = x."""
DIVERGING = {"range": ["#E69F00", "#F7F7F7", "#56B4E9"], "interpolate": "rgb"}
"""A colour scale from orange for negative values to blue for positive ones."""
MOST_BANDS = 4
"""More shaded areas than this would hide one another."""
MOST_NUMBERED_ROWS = 15
"""Up to so many estimates have their value written above them."""


def layer(rows: list[Row], mark: str | Spec, **encoding: Spec) -> Spec:
    """A mark with `clip` is cut off at the axes, and does not stretch them."""
    used = {channel["field"] for channel in encoding.values() if "field" in channel}
    return {
        "data": {"values": [{k: v for k, v in row.items() if k in used} for row in rows]},
        "mark": {"type": mark} if isinstance(mark, str) else dict(mark),
        "encoding": {name: dict(channel) for name, channel in encoding.items() if channel},
    }


def number(field: str, title: str | None, **hints: Any) -> Spec:
    """An axis of numbers, which spans its marks.

    Hints: `domain` fixes its ends, `include` and `zero` stretch it, and `tight` leaves no margin.
    `log`, `percent` and `time` (a `Clock`) choose its scale and labels. `column` names its data.
    """
    return {"field": field, "type": "quantitative", "title": title, "hints": hints}


def category(field: str, title: str | None, labels: list[str] | None = None) -> Spec:
    """An axis of labels, in the order given or else in that of the rows."""
    return {"field": field, "type": "nominal", "title": title, "hints": {"labels": labels or []}}


def end(field: str) -> Spec:
    """The far end of a bar or band."""
    return {"field": field}


def colours(field: str, title: str | None, labels: list[str], ordered: bool = False) -> Spec:
    if labels == [""]:
        return {"value": ACCENT}
    return category(field, title) | {"hints": {"labels": labels, "ordered": ordered}}


def reference_line(**position: float) -> Spec:
    """A dashed line across the panel, as in `reference_line(y=0)`."""
    mark = {"type": "rule", "color": INK, "strokeDash": [4, 3], "opacity": 0.7}
    return layer([{}], mark, **{axis: {"datum": at} for axis, at in position.items()})


def interval_layers(rows: list[Row], axis: Spec, **encoding: Spec) -> list[Spec]:
    """Horizontal intervals from `lower` to `upper`. An open end runs, dashed, to the edge."""
    layers = [layer(rows, rule(2.5), x=axis | {"field": "lower"}, x2=end("upper"), **encoding)]
    for side, other, edge in (("lower", "upper", 0), ("upper", "lower", "width")):
        if unbounded := [row for row in rows if not isfinite(row[side])]:
            starts = [row[other if isfinite(row[other]) else axis["field"]] for row in unbounded]
            ends = [row | {"start": at} for row, at in zip(unbounded, starts, strict=True)]
            dashes, x = rule(2.5, strokeDash=[3, 3]), axis | {"field": "start"}
            layers.append(layer(ends, dashes, x=x, x2={"value": edge}, **encoding))
    return layers


def value_labels(rows: list[Row], **encoding: Spec) -> list[Spec]:
    """Each row's `text` above its position, with an outline that keeps lines from crossing it."""
    text = {"type": "text", "dy": -13, "color": INK}
    outline = text | {"stroke": PAPER, "strokeWidth": 4, "strokeJoin": "round", "aria": False}
    return [layer(rows, mark, text=end("text"), **encoding) for mark in (outline, text)]


def rule(thickness: float, **style: Any) -> Spec:
    return {"type": "rule", "strokeWidth": thickness, **style}


def band(rows: list[Row], y: Spec, lower: str, upper: str, mark: Spec, **encoding: Spec) -> Spec:
    mark = {"type": "area", "opacity": 0.18} | mark
    return layer(rows, mark, y=y | {"field": lower}, y2=end(upper), **encoding)


def dot_layers(rows: list[Row], **encoding: Spec) -> tuple[list[Spec], str]:
    """Observations as dots, and a note that explains any rings among them.

    Thinning keeps the extremes, each of which stands for far fewer rows than the other points do.
    They are drawn as small rings, so that they do not look typical.
    """
    weights = [row["weight"] for row in rows]
    typical = sum(weight * weight for weight in weights) / (sum(weights) or 1)
    common = [row for row, weight in zip(rows, weights, strict=True) if weight >= typical / 3]
    rare = [row for row, weight in zip(rows, weights, strict=True) if weight < typical / 3]
    size, opacity = (36, 0.7) if len(rows) <= 100 else (18, 0.45)
    layers = [layer(common, {"type": "circle", "size": size, "opacity": opacity}, **encoding)]
    if not rare:
        return layers, ""
    ring = {"type": "point", "size": 14, "strokeWidth": 0.8, "opacity": 0.7}
    note = "a ring stands for far fewer rows than a dot"
    return [layer(rare, ring, **encoding), *layers], note


def stacked(rows: list[Row], position: str, size: str) -> list[Row]:
    """Each row with its `bottom` and `top`, above the earlier rows at the same position."""
    tops: dict[object, float] = {}
    piled = []
    for row in rows:
        bottom = tops.get(row[position], 0.0)
        tops[row[position]] = bottom + row[size]
        piled.append(row | {"bottom": bottom, "top": bottom + row[size]})
    return piled
