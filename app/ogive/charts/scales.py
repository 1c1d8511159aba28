"""The scales, axes and legends that a set of facets share, made from their channels' hints."""

import math
from collections.abc import Callable, Iterator
from typing import Any

from ogive.charts.layers import Spec
from ogive.charts.text import shortened_labels, text_width
from ogive.charts.theme import MOST_COLOURS, palette
from ogive.charts.ticks import log_ticks

_LEAST_ROOM = 8
"""Labels closer than this cannot all be read."""
_LINES = "split(datum.label, '\\n')"


class Scale:
    """One scale, and every layer's use of it."""

    def __init__(self, channel: str, layers: list[Spec]) -> None:
        self.channel = channel
        self.layers = layers
        self.uses = [each["encoding"][channel] for each in layers]
        self.hints: dict[str, Any] = {"include": [], "log": False}
        for use in self.uses:
            hints = use.pop("hints", {})
            include = [*self.hints["include"], *hints.get("include", ())]
            is_log = self.hints["log"] or hints.get("log")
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

    def replace_values(self, change: Callable[[Any], Any]) -> None:
        for each in self.layers:
            for name in self.fields(each):
                for row in each["data"]["values"]:
                    row[name] = None if row.get(name) is None else change(row[name])

    def all_labels(self) -> list[str]:
        found = (value for each in self.layers for value in self.values(each) if value is not None)
        return list(dict.fromkeys([*self.hints.get("labels", ()), *found]))

    def fit_labels(self, width: float, most_lines: int) -> None:
        labels = self.all_labels()
        shown = shortened_labels(labels, width, most_lines)
        self.replace_values(shown.get)
        self.labels = [shown[label] for label in labels]
        self.scale["domain"] = self.labels
        self.guide |= {"labelExpr": _LINES, "labelLimit": 0}

    @property
    def label_width(self) -> float:
        return max(map(text_width, self.labels), default=0)


def set_label_axis(axis: Scale, length: float, across: float) -> None:
    """Every label is shown: wrapped if necessary, and rotated if wrapping is not enough."""
    labels = axis.all_labels()
    each = length / max(len(labels), 1)
    axis.guide |= {"ticks": False, "domain": False, "labelPadding": 6}
    if each < _LEAST_ROOM:
        axis.guide["labelOverlap"] = "greedy"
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


def set_log_colours(colour: Scale) -> None:
    """Counts as colours, on a log scale."""
    values = [value for each in colour.layers for value in colour.values(each)]
    low = min(values, default=1)
    high = max([*values, 2 * low])
    ticks = log_ticks(low, high, 2)
    guide = {"values": list(ticks), "format": "~s", "titleOrient": "left", "tickCount": 100}
    scale = {"type": "log", "domain": [low, high], "scheme": "viridis", "nice": False}
    for use in colour.uses:
        use |= {"scale": scale, "legend": guide}


def set_legend(colour: Scale, width: float, has_legend: bool) -> float:
    """Sets the colours of labels, and returns the height of their legend above the panels."""
    colour.fit_labels(min(width - 40, 260), 1)
    colour.scale |= palette(len(colour.labels), colour.hints.get("ordered", False))
    if not has_legend or len(colour.labels) < 2:
        colour.guide = {}
        return 0
    if colour.hints.get("ordered") and len(colour.labels) > MOST_COLOURS:  # List only some.
        colour.labels = colour.guide["values"] = colour.labels[:: len(colour.labels) // 8]
    beside = width - 40 - text_width((colour.title or "")[:200]) * 1.2
    fits_in_a_row = sum(text_width(label) + 32 for label in colour.labels) < beside
    columns = (
        len(colour.labels) if fits_in_a_row else max(int(width // (colour.label_width + 34)), 1)
    )
    colour.guide |= {"columns": columns, "titleOrient": "left" if fits_in_a_row else "top"}
    return 14 + 15 * (math.ceil(len(colour.labels) / columns) + (not fits_in_a_row))
