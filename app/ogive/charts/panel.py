"""What a chart function is given, and what it returns."""

import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from datetime import UTC, datetime
from typing import Any
from zoneinfo import ZoneInfo

from ogive.charts.layers import Row, Spec, category, colours, number
from ogive.charts.text import printable
from ogive.charts.ticks import Clock
from ogive.formats.records import records
from ogive.report import Series

_ISO_TIME = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d[\d:.+Z-]*)?")
_CUT = re.compile(r"(-?\d[\d:TZ.+-]*)?\.\.(-?\d[\d:TZ.+-]*)?")
_ORDERED = re.compile(rf"-?\d[\d.e+-]*|{_ISO_TIME.pattern}|{_CUT.pattern}")


@dataclass
class View:
    """Layers on shared axes."""

    layers: list[Spec]
    notes: tuple[str, ...] = ("",)
    """Lines of explanation. Views with the same first note become facets of one grid."""
    name: str = ""
    row_height: int = 0
    """Where the vertical axis holds labels, the height for each."""
    aspect: float = 0
    """Height over width, where the marks need it."""
    least_row_height: int = 17
    """The more rows there are, the thinner each is, down to this."""


@dataclass
class Panel:
    """Series of one column that are drawn together."""

    series: list[Series]
    options: Any
    """The statistic, as it was asked for."""
    units: dict[str, str]
    types: dict[str, str]
    asked_view: str | None = None
    """The option `view`, if this chart has a view of that name."""
    name: str = ""
    """The keys that these series share, where they are a facet."""
    groups: list[str] = field(default_factory=list)
    """The labels of the groups, in every facet."""
    is_faceted: bool = False
    """Whether the caller chose the facets, so that a chart should make no more."""
    time: Spec | None = None
    """The horizontal axis, if `over_time` has turned a key of dates into each series' `time`."""
    undated: int = 0
    """How many values `over_time` left out, because their date is missing."""

    def __post_init__(self) -> None:
        self.groups = self.groups or list(dict.fromkeys(map(group_label, self.series)))

    @property
    def column(self) -> str:
        return self.series[0]["column"] or "x"

    @property
    def keys(self) -> list[str]:
        return list(self.series[0]["group"])

    @property
    def level(self) -> str:
        return f"{self.options.level * 100:g}%"

    def split(self, keys: Sequence[str]) -> list["Panel"]:
        """A panel for each combination of these keys, whose series are grouped by the others."""
        members: dict[str, list[Series]] = {}
        everyone = []
        for series in self.series:
            group = series["group"]
            name = ", ".join(filter(None, [self.name, *(_named(k, group[k]) for k in keys)]))
            everyone.append(series | {"group": {k: group[k] for k in group if k not in keys}})
            members.setdefault(name, []).append(everyone[-1])
        groups = list(dict.fromkeys(map(group_label, everyone)))
        return [replace(self, series=s, name=name, groups=groups) for name, s in members.items()]

    def each_group(self) -> list["Panel"]:
        return self.split(self.keys)

    def over_time(self) -> "Panel":
        """This panel with its first key of dates as an axis, if it has such a key."""
        for key in self.keys:
            times = {text: _time(text) for s in self.series if (text := s["group"][key])}
            if len(times) < 2 or not all(times.values()):
                continue
            seconds = {
                text: time.replace(tzinfo=time.tzinfo or UTC).timestamp()
                for text, time in times.items()
                if time
            }
            unit = 86_400 if all(len(text) == len("2000-01-01") for text in times) else 1
            has_zone = any(time and time.tzinfo for time in times.values())
            series = [
                each | {"time": seconds[group.pop(key)] / unit, "group": group}
                for each in self.series
                if (group := dict(each["group"]))[key]
            ]
            axis = self._time_axis("time", key, Clock(unit), has_zone)
            undated = sum(each["n"] for each in self.series if not each["group"][key])
            return replace(self, series=series, groups=[], time=axis, undated=undated)
        return self

    def points(self, part: str = "points", *fields: str) -> list[Row]:
        """A row for each point, with its group and the named fields of its series."""
        rows = []
        for series, shared in zip(self.series, self.series_rows(*fields), strict=True):
            rows += [point | shared for point in records(series[part])] if series[part] else []
        return rows

    def series_rows(self, *fields: str) -> list[Row]:
        """A row for each series, with its group and these fields."""
        fields += ("time",) if self.time else ()
        return [{"group": group_label(s)} | {name: s[name] for name in fields} for s in self.series]

    def title(self, column: str | None = None, transform: str = "transform") -> str:
        column = column or self.column
        applied, unit = getattr(self.options, transform, None), self.units.get(column)
        text = f"{column} ({unit})" if unit else column
        return printable(f"{applied}({text})" if applied else text)

    def axis(self, field: str, column: str | None = None, prefix: str = "", **hints: Any) -> Spec:
        """An axis in the units of a column: the panel's own, unless another is named.

        `prefix` is "y_" where the options for that column are `y_transform` and `y_scale`.
        """
        name, transform = column or self.column, getattr(self.options, f"{prefix}transform", None)
        if (kind := self.types.get(name)) in ("date", "datetime", "instant", "time"):
            clock = Clock(86_400 if kind == "date" else 1, has_date=kind != "time")
            return self._time_axis(field, name, clock, kind == "instant", **hints)
        if f"{prefix}scale" in self.options.model_fields_set:
            hints["log"] = getattr(self.options, f"{prefix}scale") == "log"
        title = self.title(name, f"{prefix}transform")
        return number(field, title, column=title if transform else name, **hints)

    def _time_axis(self, field: str, name: str, clock: Clock, has_zone: bool, **hints: Any) -> Spec:
        title, zone = printable(name), getattr(self.options, "timezone", None) or "UTC"
        if has_zone and zone != "UTC":
            title, clock = f"{title} ({zone})", clock._replace(zone=ZoneInfo(zone))
        return number(field, title, **hints | {"time": clock, "column": name, "log": False})

    def colour(self) -> Spec:
        keys = [key for series in self.series for key in series["group"].values() if key]
        is_ordered = len(self.keys) == 1 and all(map(_ORDERED.fullmatch, keys))
        return colours("group", printable(", ".join(self.keys)), self.groups, is_ordered)

    def group_axis(self) -> Spec:
        """Groups down the vertical axis."""
        return category("group", printable(", ".join(self.keys)) or None, self.groups)

    def view(
        self, layers: list[Spec], *notes: str, row_height: int = 0, square: bool = False
    ) -> View:
        return View(layers, notes or ("",), self.name, row_height, float(square))


Draw = Callable[[Panel], list[View]]


def _never(options: Any) -> bool:
    return False


@dataclass
class Chart:
    """A chart function that has several pictures, or can put a key of dates on its axis."""

    draw: Draw
    views: tuple[str, ...] = ()
    """The names that the option `view` may take."""
    over_time: Callable[[Any], bool] = _never
    """From the statistic's options: whether a key of dates becomes the horizontal axis."""

    def __call__(self, panel: Panel) -> list[View]:
        return self.draw(panel)


def views(*names: str, over_time: Callable[[Any], bool] = _never) -> Callable[[Draw], Chart]:
    """Decorates a chart function with the fields of `Chart`."""
    return lambda draw: Chart(draw, names, over_time)


def group_label(series: Series) -> str:
    return ", ".join(map(key_label, series["group"].values()))


def key_label(key: str | None) -> str:
    """Buckets that are cut at edges, such as `..18` and `18..65`, are put in words."""
    if key is None:
        return "(missing)"
    match _CUT.fullmatch(key) and key.split(".."):
        case ["", high] if high:
            return f"{'before' if _ISO_TIME.match(high) else 'below'} {high}"
        case [low, high] if low:
            return f"{low} to {high}" if high else f"from {low}"
    return printable(key) or "(blank)"


def _named(column: str, key: str | None) -> str:
    return f"{printable(column)}: {key_label(key)}"


def _time(text: str) -> datetime | None:
    try:
        return datetime.fromisoformat(text) if _ISO_TIME.fullmatch(text) else None
    except ValueError:
        return None
