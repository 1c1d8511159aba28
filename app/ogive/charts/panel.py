"""One column's series, and the pieces of Vega-Lite from which every chart is put together.

Field names are always Ogive's own. A caller's names appear only as titles and as data, so that
none can be taken for an expression.
"""

import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

from ogive.formats.records import records

Spec = dict[str, Any]
Row = dict[str, Any]

WIDTH, HEIGHT = 560, 320
INK = "#333333"
PALETTE = ["#0072B2", "#E69F00", "#009E73", "#CC79A7", "#56B4E9", "#D55E00", "#000000", "#F0E442"]
"""Okabe and Ito's colours, which people with any common colour blindness can tell apart."""
_MILLISECONDS = {"days": 86_400_000, "seconds": 1000}
_LONGEST_TEXT = 80
_JAVASCRIPT_MEMBER = re.compile(
    r"constructor|to(Locale)?String|(value|isPrototype)Of|hasOwnProperty|propertyIsEnumerable|__\w+__"
)


@dataclass
class Panel:
    series: list[dict[str, Any]]
    options: Any
    """The statistic, as it was asked for."""
    units: dict[str, str]

    @property
    def column(self) -> str:
        return self.series[0]["column"] or "x"

    @cached_property
    def groups(self) -> list[str]:
        return list(dict.fromkeys(map(group_label, self.series)))

    @property
    def group_title(self) -> str:
        return printable(", ".join(self.series[0]["group"]))

    def each_group(self) -> list["Panel"]:
        members: dict[str, list[dict[str, Any]]] = {}
        for series in self.series:
            members.setdefault(group_label(series), []).append(series)
        return [replace(self, series=each) for each in members.values()]

    def points(self, part: str = "points", *fields: str) -> list[Row]:
        """A row for each point, with its group and the named fields of its series."""
        rows = []
        for series in self.series:
            shared = {"group": group_label(series)} | {name: series[name] for name in fields}
            rows += [point | shared for point in records(series[part])] if series[part] else []
        return rows

    def values(self, *fields: str) -> list[Row]:
        """A row for each series."""
        return [{"group": group_label(s)} | {name: s[name] for name in fields} for s in self.series]

    def title(self, column: str | None = None, transform: str = "transform") -> str:
        column = column or self.column
        applied, unit = getattr(self.options, transform, None), self.units.get(column)
        text = f"{column} ({unit})" if unit else column
        return printable(f"{applied}({text})" if applied else text)

    def axis(self, field: str, column: str | None = None, transform: str = "transform") -> Spec:
        """A position in the units of a column: the panel's own, unless another is named."""
        name = column or self.column
        since = re.match(r"(days|seconds) since", self.units.get(name, ""))
        if since and not getattr(self.options, transform, None):
            channel = {"field": field, "type": "temporal", "title": printable(name)}
            return channel | {"scale": {"type": "utc"}, "milliseconds": _MILLISECONDS[since[1]]}
        scale = {"type": "log"} if getattr(self.options, "log", False) else {"zero": False}
        return number(field, self.title(column, transform), **scale, nice=False, padding=8)

    def colour(self) -> Spec:
        return colours("group", self.group_title, self.groups)

    def rows(self) -> Spec:
        """Groups down the vertical axis."""
        title = self.group_title or None
        return {"field": "group", "type": "nominal", "title": title, "sort": None}

    def view(self, layers: list[Spec], note: str = "", row_height: int = 0) -> Spec:
        """Layers on shared axes. With `row_height`, each group has a row of its own."""
        height = min(row_height * len(self.groups), 2400) if row_height else HEIGHT
        view = {"width": WIDTH, "height": height, "layer": layers}
        return view | ({"title": note} if note else {})

    def named(self, view: Spec) -> Spec:
        """The view of one group, titled with it."""
        if self.group_title:
            name = f"{self.group_title}: {self.groups[0]}"
            view["title"] = {"text": name, "fontWeight": "bold", "subtitle": view.get("title", "")}
        return view


def layer(rows: list[Row], mark: str | Spec, **encoding: Spec) -> Spec:
    """Dates arrive as days or seconds, and Vega-Lite counts milliseconds."""
    used = {"group"} | {channel["field"] for channel in encoding.values() if "field" in channel}
    values = [{name: value for name, value in row.items() if name in used} for row in rows]
    for axis in "xy":
        if factor := encoding.get(axis, {}).get("milliseconds"):
            encoding[axis] = {k: v for k, v in encoding[axis].items() if k != "milliseconds"}
            for field in {encoding[end]["field"] for end in (axis, f"{axis}2") if end in encoding}:
                for row in values:
                    row[field] = row[field] and row[field] * factor
    return {"data": {"values": values}, "mark": mark, "encoding": encoding}


def number(field: str, title: str | None, **scale: Any) -> Spec:
    return {"field": field, "type": "quantitative", "title": title} | (
        {"scale": scale} if scale else {}
    )


def end(field: str) -> Spec:
    """The far end of a bar or band."""
    return {"field": field}


def colours(field: str, title: str, labels: list[str]) -> Spec:
    if labels == [""]:
        return {"value": PALETTE[0]}
    scale = {"range": PALETTE} if len(labels) <= len(PALETTE) else {"scheme": "viridis"}
    return {"field": field, "type": "nominal", "title": title, "scale": {"domain": labels} | scale}


def group_label(series: dict[str, Any]) -> str:
    keys = series["group"].values()
    return printable(", ".join("(missing)" if key is None else key or "(blank)" for key in keys))


def printable(text: str) -> str:
    """XML cannot hold control characters, and a chart has no room for an essay."""
    text = re.sub(r"[\x00-\x1f\x7f\u2028\u2029\ufffe\uffff]", " ", text)
    if _JAVASCRIPT_MEMBER.fullmatch(text):
        return f"{text} "  # Vega looks some strings up in a plain object, and fails on these.
    half = _LONGEST_TEXT // 2
    return text if len(text) <= _LONGEST_TEXT else f"{text[:half]}…{text[-half:]}"
