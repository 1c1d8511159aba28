"""A complete Vega-Lite specification, with the points inline."""

import math

import numpy as np

from ogive.charts.layers import INK, Spec
from ogive.charts.layout import GAP, LINE_HEIGHT, grid
from ogive.charts.options import ChartOptions
from ogive.charts.panel import Chart, Panel, View, group_label
from ogive.charts.tails import REFRAMED
from ogive.charts.text import printable, wrapped_lines
from ogive.charts.theme import MOST_COLOURS, PADDING, theme_properties
from ogive.formats.json_text import to_json
from ogive.problems import RequestError, quoted, suggestion
from ogive.report import Section, Series
from ogive.settings import enforce

_SCHEMA = "https://vega.github.io/schema/vega-lite/v6.json"
_MOST_REASONS = 5
_FOOTNOTED = REFRAMED, "no_family_fits", "absent_value", "start_of_period"
"""The warnings without which a picture would mislead."""
_WIDTH, _WIDTH_OF_GRID = 680, 960
_OWN_SCALES = dict.fromkeys(("color", "fill", "stroke", "xOffset", "yOffset"), "independent")
_SEPARATE: Spec = {"spacing": GAP, "resolve": {"scale": _OWN_SCALES}}


def to_vega_lite(sections: list[Section], options: ChartOptions) -> bytes:
    points = sum(section.report.point_count for section in sections)
    enforce("max_chart_points", points, "points in a chart")
    _check_choices(sections, options)
    columns = [(_chart(s), panel) for s in sections for panel in _panels(s, options)]
    # A line over time counts as one series.
    drawn = sum(len(panel.groups if panel.time else panel.series) for _, panel in columns)
    enforce("max_chart_series", drawn, "series in a chart")
    with np.errstate(all="ignore"):  # What overflows becomes null, and is not drawn.
        blocks = [block for chart, panel in columns for block in _blocks(chart, panel, options)]
    enforce("max_chart_series", len(blocks), "pictures in a chart")
    names = ", ".join(dict.fromkeys(section.report.statistic for section in sections))
    footnotes = _footnotes(sections)
    if undated := sum(panel.undated for _, panel in columns):
        footnotes.append(f"{undated:,} values with no date are not drawn.")
    whole = _arranged(blocks, footnotes, options)
    head = {"$schema": _SCHEMA, "description": f"Ogive: {names}"}
    return to_json(head | whole | theme_properties(options.theme))


def _chart(section: Section) -> Chart:
    return section.chart if isinstance(section.chart, Chart) else Chart(section.chart)


def _check_choices(sections: list[Section], options: ChartOptions) -> None:
    known = [name for section in sections for name in _chart(section).views]
    if options.view is not None and options.view not in known:
        choices = f"Choose from {', '.join(known)}." if known else "It has only one picture."
        detail = f"Option 'chart': this statistic has no view {quoted(options.view)}. {choices}"
        raise RequestError("invalid-option", detail)
    keys = {key: key for s in sections for each in s.report.series[:1] for key in each["group"]}
    for name in _facet_names(options):
        if not any(_is_named(key, name) for key in keys) and sections[0].report.series:
            hint = suggestion(name, keys) if keys else "Name it in by as well."
            detail = f"Option 'chart': facet {quoted(name)} is not a column of by. {hint}"
            raise RequestError("invalid-option", detail)


def _facet_names(options: ChartOptions) -> list[str]:
    facet = options.facet
    return [facet] if isinstance(facet, str) else facet if isinstance(facet, list) else []


def _is_named(key: str, name: str) -> bool:
    """A facet may be written as in `by`: in any case, and with its buckets."""
    key, name = key.casefold(), name.strip().casefold()
    return name == key or name.startswith((f"{key}:", f"{key}@"))


def _panels(section: Section, options: ChartOptions) -> list[Panel]:
    """One for each column."""
    report, chart = section.report, _chart(section)
    by_column: dict[str | None, list[Series]] = {}
    for series in report.series:
        if series["reason"] is None:
            by_column.setdefault(series["column"], []).append(series)
    units = report.source.units if report.source else {}
    asked_view = options.view if options.view in chart.views else None
    shared = section.options, units, report.types, asked_view
    is_faceted = options.facet is not None
    panels = [Panel(each, *shared, is_faceted=is_faceted) for each in by_column.values()]
    return [panel.over_time() for panel in panels] if chart.over_time(section.options) else panels


def _blocks(chart: Chart, panel: Panel, options: ChartOptions) -> list[list[View]]:
    """The views of one column, in sets of facets."""
    if options.facet is None:
        keys = panel.keys[1:]
    else:
        names = _facet_names(options)
        keys = [
            k for k in panel.keys if options.facet is True or any(_is_named(k, n) for n in names)
        ]
    blocks: dict[str, list[View]] = {}
    for facet in panel.split(keys):
        drawn = chart(facet)
        if _has_too_many_colours(facet, drawn):
            drawn = [view for group in facet.each_group() for view in chart(group)]
        for view in drawn:
            blocks.setdefault(view.notes[0], []).append(view)
    return list(blocks.values())


def _has_too_many_colours(panel: Panel, views: list[View]) -> bool:
    if len(panel.groups) <= MOST_COLOURS or panel.colour()["hints"]["ordered"]:
        return False
    colours = (each["encoding"].get("color", {}) for view in views for each in view.layers)
    return any(colour.get("field") == "group" for colour in colours)


def _footnotes(sections: list[Section]) -> list[str]:
    """What could not be drawn, or not in the default view, and why."""
    reasons = []
    for section in sections:
        if "all" in (getattr(section.options, "family", None) or ()) and section.report.point_count:
            continue  # Nobody expects every family to suit the data.
        for series in section.report.series:
            if series["reason"]:
                names = filter(None, (series["column"], group_label(series), series.get("family")))
                name = printable(", ".join(names))[:120]
                reasons.append(f"{name} is not drawn. {series['reason'].message}")
    if len(reasons) > _MOST_REASONS + 1:
        reasons[_MOST_REASONS:] = [f"Nor are {len(reasons) - _MOST_REASONS} more."]
    warnings = (warning for section in sections for warning in section.report.warnings)
    shown = [
        printable(warning.message.replace("`", ""))
        for warning in warnings
        if warning.code in _FOOTNOTED
    ]
    return [*dict.fromkeys(shown), *reasons]


def _arranged(blocks: list[list[View]], footnotes: list[str], options: ChartOptions) -> Spec:
    """The sets of facets under the title, and the footnotes below them."""
    count = sum(map(len, blocks))
    outer = options.width or (_WIDTH_OF_GRID if count > 3 or count > len(blocks) else _WIDTH)
    width = outer - 2 * PADDING
    title = wrapped_lines(printable(options.title or ""), width / 1.4)
    if not blocks and not footnotes:
        footnotes = ["There is nothing to draw."]
    lines = [line for note in footnotes for line in wrapped_lines(note, width, 6)]
    columns = 2 if count == len(blocks) > 3 and width > 700 else 1
    rows, height = math.ceil(len(blocks) / columns), None
    if options.height and rows:
        text = 24 * len(title) + LINE_HEIGHT * len(lines)
        height = (options.height - 2 * PADDING - text - GAP * (rows - 1 + bool(lines))) / rows
    each = (width - GAP * (columns - 1)) / columns
    parts = [grid(views, each, height, options) for views in blocks]
    if len(parts) > 1:
        parts = [{"concat": parts, "columns": columns, "align": "each"} | _SEPARATE]
    if lines:
        parts.append(_text(lines))
    whole: Spec = parts[0] if len(parts) == 1 else {"vconcat": parts} | _SEPARATE
    if "layer" in whole and not blocks[0][0].aspect:  # Vega can fit a single view exactly.
        fit = {"type": "fit" if options.height else "fit-x", "contains": "padding"}
        whole |= {"width": outer, "height": options.height or whole["height"], "autosize": fit}
    if title:
        note = whole.get("title", {}).get("text")
        whole["title"] = {"text": title} | ({"subtitle": note} if note else {})
    return whole


def _text(lines: list[str]) -> Spec:
    mark = {"type": "text", "align": "left", "baseline": "top", "x": 0, "y": 0, "color": INK}
    return {
        "width": 1,
        "height": LINE_HEIGHT * len(lines),
        "data": {"values": [{"lines": lines}]},
        "mark": mark | {"lineHeight": LINE_HEIGHT, "opacity": 0.8},
        "encoding": {"text": {"field": "lines"}},
    }
