"""The text forms of `where` and `by`, split into a column's name and the rest.

A name may itself hold `>`, `!`, `:` or `@`, so a text can have several readings. They are listed
from the longest name to the shortest, and the first that names a real column is the one meant.
"""

import re
from itertools import islice
from typing import NamedTuple

from ogive.core.deadline import check_deadline

Value = str | int | float | bool | None

_MOST_READINGS = 8
_COMPARISON = re.compile(r"(?=(!=|<=|>=|<|>|=))")
_BUCKET_MARK = re.compile(r"(?=([:@]))")


class NameReading(NamedTuple):
    column: str
    operator: str
    """Empty for a plain name."""
    operand: str


def read_condition(text: str) -> list[NameReading]:
    """As in `status>=500`. The first `=` ends the name, so a value may hold any sign."""
    check_deadline()  # There may be millions.
    return _split(text, _COMPARISON, text.find("=") + 1 or len(text))


def read_key(text: str) -> list[NameReading]:
    """As in `region`, `ts:5m` or `age@18,65`."""
    return [NameReading(text, "", ""), *_split(text, _BUCKET_MARK, len(text))]


def _split(text: str, marks: re.Pattern[str], stop: int) -> list[NameReading]:
    found = islice(marks.finditer(text, 0, stop), _MOST_READINGS)
    return [NameReading(text[: m.start()], m[1], text[m.end(1) :]) for m in found][::-1]
