"""Rows below a header that are no data: blanks, comments, repeats of it, and notes at the end."""

import re
from collections.abc import Sequence

import numpy as np
import polars as pl

from ogive.core.results import Mask
from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.body import Body
from ogive.readers.layout.row_profile import Row, RowProfile, cell, count_filled
from ogive.readers.layout.stacked import Break, find_breaks
from ogive.readers.summaries.total_labels import PLAIN, read_label

TAIL_ROWS = 100
_MOST_TITLES = 30
_is_credit = re.compile(
    r"(?:(?:data )?sources?|(?:foot)?notes?|legend|quelle|stand|fuente|fonte|bron)\s*:|©"
    r"|copyright\b|(?:generated|exported|downloaded|extracted|last updated)\b.*[0-9:]",
    re.I,
).match
_is_note = re.compile(
    r"[#*†‡]+\s*[^\W\d][^/!?]*$|[(\[]?\w[)\]]\s|\(\d+ rows?|```|[-+_=]{4}|\x1a"
).match
_is_detail = re.compile(r":$|\b(?:rows|records)\b", re.I).search


def find_asides(body: Body) -> tuple[Mask, Mask]:
    """The blank rows, and the comments and repeats. Each shows in the first column."""
    is_blank, is_aside = np.zeros((2, len(body)), bool)
    if body.is_plain:
        return is_blank, is_aside
    first, names, types = body.parsed(0), body.header.names, body.profile.types
    name = cell(names or (), 0)
    if first.dtype == pl.String:  # Spaces, tabs and "#" all sort before "$".
        may_be = (first < "$") | first.str.starts_with(name or "#")
    else:
        may_be = first.eq_missing(pl.Series([name]).cast(first.dtype, strict=False))
    if len(at := np.flatnonzero((may_be | first.is_null()).to_numpy())):
        cells = body.take(at)
        texts = [pl.col(column).str.strip_chars().fill_null("") for column in cells.columns]
        # Among labels, #ff0000 and #3 are data; among numbers, so are errors such as #REF!.
        aside = texts[0].str.contains(r"^#([^A-Z]|[A-Z][a-z]|$)" if 0 in types else r"^#[\s#]")
        if 0 not in types:
            others = [texts[i] for i in types if i < len(texts)] or texts[1:]
            aside &= pl.all_horizontal(bool(others), *(~t.str.contains("[0-9]") for t in others))
        if names and (types or len(names) > 1):
            aside |= pl.all_horizontal(t == name for t, name in zip(texts, names, strict=False))
        blank = pl.all_horizontal(text == "" for text in texts)
        is_blank[at], is_aside[at] = cells.select(blank=blank, aside=aside).to_numpy().T
    return is_blank, is_aside


def next_break(body: Body, is_blank: Mask) -> Break | None:
    """Where the next table starts. A blank row is passed over if numbers, not years, follow it."""
    if not (body.profile.types and is_blank.any()):
        return None
    starts = np.flatnonzero(is_blank[:-1] > is_blank[1:]) + 1
    has_number = pl.all().str.contains(r"^[^\pL#]*[0-9][^\pL]*$")
    has_number &= ~pl.all().str.contains(r"^(?:18|19|20)[0-9]{2}$")
    is_data = body.take(starts).select(pl.any_horizontal(has_number.fill_null(False)))
    places = np.unique(starts[~is_data.to_series().to_numpy(), None] + np.arange(-1, _MOST_TITLES))
    places = places[places < len(body)]
    found = next(find_breaks([body.header.names or ["#"], *body.rows(places)]), None)
    return found and found._replace(row=int(places[found.row - 1]))


def end_of_data(body: Body, is_blank: Mask, skip: int | None) -> int:
    """The number of rows above the notes, or above the last `skip` filled rows."""
    if skip is not None:
        return int(np.flatnonzero(~is_blank)[: -skip or None].max(initial=-1)) + 1
    end, profile = is_blank.tobytes().rfind(False) + 1, body.profile
    tail = body.rows(np.arange(max(end - 1, 0), end))
    if tail and (not profile.is_data(tail[0]) or _reads_as_note(tail[0], profile)):
        return end - _count_notes(body.rows(np.arange(max(end - TAIL_ROWS, 0), end)), profile)
    return end


def _count_notes(tail: Sequence[Row], profile: RowProfile) -> int:
    """Notes hold no data, and the first reads as a note or follows a blank row or a total."""
    end = len(tail)
    for i, row in reversed(list(enumerate(tail))):
        values, words = profile.fit(row)
        if not any(row) or _reads_as_note(row, profile):
            end = i
        elif values and i + 1 < end and (label := read_label(row[0])) and label.strength is PLAIN:
            return len(tail) - i - 1
        elif values > words or ((values or not words) and count_filled(row) >= profile.filled):
            break
    return len(tail) - end


def _reads_as_note(row: Row, profile: RowProfile) -> bool:
    column, text = next((i, text) for i, text in enumerate(row) if text)
    others = (cell(other, column) for other in profile.rows if other != row)
    values = profile.fit(row).values
    if _is_credit(text) or (_is_note(text) and not values):
        is_lesser = not values or count_filled(row) < profile.filled or ":" in text
        alike = [bool(_is_credit(other) or _is_note(other)) for other in others]
        return is_lesser and 2 * sum(alike) <= len(alike)
    if count_filled(row) > 1 or cell_type(text) != "word":
        return False
    is_sentence = len(text.split()) > 3
    if column in profile.types:
        return is_sentence or (profile.filled > 1 and column == 0)
    return is_sentence and profile.filled > 1 and all(len(text) > len(other) for other in others)


def count_odd_rows(body: Body, after_gap: int, is_labelled: Mask) -> int:
    """How many last rows could be notes or data: sparse ones that follow a gap or lack a key."""
    is_apart, profile = 0 < after_gap < min(len(body), 10), body.profile
    places = np.arange(max(len(body) - (after_gap if is_apart else 1), 0), len(body))
    last, thinnest = body.rows(places), min(map(count_filled, profile.rows))
    are_thin = [2 * count_filled(row) <= thinnest or bool(_is_detail(row[0])) for row in last]
    if is_apart and (is_labelled[places] | are_thin).all():
        return after_gap
    return sum(
        profile.is_keyless(row) and row[0][0].isalpha() and count_filled(row) < profile.filled
        for row in last[-1:]
    )
