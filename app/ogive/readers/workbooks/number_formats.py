"""A sheet stores 25% as 0.25, and 6:00 as 0.25 too. Their formats say what they stand for."""

import re
from typing import Literal

Style = Literal["percent", "time", "duration"]

DURATION_MARK = "\ue000"
"""Starts the text of a duration, until its column has taken note. From Unicode's private area."""

_decoration = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]')
_is_clock = re.compile(r"[^dy#]*(?:h|ss|:s|\[[ms]+\])[^dy#]*").fullmatch
_LONGEST_TIME = 416  # Days. More is a date that shows only its time of day.


def style_of(code: str) -> Style | None:
    bare = _decoration.sub("", code.lower())
    if "%" in bare:
        return "percent"
    if not _is_clock(bare):
        return None
    return "duration" if "[" in bare or "h" not in bare else "time"


def shown(value: float, style: Style) -> str | None:
    """The text of a cell. None if the style does not change how it is read."""
    if style == "percent":
        points = f"{100 * value:.15g}"
        # Three decimals could pass for thousands.
        return points + ("0%" if points[-4:-3] == "." and "e" not in points else "%")
    if not abs(value) < _LONGEST_TIME * (10 if style == "duration" else 1):
        return None
    minutes, seconds = divmod(round(abs(value) * 86_400, 3), 60)
    clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}".removesuffix(".000")
    return DURATION_MARK * (style == "duration") + "-" * (value < 0) + clock
