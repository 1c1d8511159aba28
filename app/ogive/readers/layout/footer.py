"""Notes below a table. A row that could be data is no note."""

import re
from collections.abc import Sequence

from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.profile import Profile, Row, cell, count_filled
from ogive.readers.summaries.labels import read_label

TAIL_ROWS = 100

_is_credit = re.compile(
    r"(?:(?:data )?sources?|(?:foot)?notes?|legend|quelle|stand|fuente|fonte|bron)\s*:|©"
    r"|copyright\b|(?:generated|exported|downloaded|extracted|last updated)\b.*[0-9:]",
    re.I,
).match
_is_note = re.compile(
    r"[#*†‡]+\s*[^\W\d][^/!?]*$|[(\[]?\w[)\]]\s|\(\d+ rows?|```|[-+_=]{4}|\x1a"
).match
_is_detail = re.compile(r":$|\b(?:rows|records)\b", re.I).search


def count_notes(tail: Sequence[Row], profile: Profile) -> int:
    """How many of the last rows are notes: none holds data, and the first is plainly a note."""
    end = len(tail)
    for i in reversed(range(len(tail))):
        row = tail[i]
        if not any(row) or _reads_as_note(row, profile):
            end = i
            continue
        values, words = profile.fit(row)
        if values and i + 1 < end and _is_total(row) and not any(map(_is_total, tail[:i])):
            return len(tail) - i - 1  # What holds no values below a total is no part of the table.
        if values > words or ((values or not words) and count_filled(row) >= profile.filled):
            break
    return len(tail) - end


def _reads_as_note(row: Row, profile: Profile) -> bool:
    column, text = next((i, text) for i, text in enumerate(row) if text)
    others = [cell(other, column) for other in profile.rows if other != row]
    values = profile.fit(row).values
    if _is_credit(text) or (_is_note(text) and not values):
        is_lesser = not values or count_filled(row) < profile.filled or ":" in text
        labels = [other for other in others if _is_credit(other) or _is_note(other)]
        return is_lesser and 2 * len(labels) <= len(others)
    if count_filled(row) > 1 or cell_type(text) != "word":
        return False
    is_sentence = len(text.split()) > 3
    if column in profile.types:
        return is_sentence or (profile.filled > 1 and column == 0)
    return is_sentence and profile.filled > 1 and all(len(text) > len(other) for other in others)


def _is_total(row: Row) -> bool:
    return any(label.is_plain for label in map(read_label, row) if label)


def are_thin(rows: Sequence[Row], profile: Profile) -> bool:
    """A few thin rows after a blank one may be details of the export, or more of the data."""
    thinnest = min(map(count_filled, profile.rows))
    return all(2 * count_filled(row) <= thinnest or _is_detail(row[0]) for row in rows)
