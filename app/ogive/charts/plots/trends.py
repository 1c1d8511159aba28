"""Charts of series whose key is a date: time runs along the horizontal axis."""

from collections import Counter
from itertools import pairwise

import numpy as np

from ogive.charts.layers import PAPER, Row, Spec, band, colours, end, layer, number, rule, stacked
from ogive.charts.panel import Panel, View
from ogive.charts.tails import wants_log
from ogive.charts.theme import MOST_COLOURS

_MOST_DOTS = 50
_LONGEST_JOINED = 3.5
"""In usual steps. A weekend does not break a line of weekdays."""
_RUN = {"field": "run", "type": "nominal"}


def percentiles(panel: Panel) -> list[View]:
    """A line for each percentile, and a panel for each group."""
    names = {p: f"p{p * 100:.10g}" for p in sorted(panel.options.probs, reverse=True)}
    colour = colours("name", "percentile", list(names.values()), ordered=True)
    y = panel.axis("value", log=wants_log([row["value"] for row in panel.points()]))
    note = f"the {names[panel.options.probs[0]]} of each period" if len(names) == 1 else ""
    drawn = []
    for group in panel.each_group():
        rows = _with_runs([row | {"name": names[row["p"]]} for row in group.points()])
        drawn.append(group.view(_lines(group, rows, y, colour), note))
    return drawn


def estimates(panel: Panel, rows: list[Row], y: Spec, note: str) -> View:
    """A line for each group, in a band from `lower` to `upper`."""
    assert panel.time
    rows, shared = _with_runs(rows), {"x": panel.time, "color": panel.colour()}
    shade = band(rows, y, "lower", "upper", {}, **shared, detail=_RUN)
    alone = [row for row in rows if row["is_alone"]]
    bars = layer(alone, rule(4, opacity=0.18), **shared, y=y | {"field": "lower"}, y2=end("upper"))
    return panel.view([shade, bars, *_lines(panel, rows, y, panel.colour())], note)


def shares(panel: Panel) -> list[View]:
    """The ECDF at each position that was asked for."""
    rows, y = panel.points(), number("p", "share at or below", percent=True)
    return [
        estimates(
            panel,
            [row for row in rows if row["x"] == at],
            y,
            f"the share of {panel.title()} at or below {at:.12g}, with its {panel.level} interval",
        )
        for at in dict.fromkeys(row["x"] for row in rows)
    ]


def counts(panel: Panel, rows: list[Row], labels: list[str], is_ordered: bool) -> list[View]:
    """The rows in each period, stacked by their `label`, and a panel for each group."""
    if len(labels) > MOST_COLOURS and not is_ordered:
        labels = [*labels[: MOST_COLOURS - 1], "(others)"]
    rank = {label: i for i, label in enumerate(labels)}
    rows = [row if row["label"] in rank else row | {"label": labels[-1]} for row in rows]
    rows.sort(key=lambda row: rank[row["label"]])
    colour = colours("label", panel.title(), labels, is_ordered and len(labels) > 8)
    return [
        group.view([count_bars(panel, [row for row in rows if row["group"] == label], colour)])
        for label, group in zip(_own_groups(panel), panel.each_group(), strict=True)
    ]


def _own_groups(panel: Panel) -> list[str]:
    return list(dict.fromkeys(row["group"] for row in panel.series_rows()))


def count_bars(panel: Panel, rows: list[Row], colour: Spec) -> Spec:
    """Stacked bars of `count`, each as wide as the shortest period."""
    assert panel.time
    times = sorted({series["time"] for series in panel.series})
    period = min((b - a for a, b in pairwise(times)), default=1)
    rows = [row | {"end": row["time"] + period} for row in stacked(rows, "time", "count")]
    mark = {"type": "rect", "stroke": PAPER, "strokeWidth": 0.5 if len(times) <= 100 else 0.0}
    y = number("top", "count", zero=True)
    return layer(rows, mark, x=panel.time, x2=end("end"), y=y, y2=end("bottom"), color=colour)


def _with_runs(rows: list[Row]) -> list[Row]:
    """Numbers the runs between long gaps, so that no line suggests data where there is none."""
    marks: dict[tuple[str, float], Row] = {}
    for group in {row["group"] for row in rows}:
        times = np.unique([row["time"] for row in rows if row["group"] == group])
        steps = np.diff(times)
        is_gap = steps > _LONGEST_JOINED * np.median(steps) if len(steps) else steps
        runs = [0, *is_gap.cumsum().tolist()]
        lengths = Counter(runs)
        for time, run in zip(times.tolist(), runs, strict=True):
            marks[group, time] = {"run": run, "is_alone": lengths[run] == 1}
    return [row | marks[row["group"], row["time"]] for row in rows]


def _lines(panel: Panel, rows: list[Row], y: Spec, colour: Spec) -> list[Spec]:
    """Dots mark each period while there are few, and otherwise those that no line reaches."""
    assert panel.time
    shared = {"x": panel.time, "y": y, "color": colour}
    is_few = len({row["time"] for row in rows}) <= _MOST_DOTS
    dotted = [row for row in rows if is_few or row["is_alone"]]
    return [
        layer(rows, {"type": "line", "strokeWidth": 1.75}, **shared, detail=_RUN),
        layer(dotted, {"type": "circle", "size": 14, "opacity": 1}, **shared),
    ]
