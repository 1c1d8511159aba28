"""The labels that announce a total or another summary."""

import re
from collections.abc import Callable, Container
from typing import Any, NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Floats

Summary = Callable[[Floats], Any]

_TOTAL = (
    r"(?:(?:grand|sub|overall)[- ]?|sous-|zwischen)?(?:total[se]?|sum|summe|summa|suma|somme|totaal"
    r"|totalt|(?:ins)?gesamt(?:summe|ergebnis)?|zusammen|razem|celkem|toplam|aggregated"
    r"|итого|всего|合計|小計|合计|总计|합계)"
)
_BALANCE = r"(?:opening|closing|ending) balance|balance (?:carried|brought) forward|endsaldo"
_SUMMARIES: dict[str, Summary] = {
    f"{_TOTAL}|(?:over)?all|ensemble|world|ergebnis|result|{_BALANCE}": np.sum,
    "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio": np.mean,
    "median": np.median,
    "min(?:imum)?": np.min,
    "max(?:imum)?": np.max,
    "count|records|rows|n": len,
    r"std\.? ?dev|st ?dev|std|sd|standard deviation": lambda values: values.std(ddof=1),
}
_ANY = "|".join(_SUMMARIES)
_find_word = re.compile(rf"^\W*({_ANY})\b|\b({_ANY})\W*$", re.I).search
_is_total = re.compile(_TOTAL, re.I).fullmatch
_is_balance = re.compile(_BALANCE, re.I).fullmatch
_may_be_name = re.compile("m(?:ax|in)(?:imum)?|n|sd", re.I).fullmatch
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
    word, rest = found[1] or found[2], text[: found.start()] + text[found.end() :]
    summary = next(each for words, each in _SUMMARIES.items() if re.fullmatch(words, word, re.I))
    subject = re.sub(r"^\W*(?:(?:for|of) )?|[ :)-]*$", "", rest)
    is_plain = not subject or rest.startswith(":") or subject in others
    if summary is not np.sum and not is_plain and not (found[1] and summary is np.mean):
        return None
    is_total, is_balance = bool(_is_total(word)), bool(_is_balance(word))
    may_be_name = bool(_may_be_name(word))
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
