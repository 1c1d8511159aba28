"""The scales, axes and legends that a set of facets share, made from their channels' hints."""

import math
from collections.abc import Iterator
from typing import Any

import orjson

from ogive.charts.labels import fitted, text_width
from ogive.charts.layers import Spec
from ogive.charts.theme import palette
from ogive.charts.ticks import Ticks, linear_ticks, log_ticks, time_ticks

_LINES = "split(datum.label, '\\n')"
_YEARS = -6e10, 2.5e11
"""The seconds that Python's dates can hold."""
_LARGEST = 8e307


class Scale:
    """One scale, and every layer's use of it."""

    def __init__(self, channel: str, layers: list[Spec]) -> None:
        self.channel = channel
        self.layers = layers
        self.uses = [each["encoding"][channel] for each in layers]
        self.hints: dict[str, Any] = {}
        for use in self.uses:
            hints = use.pop("hints", {})
            include = [*self.hints.get("include", ()), *hints.get("include", ())]
            is_log = self.hints.get("log") or hints.get("log")
            self.hints |= hints | {"include": include, "log": is_log}
        self.is_nominal = any(use.get("type") == "nominal" for use in self.uses)
        self.title = next((use["title"] for use in self.uses if use.get("title")), None)
        self.scale: Spec = {}
        self.guide: Spec = {}
        """The axis or legend."""
        self.labels: list[str] = []

    def fields(self, layer: Spec) -> set[str]:
        ends = (layer["encoding"].get(name, {}) for name in (self.channel, f"{self.channel}2"))
        return {each["field"] for each in ends if "field" in each}

    def values(self, layer: Spec) -> Iterator[Any]:
        return (row.get(name) for name in self.fields(layer) for row in layer["data"]["values"])

    def replace_values(self, change: Any) -> None:
        for each in self.layers:
            for name in self.fields(each):
                for row in each["data"]["values"]:
                    row[name] = None if row.get(name) is None else change(row[name])

    def all_labels(self) -> list[str]:
        found = (value for each in self.layers for value in self.values(each) if value is not None)
        return list(dict.fromkeys([*self.hints.get("labels", ()), *found]))

    def fit_labels(self, width: float, most_lines: int) -> None:
        labels = self.all_labels()
        shown = fitted(labels, width, most_lines)
        self.replace_values(shown.get)
        self.labels = [shown[label] for label in labels]
        self.scale["domain"] = self.labels
        self.guide |= {"labelExpr": _LINES, "labelLimit": 0}

    @property
    def label_width(self) -> float:
        return max(map(text_width, self.labels), default=0)


def label_axis(axis: Scale, length: float, across: float) -> None:
    """Every label is shown: wrapped where it must be, and turned where wrapping is not enough."""
    labels = axis.all_labels()
    each = length / max(len(labels), 1)
    axis.guide |= {"ticks": False, "domain": False, "labelPadding": 6}
    if axis.channel == "y":
        lines = int(min(max(each // 13, 1), 3))
        axis.fit_labels(across, lines)
        # Vega centres only the first line on the row.
        axis.guide["labelOffset"] = {"expr": f"-6 * (length({_LINES}) - 1)"}
    elif all(text_width(word) < each - 4 for label in labels for word in label[:200].split()):
        axis.fit_labels(each - 4, 3)
        axis.guide["labelAngle"] = 0
    else:
        axis.fit_labels(across, 1)
        axis.guide["labelAngle"] = -90


def number_axis(axis: Scale, length: float, asked: str | None) -> None:
    hints, clock = axis.hints, axis.hints.get("time")
    is_log = not clock and (asked == "log" if asked else hints.get("log", False))
    layers = [
        [v for v in axis.values(each) if v is not None and math.isfinite(v)]
        for each in axis.layers
        if not each["mark"].get("clip")
    ]
    values = [value for each in layers for value in each]
    values += [use["datum"] for use in axis.uses if "datum" in use]
    values += [value for value in hints.get("include", ()) if math.isfinite(value)]
    values += [0.0] * (bool(hints.get("zero")) and not is_log)
    if domain := hints.get("domain"):
        values = [*domain, *(v for v in values if domain[0] <= v <= domain[1])]
    low, high = _extent(values or [0.0])
    count = max(length / (75 if axis.channel == "x" else 50), 2.5)
    percent = hints.get("percent", False)
    if clock and _YEARS[0] < low * clock.seconds and high * clock.seconds < _YEARS[1]:
        low, high = _padded(low * clock.seconds, high * clock.seconds, hints)
        ticks = {at * 1000: text for at, text in time_ticks(low, high, count, clock).items()}
        axis.replace_values(lambda value: value * clock.seconds * 1000)
        axis.scale = {"type": "utc", "domain": [low * 1000, high * 1000]}
        for use in axis.uses:
            use["type"] = "temporal"
    elif is_log and any(values):
        ticks = _log_scale(axis, min(abs(v) for v in values if v), low, high, count)
    else:
        # Years, and counts of a few things, have no fractions.
        has_whole = any(each and all(v % 0.5 == 0 for v in each) for each in layers)
        whole = not percent and high - low >= (1 if low >= 1000 else 2 if has_whole else math.inf)
        low, high = _padded(low, high, hints)
        ticks = linear_ticks(low, high, count, whole, percent)
        longest = max(map(text_width, ticks.values()), default=0)
        if axis.channel == "x" and len(ticks) * (longest + 10) > length:
            ticks = linear_ticks(low, high, max(length / (longest + 10) / 1.5, 1), whole, percent)
        axis.scale = {"type": "linear", "domain": [low, high], "zero": False}
    axis.scale["nice"] = False
    axis.labels = list(ticks.values())
    at, texts = (orjson.dumps(list(each)).decode() for each in (ticks, axis.labels))
    shown = f"split({texts}[indexof({at}, toNumber(datum.value))] || '', '\\n')"
    axis.guide |= {"values": list(ticks), "labelExpr": shown, "tickCount": 100}
    if clock or axis.channel == "y":  # A label near an end stays within the panel.
        axis.guide["labelFlush"] = 20 if axis.channel == "x" else 5
    if column := hints.get("column"):
        # For a screen reader, and for a page that turns a drag into values.
        kind = " ".join(str(axis.scale[key]) for key in ("type", "constant") if key in axis.scale)
        ends = " to ".join(map(repr, axis.scale["domain"]))
        name = "Horizontal" if axis.channel == "x" else "Vertical"
        axis.guide["description"] = f"{name} axis, {kind}, from {ends}: {column}"


def _log_scale(axis: Scale, least: float, low: float, high: float, count: float) -> Ticks:
    """With zero or negative values, the scale is linear between zero and the least magnitude."""
    percent = axis.hints.get("percent", False)
    if low > 0:
        ends = _padded(math.log(low), math.log(high), axis.hints | {"zero": False})
        low, high = (math.exp(min(max(at, -744), 709)) for at in ends)
        axis.scale = {"type": "log", "domain": [low, high], "clamp": True}
        return log_ticks(low, high, count, percent)
    unit = 10.0 ** max(math.floor(math.log10(max(least, max(high, -low) / 1e6))), -300)
    axis.scale = {"type": "symlog", "constant": unit, "domain": [low * 1.1, high * 1.1]}
    ticks = {0.0: "0"}
    for sign, reach in ((1, high), (-1, -low)):
        if reach > unit:
            side = log_ticks(unit, reach, count / 2, percent)
            ticks |= {sign * at: "−" * (sign < 0) + text for at, text in side.items()}
    return ticks


def _extent(values: list[float]) -> tuple[float, float]:
    low, high = (float(min(max(at, -_LARGEST), _LARGEST)) for at in (min(values), max(values)))
    if low < high:
        return low, high
    margin = max(abs(low) / 10, 1e-300) if low else 1
    return low - margin, high + margin


def _padded(low: float, high: float, hints: dict[str, Any]) -> tuple[float, float]:
    """A margin keeps marks off the axes, but bars stand on zero."""
    if hints.get("domain") or hints.get("tight"):
        return low, high
    margin = 0.03 * high - 0.03 * low
    return (low if hints.get("zero") and not low else low - margin), high + margin


def gradient(colour: Scale) -> None:
    """Counts as colours, on a log scale."""
    values = [value for each in colour.layers for value in colour.values(each)]
    low = min(values, default=1)
    high = max([*values, 2 * low])
    ticks = log_ticks(low, high, 2)
    guide = {"values": list(ticks), "format": "~s", "titleOrient": "left", "tickCount": 100}
    scale = {"type": "log", "domain": [low, high], "scheme": "viridis", "nice": False}
    for use in colour.uses:
        use |= {"scale": scale, "legend": guide}


def legend(colour: Scale, width: float, has_legend: bool) -> float:
    """Sets the colours of labels, and returns the height of their legend above the panels."""
    colour.fit_labels(min(width - 40, 260), 1)
    colour.scale |= palette(len(colour.labels), colour.hints.get("ordered", False))
    if not has_legend or len(colour.labels) < 2:
        colour.guide = {}
        return 0
    beside = width - 40 - text_width(colour.title or "") * 1.2
    fits_in_a_row = sum(text_width(label) + 32 for label in colour.labels) < beside
    columns = (
        len(colour.labels) if fits_in_a_row else max(int(width // (colour.label_width + 34)), 1)
    )
    colour.guide |= {"columns": columns, "titleOrient": "left" if fits_in_a_row else "top"}
    return 14 + 15 * (math.ceil(len(colour.labels) / columns) + (not fits_in_a_row))
