"""Views arranged in a grid that fits a width, with their scales, axes and legend."""

import math

from ogive.charts.layers import Spec
from ogive.charts.number_axes import set_number_axis
from ogive.charts.options import ChartOptions
from ogive.charts.panel import View
from ogive.charts.scales import Scale, set_label_axis, set_legend, set_log_colours
from ogive.charts.text import shortened_labels, text_width, wrapped_lines
from ogive.core.deadline import check_deadline

GAP = 18
LINE_HEIGHT = 15
_NARROWEST = 270
_TALLEST = 4000
_AXIS_TITLE = 22
_OVERHANG = 14
"""How far the last label reaches beyond the end of the horizontal axis."""
_NOTE = {"style": "note", "fontSize": 12, "fontWeight": "normal"}


def grid(views: list[View], width: float, height: float | None, options: ChartOptions) -> Spec:
    """The views as facets, under their notes. Axes with the same title share a scale."""
    square = 3 if len(views) == 3 else math.ceil(math.sqrt(len(views)))
    columns = max(min(square, int(width // _NARROWEST)), 1)
    rows = math.ceil(len(views) / columns)
    notes = "; ".join(dict.fromkeys(note for view in views for note in view.notes if note))
    note = wrapped_lines(notes[:1].upper() + notes[1:], width - 10, 5)
    xs, ys = _scales(views, "x"), _scales(views, "y")
    has_one_x, has_one_y = len(set(xs)) == 1, len(set(ys)) == 1
    above = LINE_HEIGHT * len(note) + _set_colours(views, width, [*xs, *ys])

    # A cell holds a panel, its axes and its name. The vertical axes decide what width is left.
    cell = (width - GAP * (columns - 1)) / columns
    tall = min(max(0.56 * cell, 190 if rows == 1 else 150), 420)
    if height:
        around = GAP * (rows > 1) + 2 * _AXIS_TITLE + 2 * LINE_HEIGHT * bool(views[0].name)
        tall = max((height - above) / rows - around, 40)
    heights = {
        y: _set_vertical(y, view, tall, cell, options, is_fixed=bool(height))
        for y, view in dict(zip(ys, views, strict=True)).items()
    }
    left = max(y.label_width + 10 + _AXIS_TITLE * bool(y.title) for y in ys)
    wide = max(cell - (left + _OVERHANG) / (columns if has_one_y else 1), 60)
    if views[0].aspect == 1:
        wide = min(wide, tall if height else 440, 70 * len(ys[0].labels))
    for x in dict.fromkeys(xs):
        if x.is_nominal:
            set_label_axis(x, wide, 120)
        else:
            set_number_axis(x, wide, options.x_scale)

    names = shortened_labels((view.name for view in views), (cell - left) / 1.1, 2)
    panels = []
    for i, (view, x, y) in enumerate(zip(views, xs, ys, strict=True)):
        check_deadline()
        _apply_scale(view, x, wide, hide_title=has_one_x and i + columns < len(views))
        _apply_scale(view, y, heights[y], hide_title=has_one_y and i % columns > 0)
        panels.append(_panel(view, names[view.name], wide, heights[y]))
    whole = panels[0]
    if len(panels) > 1 or views[0].name:
        whole = {"concat": panels, "columns": columns, "spacing": GAP, "align": "each"}
    return whole | ({"title": {"text": note, **_NOTE}} if note else {})


def _panel(view: View, name: str, width: float, height: float) -> Spec:
    for mark in (each["mark"] for each in view.layers if "diameter" in each["mark"]):
        mark["size"] = (mark.pop("diameter") * width) ** 2
    height = max(view.aspect * width, 24) if view.aspect else height
    panel: Spec = {"width": round(width), "height": round(height), "layer": view.layers}
    title = {"text": name.split("\n"), "fontSize": 12, "frame": "group"}
    return panel | ({"title": title} if name else {})


def _scales(views: list[View], channel: str) -> list[Scale]:
    """Each view's scale for a channel."""
    keys, layers = [], dict[object, list[Spec]]()
    for view in views:
        own = [each for each in view.layers if channel in each["encoding"]]
        uses = [each["encoding"][channel] for each in own]
        keys.append(next(((use["title"], use["type"]) for use in uses if "type" in use), None))
        layers.setdefault(keys[-1], []).extend(own)
    scales = {key: Scale(channel, each) for key, each in layers.items()}
    return [scales[key] for key in keys]


def _set_vertical(
    y: Scale, view: View, tall: float, cell: float, options: ChartOptions, is_fixed: bool
) -> float:
    """Sets the vertical axis, and returns the height of the panel."""
    if not y.is_nominal:
        set_number_axis(y, view.aspect * cell or tall, options.y_scale)
        return tall
    labels, across = y.all_labels(), min(0.38 * cell, 220)
    if view.row_height and not is_fixed:
        lines = min(math.ceil(max(text_width(label[:200]) for label in labels) / across), 3)
        each = max(min(view.row_height, 480 / len(labels)), 13 * lines + 4, view.least_row_height)
        tall = min(each * len(labels), _TALLEST)
    set_label_axis(y, tall, across)
    return tall


def _set_colours(views: list[View], width: float, axes: list[Scale]) -> float:
    """Sets the colours, and returns the legends' height. Labels on an axis need no legend."""
    on_axes = {use.get("field") for axis in axes for use in axis.uses}
    height = 0.0
    for channel in ("color", "fill"):
        encodings = ((each, each["encoding"]) for view in views for each in view.layers)
        colour = Scale(channel, [each for each, e in encodings if "field" in e.get(channel, ())])
        if colour.is_nominal:
            for each in colour.layers:  # The axis shortens its labels in its own way.
                field = each["encoding"][channel]["field"]
                for row in each["data"]["values"]:
                    row[channel] = row[field]
            has_legend = colour.uses[0]["field"] not in on_axes
            for use in colour.uses:
                use["field"] = channel
            height += set_legend(colour, width, has_legend)
            for use in colour.uses:
                use |= {"scale": colour.scale, "legend": colour.guide or None}
                use["title"] = wrapped_lines(colour.title or "", width / 1.2, 1) or None
        elif colour.uses:
            height += 40
            if colour.hints["log"]:
                set_log_colours(colour)
    return height


def _apply_scale(view: View, axis: Scale, length: float, hide_title: bool) -> None:
    """Puts a scale and its axis into a view's layers."""
    title = (
        None if hide_title else wrapped_lines(axis.title or "", max(length, 200) / 1.15, 2) or None
    )
    guide = axis.guide | {"title": title}
    if hide_title and axis.channel == "y":
        guide |= {"labels": False, "ticks": False}
    uses = [each for each in view.layers if axis.channel in each["encoding"]]
    for each in uses:
        use = each["encoding"][axis.channel]
        if "field" in use:
            use.pop("title", None)
            use |= {"scale": axis.scale | use.get("scale", {}), "axis": guide}
            if use["type"] == "quantitative":
                use["stack"] = None
        if axis.hints.get("domain") and each["mark"]["type"] != "circle":
            each["mark"]["clip"] = True
