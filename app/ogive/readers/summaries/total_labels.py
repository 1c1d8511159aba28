"""The labels that announce a total or another summary, and the rows that have them."""

import math
import re
from collections.abc import Container, Iterator
from typing import NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Ints
from ogive.readers.cells.spelling import MISSING
from ogive.readers.layout.body import Body


class Strength(NamedTuple):
    """The digits that must agree to put a row with such a label in doubt, and to leave it out."""

    doubted_from: float
    shown_from: float


CERTAIN = Strength(0, 0)  # Closing balance
PLAIN = Strength(0, 0.5)  # Total
THIN = Strength(0, 2)  # Total Wine, in a row that lacks its other labels
WORD = Strength(1, 3)  # All, Mean
PHRASE = Strength(2, 3)  # Total Wine
BLANK = Strength(2, math.inf)  # No label at all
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
        ("sum", WORD, "all|overall|ensemble|world|summary|ergebnis|balance|saldo|kontostand"),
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


class Labelled(NamedTuple):
    column: int | None
    """None for rows that start with a blank, whose first word counts wherever it is."""
    text: str
    label: Label
    rows: Ints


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


def find_labelled(body: Body) -> list[Labelled]:
    """The rows that have each label. A row's first label counts."""
    is_free, found = np.ones(len(body), bool), []
    for column, cells in _words(body):
        labels = _labels_in(cells["text"]) | ({"": Label("sum", BLANK)} if column is None else {})
        cells = cells.filter(pl.col("text").is_in(list(labels))) if labels else cells[:0]
        for text, index in cells.group_by("text", maintain_order=True).all().iter_rows():
            at, label = np.array(index)[is_free[index]], labels[text]
            if len(index) == len(body) or not len(at):  # No summary fills its column.
                continue
            if column in body.profile.types and label.strength is not NAME:
                label = label._replace(strength=CERTAIN)  # It is no number or date.
            is_free[at] = False
            found.append(Labelled(column, text, label, at))
    return found


def _words(body: Body) -> Iterator[tuple[int | None, pl.DataFrame]]:
    """The cells that may be labels, each with the index of its row."""
    text, size = pl.col("text"), pl.col("text").str.len_bytes()
    for i in body.profile.searched(len(body.names)):
        if body.parsed(i).dtype == pl.String:
            cells = body.text(i).to_frame("text").with_row_index()
            # Searching a million dates is slow. A label starts with a letter, or differs from
            # most of them in length, as "2020 Total" does.
            is_odd = (text >= "A") | (size != size.head(99).median())
            yield i, cells.filter(is_odd) if i in body.profile.types else cells
    if len(index := body.parsed(0).is_null().arg_true().to_numpy().astype(int)):
        each = pl.all().str.strip_chars()
        words = pl.when(each.str.contains(r"\pL") & ~each.str.contains(f"^{MISSING}$")).then(each)
        yield None, body.take(index).select(text=pl.coalesce(words, pl.lit("")), index=index)


def _labels_in(cells: pl.Series) -> dict[str, Label]:
    # Most columns show all their labels early, which saves a search of every cell.
    texts = set(cells[:_SAMPLE].to_list()) - {None}
    if len(cells) > _SAMPLE:
        rest = cells.filter(~cells.is_in(list(texts)))
        texts |= set(rest.filter(rest.str.contains(rf"(?i)(?:^|[\s\pP])(?:{_ANY})(?:$|[\s\pP])")))
    found = sorted(text for text in texts if _find_word(text))
    others = set(cells.unique().str.strip_chars()) if any(" " in each for each in found) else ()
    return {text: label for text in found if (label := read_label(text, others))}
