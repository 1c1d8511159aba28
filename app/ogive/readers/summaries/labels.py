"""The labels that announce a total or another summary."""

import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Floats

Summary = Callable[[Floats], Any]

_TOTALS = (
    "total|totals|totale|totalt|totaal|subtotal|sum|summe|zwischensumme|summa|suma|somme|gesamt"
    "|insgesamt|gesamtsumme|gesamtergebnis|zusammen|razem|celkem|toplam|aggregated|итого|всего"
    "|合計|小計|合计|总计|합계"
)
_BALANCES = "opening balance|closing balance|ending balance|balance carried forward|endsaldo"
_SUMMARIES: dict[str, Summary] = {
    f"{_TOTALS}|{_BALANCES}|all|overall|ensemble|world|ergebnis": np.sum,
    "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio": np.mean,
    "median": np.median,
    "minimum|min": np.min,
    "maximum|max": np.max,
    "count|records|rows|n": len,
    "standard deviation|std dev|stddev|stdev|std|sd": lambda values: values.std(ddof=1),
}
_MEANINGS = {word: summary for words, summary in _SUMMARIES.items() for word in words.split("|")}
_MAY_BE_NAMES = {"max", "maximum", "min", "minimum", "n", "sd"}
_ANY = "|".join(_MEANINGS)
_find_word = re.compile(
    rf"^\W*(?:(?:grand|sub|overall|sous)[- ]?)?({_ANY})\b|\b({_ANY})\W*$", re.I
).search

SIGNS = {
    # A short word shows too often to be of use, unless it starts a line.
    ("\n" * (len(word) < 3 and word.isascii()) + spelling).encode()
    for word in _MEANINGS
    if not any(other in word for other in _MEANINGS if len(other) > 2 and other != word)
    for spelling in (word, word.title(), word.capitalize(), word.upper())
}
"""Text that holds none of these has no summary's label."""

_SAMPLE = 300


class Label(NamedTuple):
    summary: Summary
    is_total: bool = False
    """Whether it has a word that can only mean a total, unlike All or World."""
    is_plain: bool = False
    """Whether it also names nothing else, unlike Total Wine."""
    is_balance: bool = False
    may_be_name: bool = False
    """As Max and N may be."""
    is_phrase: bool = False


def read_label(text: str, others: Container[str] = ()) -> Label | None:
    """`others` are the labels of its column: beside North, North Total is plainly a total."""
    text = text.strip()
    if len(text) > 200 or not (found := _find_word(text)):
        return None
    word, rest = (found[1] or found[2]).lower(), text[: found.start()] + text[found.end() :]
    summary = _MEANINGS.get(word, np.sum)
    subject = re.sub(r"^\W*(?:(?:for|of) )?|[ :)-]*$", "", rest)
    is_plain = not subject or rest.startswith(":") or subject in others
    if summary is not np.sum and not is_plain and not (found[1] and summary is np.mean):
        return None
    is_total, is_balance = word in _TOTALS.split("|"), word in _BALANCES.split("|")
    may_be_name = word in _MAY_BE_NAMES
    return Label(summary, is_total, is_total and is_plain, is_balance, may_be_name, not is_plain)


def find_labels(cells: pl.Series) -> dict[str, Label]:
    """Those of a column's cells that may announce a summary."""
    # Most columns show all their labels early, which saves a search of every cell.
    texts = set(cells[:_SAMPLE].to_list()) - {None}
    rest = cells.filter(~cells.is_in(list(texts))) if len(cells) > _SAMPLE else cells[:0]
    if len(rest):
        texts |= set(rest.filter(rest.str.contains(rf"(?i)(?:^|[\s\pP])(?:{_ANY})(?:$|[\s\pP])")))
    found = sorted(text for text in texts if _find_word(text))
    others = set(cells.unique().str.strip_chars()) if any(" " in each for each in found) else ()
    return {text: label for text in found if (label := read_label(text, others))}
