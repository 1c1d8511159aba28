"""An answer as one HTML page that runs no script and fetches nothing: a card for each series."""

import math
from base64 import b64encode
from dataclasses import is_dataclass
from html import escape
from importlib.resources import files
from typing import Any

import numpy as np

from ogive.charts.images import to_image
from ogive.charts.options import ChartOptions
from ogive.charts.panel import group_label
from ogive.charts.text import printable
from ogive.core.deadline import check_deadline
from ogive.core.results import Points
from ogive.formats.csv_text import flat_fields, is_position
from ogive.formats.records import records
from ogive.report import Section, Series

_STYLE = files("ogive.charts").joinpath("page.css").read_text(encoding="utf-8")
_POLICY = "default-src 'none'; style-src 'unsafe-inline'; img-src data:"
_NOT_LISTED = {"column", "group", "reason", "flags"}


def to_html(sections: list[Section], options: ChartOptions) -> bytes:
    title = escape(options.title or ", ".join(each.report.statistic for each in sections))
    body = "".join(_section(each, options) for each in sections)
    return (
        f'<!doctype html><html lang="en"><meta charset="utf-8"><title>{title}</title>'
        f'<meta http-equiv="Content-Security-Policy" content="{_POLICY}">'
        '<meta name="viewport" content="width=device-width, initial-scale=1">'
        f"<style>{_STYLE}</style><h1>{title}</h1>{body}</html>"
    ).encode(errors="replace")


def _section(section: Section, options: ChartOptions) -> str:
    report, warnings = section.report, dict[int | None, str]()
    for each in report.warnings:
        warnings[each.series] = warnings.get(each.series, "") + _warning(each.message)
    parts = [f"<h2>{escape(section.name)}</h2>"] if section.name else []
    if report.source:
        parts.append(f"<p>{report.source.rows:,} rows of {escape(report.source.format)}</p>")
    parts.append(warnings.get(None, ""))
    if not section.layout.has_small_bars:
        picture = b64encode(to_image("svg", [section], options)).decode()
        parts.append(f'<img alt="Chart" src="data:image/svg+xml;base64,{picture}">')
    cards = (_card(section, each, warnings.get(i, "")) for i, each in enumerate(report.series))
    return f"{''.join(parts)}<main>{''.join(cards)}</main>"


def _warning(message: str) -> str:
    return f'<p class="warning">{escape(message)}</p>'


def _card(section: Section, series: Series, warnings: str) -> str:
    check_deadline()
    calendar = section.report.calendar(series["column"], "x")

    def text(name: str, value: Any) -> str:
        if (
            calendar
            and isinstance(value, float)
            and is_position(name, "series", section.layout.on_x)
        ):
            whole = np.floor([value])  # To the day or the second.
            return str(calendar.iso(whole)[0]).replace("T", " ")
        return _text(value)

    tables = {
        name: v for name, v in series.items() if isinstance(v, list) and v and is_dataclass(v[0])
    }
    scalars = {
        name: value
        for name, value in series.items()
        if name not in tables and not isinstance(value, Points | np.ndarray)
    }
    figures = "".join(
        f"<div><dt>{escape(name)}</dt><dd>{text(name, value)}</dd></div>"
        for name, value in flat_fields(scalars, _NOT_LISTED).items()
        if value is not None
    )
    bars = ""
    if section.layout.has_small_bars and (rows := records(series["points"])):
        low, high = rows[0]["left"], rows[-1]["right"]
        if low % 1 == high % 1 == 0.5 and series["min"] % 1 == series["max"] % 1 == 0:
            low, high = low + 0.5, high - 0.5  # The bins of whole numbers end at halves.
        ends = text("left", low), text("right", high)
        bars = _histogram(rows, *ends) if rows[0]["label"] is None else _label_bars(rows)
    name = ", ".join(filter(None, [printable(series["column"] or ""), group_label(series)]))
    reason = _warning(series["reason"].message) if series["reason"] else ""
    listed = "".join(_table(name, items) for name, items in tables.items())
    content = f"{reason}{warnings}{bars}<dl>{figures}</dl>{listed}"
    return f"<section><h3>{escape(name)}</h3>{content}</section>"


def _histogram(rows: list[dict[str, Any]], low: str, high: str) -> str:
    top = max(row["count"] for row in rows) or 1
    bars = "".join(
        f'<i style="height:{row["count"] / top:.1%}" title="{_text(row["count"])}"></i>'
        if row["count"]
        else "<b></b>"
        for row in rows
    )
    ends = f"<span>{low}</span><span>{high}</span>"
    return f'<div class="histogram">{bars}</div><div class="ends">{ends}</div>'


def _label_bars(rows: list[dict[str, Any]]) -> str:
    top = rows[0]["count"]
    bars = "".join(
        f"<span>{_text(row['label'])}</span>"
        f'<span><i style="width:{row["count"] / top:.1%}"></i></span>'
        f"<span>{_text(row['count'])}</span>"
        for row in rows
    )
    return f'<div class="labels">{bars}</div>'


def _table(name: str, items: list[Any]) -> str:
    rows = [flat_fields(vars(item)) for item in items]
    head = "".join(f"<th>{escape(field)}" for field in rows[0])
    body = "".join(
        "<tr>" + "".join(f"<td>{_text(row.get(field))}" for field in rows[0]) for row in rows
    )
    return f"<table><caption>{escape(name)}</caption><tr>{head}{body}</table>"


def _text(value: Any) -> str:
    if isinstance(value, bool | str):
        return escape(printable(str(value)))
    if value is None or not math.isfinite(value):
        return ""
    if 1e4 <= abs(value) < 1e15:  # Below this, a comma would make a year look like a count.
        return f"{value:,.{0 if value % 1 == 0 or abs(value) >= 1e6 else 2}f}"
    return f"{value:.{3 if abs(value) < 1 else 6}g}"
