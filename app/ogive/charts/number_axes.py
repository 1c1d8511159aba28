"""An axis of numbers or times: its ends, its kind of scale and its ticks."""

import math
from typing import Any

import orjson

from ogive.charts.scales import Scale
from ogive.charts.text import printable, text_width
from ogive.charts.ticks import Clock, Ticks, linear_ticks, log_ticks, time_ticks

_DATE_LIMITS = -6e10, 2.5e11
"""The seconds that Python's dates can hold."""
_LARGEST = 8e307


def set_number_axis(axis: Scale, length: float, asked: str | None) -> None:
    hints, clock = axis.hints, axis.hints.get("time")
    is_log = not clock and (asked == "log" if asked else hints["log"])
    layers = [
        [v for v in axis.values(each) if v is not None and math.isfinite(v)]
        for each in axis.layers
        if not each["mark"].get("clip")
    ]
    values = [value for each in layers for value in each]
    values += [value for value in hints["include"] if math.isfinite(value)]
    values += [use["datum"] for use in axis.uses if "datum" in use]
    if hints.get("zero") and not is_log:
        values.append(0.0)
    if domain := hints.get("domain"):
        values = [*domain, *(v for v in values if domain[0] <= v <= domain[1])]
    low, high = _extent(values or [0.0])
    count = max(length / (65 if axis.channel == "x" else 50), 2.5)
    if clock and _DATE_LIMITS[0] < low * clock.seconds and high * clock.seconds < _DATE_LIMITS[1]:
        ticks = _time_scale(axis, clock, low, high, count)
    elif is_log and any(values):
        ticks = _log_scale(axis, min(abs(v) for v in values if v), low, high, count)
    else:
        # Years, and counts of a few things, have no fractions. Their bins end at halves.
        has_whole = any(each and all(v % 0.5 == 0 for v in each) for each in layers)
        is_years = 1500 <= low <= high - 1 < 2500
        is_whole = is_years or (has_whole and high - low >= 2)
        ticks = _linear_scale(axis, low, high, count, is_whole, length)
    axis.scale["nice"] = False
    _write_guide(axis, ticks)


def _write_guide(axis: Scale, ticks: Ticks) -> None:
    axis.labels = list(ticks.values())
    at, texts = (orjson.dumps(list(each)).decode() for each in (ticks, axis.labels))
    shown = f"split({texts}[indexof({at}, toNumber(datum.value))] || '', '\\n')"
    axis.guide |= {"values": list(ticks), "labelExpr": shown, "tickCount": 100}
    if axis.scale["type"] == "utc" or axis.channel == "y":  # A label stays within the panel.
        axis.guide["labelFlush"] = 20 if axis.channel == "x" else 5
    if column := axis.hints.get("column"):
        # For a screen reader, and for a page that turns a drag into values.
        kind = " ".join(str(axis.scale[key]) for key in ("type", "constant") if key in axis.scale)
        ends = " to ".join(map(repr, axis.scale["domain"]))
        name = "Horizontal" if axis.channel == "x" else "Vertical"
        axis.guide["description"] = f"{name} axis, {kind}, from {ends}: {printable(column)}"


def _linear_scale(
    axis: Scale, low: float, high: float, count: float, is_whole: bool, length: float
) -> Ticks:
    low, high = _padded(low, high, axis.hints)
    axis.scale = {"type": "linear", "domain": [low, high], "zero": False}
    percent = axis.hints.get("percent", False)
    ticks = linear_ticks(low, high, count, is_whole and not percent, percent)
    room = max(map(text_width, ticks.values()), default=0) + 10
    if axis.channel == "x" and len(ticks) * room > length:
        return linear_ticks(low, high, max(length / room / 1.5, 1), is_whole, percent)
    return ticks


def _time_scale(axis: Scale, clock: Clock, low: float, high: float, count: float) -> Ticks:
    """Vega counts milliseconds."""
    low, high = _padded(low * clock.seconds, high * clock.seconds, axis.hints)
    axis.replace_values(lambda value: value * clock.seconds * 1000)
    axis.scale = {"type": "utc", "domain": [low * 1000, high * 1000]}
    for use in axis.uses:
        use["type"] = "temporal"
    return {round(at * 1000): text for at, text in time_ticks(low, high, count, clock).items()}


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
    for sign, prefix, reach in ((1, "", high), (-1, "−", -low)):
        if reach > unit:
            side = log_ticks(unit, reach, count / 2, percent)
            ticks |= {sign * at: prefix + text for at, text in side.items()}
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
