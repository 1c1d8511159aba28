"""How numbers, dates and missing values are written. Python and Polars share these patterns."""

import re
from collections import Counter
from collections.abc import Iterable
from typing import Literal

from ogive.readers.options import Mark

CellType = Literal["blank", "missing", "number", "date", "boolean", "word"]

SPACES = " \u00a0\u202f\u2009"
APOSTROPHES = "'’"
MINUSES = "-−–"
OTHER_MARK: dict[Mark, Mark] = {".": ",", ",": "."}

_CURRENCY_CODES = "USD|EUR|GBP|CHF|JPY|CNY|CAD|AUD|NZD|INR|BRL|MXN|ZAR|SEK|NOK|DKK|PLN|CZK"
CURRENCY = rf"(?:[A-Z]{{0,2}}[$¢-¥₠-₿฿￥]|{_CURRENCY_CODES}|kr|zł|Kč)"
UNIT = f"(?:{CURRENCY}|[%‰])"

MISSING = (
    r"(?i:(?:[^\w∞]|_)*|#?n[/.]?a\.?|<na>|[-+]?nan|nat|\(?(?:null|none|missing|blank)\)?|nil|\\n"
    r"|n[/.]d\.?|k\. ?a\.|unknown|undefined|no data|not (?:available|applicable)"
    r"|\[[cuxz]\]|\((?:na|x)\)|: [a-z]{1,2}|\.[a-z]|#null!)"
)

MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_MONTH = (
    "(?:jan(?:uary)?|feb(?:ruary)?|mar(?:ch)?|apr(?:il)?|may|june?|july?|aug(?:ust)?"
    "|sep(?:t|tember)?|oct(?:ober)?|nov(?:ember)?|dec(?:ember)?)"
)
_DAY = "[0-9]{1,2}(?:st|nd|rd|th)?"
_YEAR = "(?:[0-9]{4}|[0-9]{2})"
CALENDAR = "|".join(
    [
        "[0-9]{4}[-/.][0-9]{1,2}[-/.][0-9]{1,2}",
        f"[0-9]{{1,2}}[-/.][0-9]{{1,2}}[-/.]{_YEAR}",
        rf"{_DAY}[-/. ]+{_MONTH}[-/., ]+{_YEAR}",
        rf"{_MONTH}[-/. ]+(?:{_DAY}[-/, ]+{_YEAR}|[0-9]{{4}})",
        rf"[0-9]{{4}}[-/ ]{_MONTH}(?:[-/ ][0-9]{{1,2}})?",
        "[12][0-9]{3}[-/](?:0[1-9]|1[0-2])",
        "(?:0?[1-9]|1[0-2])/[12][0-9]{3}",
    ]
)
_CLOCK = (
    r"(?P<hour>[0-9]{1,5}):(?P<minute>[0-5][0-9](?:\.[0-9]+$)?)"
    r"(?::(?P<second>[0-5][0-9](?:[.,][0-9]+)?))?\s?(?P<half>[ap]m)?\s?"
    r"(?P<zone>(?:z|utc|gmt)?(?:(?P<east>[-+][0-9]{1,2}?):?(?P<east_minutes>[0-9]{2})?)?(?: utc)?)"
)
_WEEKDAY = r"(?:mon|tue|wed|thu|fri|sat|sun)[a-z]{0,6},? "
_BEFORE_CLOCK = r"^\s*(?P<sign>-)?|^\s*(?P<days>-?[0-9]+) days?,? \+?|[t:]|,? +(?:@ )?"
DATE = rf"(?i:(?:(?:{_WEEKDAY})?(?P<calendar>{CALENDAR}))?(?:(?:{_BEFORE_CLOCK}){_CLOCK})?)"

FLAG = r"(?: ?[*†‡]{1,3}| [bdeprufc]{1,3}| ?[(\[][a-z][)\]])"
"""A status after a value, such as Eurostat's p for provisional. Letters that are units are not."""


def number_pattern(mark: Mark, unit: str = UNIT) -> str:
    """A number with this decimal mark: perhaps grouped, signed or bracketed, and with a unit."""
    other = OTHER_MARK[mark]
    grouped = [f"[1-9][0-9]{{0,2}}(?:[{gap}][0-9]{{3}})+" for gap in (other, SPACES, APOSTROPHES)]
    if mark == ".":
        grouped.append("[1-9][0-9]?(?:,[0-9]{2})+,[0-9]{3}")  # Lakhs and crores.
    fraction = f"[{mark}][0-9]+"
    digits = (
        f"(?:(?:[0-9]+|{'|'.join(grouped)})(?:{fraction})?|{fraction})(?:[eE][{MINUSES}+]?[0-9]+)?"
    )
    gap, sign = f"[{SPACES}]*", f"[{MINUSES}+]"
    before, after = f"(?:{unit}{gap})?", f"(?:{gap}{unit})?"
    return (
        rf"(?:(?:{sign}{gap}{before}|{before}{sign}?){digits}{after}|{before}{digits}-"
        rf"|{before}\({gap}{before}{digits}{after}{gap}\){after})"
    )


ANY_NUMBER = f"(?:(?:{number_pattern('.')}|{number_pattern(',')}){FLAG}?)"

_LONGEST_VALUE = 80
_is_number = {mark: re.compile(f"{number_pattern(mark)}{FLAG}?").fullmatch for mark in OTHER_MARK}
_classify = re.compile(
    rf"(?P<number>-?[0-9]+\.?[0-9]*|(?=[^0-9]{{0,8}}[0-9]){ANY_NUMBER}|(?i:[-+]?inf(?:inity)?))"
    rf"|(?P<missing>{MISSING})|(?P<boolean>(?i:true|false))|(?P<date>{DATE})"
).fullmatch


def cell_type(cell: str) -> CellType:
    """What a cell, stripped of its padding, appears to hold."""
    if not cell:
        return "blank"
    match = _classify(cell) if len(cell) <= _LONGEST_VALUE else None
    return match.lastgroup if match else "word"  # type: ignore[return-value]


def shown_marks(cells: Iterable[str]) -> Counter[Mark]:
    """How many cells are numbers under one decimal mark alone: 1.5 is, but 1.500 and 15 are not."""
    shown: Counter[Mark] = Counter()
    for cell in cells:
        if ("." in cell or "," in cell) and len(cell) <= _LONGEST_VALUE:
            marks = [mark for mark, matches in _is_number.items() if matches(cell.strip())]
            if len(marks) == 1:
                shown[marks[0]] += 1
    return shown
