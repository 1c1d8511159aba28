"""Round positions along an axis, each with its label."""

import math
from collections.abc import Iterator
from datetime import UTC, datetime, timedelta, tzinfo
from decimal import Decimal
from typing import NamedTuple

Ticks = dict[float, str]

_SUFFIXES = {3: "k", 6: "M", 9: "B", 12: "T"}
_DAY = 86_400
_MONTH = 30.44 * _DAY
_SECOND_STEPS = [
    *(0.001, 0.01, 0.1, 0.5, 1, 2, 5, 15, 30),
    *(60 * minutes for minutes in (1, 2, 5, 10, 15, 30, 60, 120, 180, 360, 720)),
    *(_DAY * days for days in (1, 2, 7, 14)),
]
_MONTH_STEPS = [1, 2, 3, 6, *(12 * years for years in (1, 2, 5, 10, 20, 50, 100, 200, 500, 2000))]


class Clock(NamedTuple):
    """How to read an axis of dates or times."""

    seconds: int
    """How many seconds one unit of the data is."""
    zone: tzinfo = UTC
    has_date: bool = True


def linear_ticks(low: float, high: float, count: float, whole: bool, percent: bool) -> Ticks:
    """About `count` multiples of 1, 2 or 5 times a power of ten."""
    first, last = Decimal(low), Decimal(high)
    wanted = max((last - first) / Decimal(count), Decimal(int(whole)))
    power = Decimal(1).scaleb(wanted.adjusted())
    step = next(power * m for m in (1, 2, 5, 10) if power * m * Decimal("1.4") >= wanted)
    values = [i * step for i in range(math.ceil(first / step), math.floor(last / step) + 1)]
    # One axis has one notation, and equally many decimals.
    reach = max(abs(low), abs(high))
    compact = reach >= 1e5 and step >= 1000
    places = max(-(step * (100 if percent else 1)).normalize().adjusted(), 0)
    return {float(value): _label(value, reach, compact, percent, places) for value in values}


def log_ticks(low: float, high: float, count: float, percent: bool = False) -> Ticks:
    """Powers of ten, and where there is room their multiples."""
    powers = range(math.floor(math.log10(low)), math.ceil(math.log10(high)) + 1)
    decades = math.log10(high) - math.log10(low)
    if decades < 0.8:
        return linear_ticks(low, high, count * 0.8, False, percent)
    multiples = next(
        m for m in [(1, 2, 5), (1, 3), (1,)] if len(m) * decades <= count + 2 or m == (1,)
    )
    every = math.ceil(decades / (count + 2))
    values = [Decimal(m).scaleb(power) for power in powers if power % every == 0 for m in multiples]
    return {float(v): _label(v, high, high >= 1e5, percent, 0) for v in values if low <= v <= high}


def _label(value: Decimal, reach: float, compact: bool, percent: bool, places: int) -> str:
    """`reach` is the greatest magnitude on the axis."""
    value = (value * (100 if percent else 1)).normalize()
    magnitude = value.adjusted()
    if not value:
        text = "0"
    elif not -5 < magnitude < 15 or places > 15:
        text = f"{value:e}".replace("e+", "e")
    elif compact and magnitude >= 3:
        thousands = magnitude // 3 * 3
        text = f"{value.scaleb(-thousands):f}{_SUFFIXES[thousands]}"
    else:
        places = max(places, -int(value.as_tuple().exponent))
        text = f"{value:{',' if reach >= 1e4 else ''}.{places}f}"  # A year has no comma.
    return text.replace("-", "−") + ("%" if percent else "")


def time_ticks(low: float, high: float, count: float, clock: Clock) -> Ticks:
    """Calendar positions in the clock's zone, in seconds. A second line gives the day or year."""
    wanted = max((high - low) / count / 1.3, clock.seconds if clock.seconds > 1 else 0)
    step = next((s for s in _SECOND_STEPS if s >= wanted), None)
    months = next((m for m in _MONTH_STEPS if m * _MONTH >= wanted), _MONTH_STEPS[-1])
    start, stop = (
        datetime.fromtimestamp(at, clock.zone).replace(tzinfo=None) for at in (low, high)
    )
    if step is None:
        times = _months(start, stop, months)
        forms = ("%Y", "") if months >= 12 else ("%b", "%Y")
    else:
        times = _multiples(start, stop, timedelta(seconds=step))
        clock_form = "%H:%M" if step >= 60 else "%H:%M:%S" if step >= 1 else "%M:%S.%f"
        date_form = "%d %b %Y" if clock.has_date else ""
        forms = ("%d %b", "%Y") if step >= _DAY else (clock_form, date_form)
    ticks, context = {}, ""
    for time in times:
        at = time.replace(tzinfo=clock.zone).timestamp()
        exists = datetime.fromtimestamp(at, clock.zone).hour == time.hour  # Summer time skips one.
        if low <= at <= high and exists:
            own, wider = (time.strftime(form) for form in forms)
            own = own[:-3] if "." in own else own if ":" in own else own.lstrip("0")
            ticks[at] = own if wider == context else f"{own}\n{wider.lstrip('0')}"
            context = wider
    return ticks


def _multiples(start: datetime, stop: datetime, step: timedelta) -> Iterator[datetime]:
    monday = datetime(2001, 1, 1)
    for i in range((start - monday) // step, (stop - monday) // step + 1):
        yield monday + i * step


def _months(start: datetime, stop: datetime, step: int) -> Iterator[datetime]:
    for month in range(start.year * 12 // step * step, stop.year * 12 + stop.month, step):
        if month >= 12:
            yield datetime(month // 12, month % 12 + 1, 1)
