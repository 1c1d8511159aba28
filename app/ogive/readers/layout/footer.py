"""Notes below a table. A row that could be data is no note."""

import re
from collections.abc import Sequence

import numpy as np

from ogive.core.results import Mask
from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.body import Body
from ogive.readers.layout.row_profile import Row, RowProfile, cell, count_filled
from ogive.readers.summaries.total_labels import PLAIN, read_label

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
    """None of them holds data, and the first is plainly a note, or follows a gap or a total."""
    end = len(tail)
    for i, row in reversed(list(enumerate(tail))):
        values, words = profile.fit(row)
        if not any(row) or _reads_as_note(row, profile):
            end = i
        elif values and i + 1 < end and _is_total(row) and not any(map(_is_total, tail[:i])):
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


def _is_total(row: Row) -> bool:
    return any(label.strength is PLAIN for label in map(read_label, row) if label)


def count_odd_rows(body: Body, after_gap: int, is_labelled: Mask) -> int:
    """The last rows that may be details of the export or data: thin ones with a gap or no key."""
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
