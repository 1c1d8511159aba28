"""The labels that announce a total or another summary."""

import math
import re
from collections.abc import Container
from typing import NamedTuple

import polars as pl


class Strength(NamedTuple):
    """The digits that must agree to put a row with such a label in doubt, and to leave it out."""

    doubted_from: float
    shown_from: float


CERTAIN = Strength(0, 0)
PLAIN = Strength(0, 0.5)  # Total
WORD = Strength(1, 3)  # All, Mean
PHRASE = Strength(2, 3)  # Total Wine
LAST_BLANK = Strength(1, math.inf)
BLANK = Strength(2, math.inf)
NAME = Strength(3, math.inf)  # Max, N

_TOTALS = (
    "total|totals|totale|totalt|totaal|subtotal|sum|summe|zwischensumme|summa|suma|somme|gesamt"
    "|insgesamt|gesamtsumme|gesamtergebnis|zusammen|razem|celkem|toplam|aggregated|итого|всего"
    "|合計|小計|合计|总计|합계"
)
_BALANCES = "opening balance|closing balance|ending balance|balance carried forward|endsaldo"
_MEANINGS = {
    word: (summary, strength)
    for summary, strength, words in [
        ("sum", CERTAIN, _BALANCES),
        ("sum", PLAIN, _TOTALS),
        ("sum", WORD, "all|overall|ensemble|world|ergebnis|balance|saldo|kontostand"),
        ("mean", WORD, "mean|average|avg|mittelwert|durchschnitt|moyenne|promedio"),
        ("median", WORD, "median"),
        ("count", WORD, "count|records|rows"),
        ("std", WORD, "standard deviation|std dev|stddev|stdev|std"),
        ("min", NAME, "minimum|min"),
        ("max", NAME, "maximum|max"),
        ("count", NAME, "n"),
        ("std", NAME, "sd"),
    ]
    for word in words.split("|")
}
WORDS = list(_MEANINGS)
_ANY = "|".join(WORDS)
_find_word = re.compile(
    rf"^\W*(?:(?:grand|sub|overall|sous)[- ]?)?({_ANY})\b|\b({_ANY})\W*$", re.I
).search
_SAMPLE = 300


class Label(NamedTuple):
    summary: str
    """The name of its method in Polars."""
    strength: Strength
    says_total: bool = False


def read_label(text: str, others: Container[str] = ()) -> Label | None:
    """`others` are the labels of its column: beside North, North Total is plainly a total."""
    text = text.strip()
    if len(text) > 200 or not (found := _find_word(text)):
        return None
    summary, strength = _MEANINGS.get((found[1] or found[2]).lower(), ("sum", WORD))
    rest = text[: found.start()] + text[found.end() :]
    subject = re.sub(r"^\W*(?:(?:for|of) )?|[ :)-]*$", "", rest)
    if not subject or rest.startswith(":") or subject in others or strength is CERTAIN:
        return Label(summary, strength, strength is PLAIN)
    is_phrase = summary == "sum" or (summary == "mean" and found[1])
    return Label(summary, PHRASE, strength is PLAIN) if is_phrase else None


def find_labels(cells: pl.Series) -> dict[str, Label]:
    """Those of a column's cells that may announce a summary."""
    # Most columns show all their labels early, which saves a search of every cell.
    texts = set(cells[:_SAMPLE].to_list()) - {None}
    if len(cells) > _SAMPLE:
        rest = cells.filter(~cells.is_in(list(texts)))
        texts |= set(rest.filter(rest.str.contains(rf"(?i)(?:^|[\s\pP])(?:{_ANY})(?:$|[\s\pP])")))
    found = sorted(text for text in texts if _find_word(text))
    others = set(cells.unique().str.strip_chars()) if any(" " in each for each in found) else ()
    return {text: label for text in found if (label := read_label(text, others))}
