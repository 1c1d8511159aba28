"""Notes and totals below a table. A row that could be data is kept, or the file is refused."""

import math
import re
from collections.abc import Callable, Sequence
from contextlib import suppress

import numpy as np

from ogive.problems import RequestError
from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.profile import Profile, Row, cell, count_filled
from ogive.readers.table import Column

TAIL_ROWS = 100

_TOTAL = (
    r"(?:(?:grand|sub|overall)[- ]?)?(?:total[se]?|sum|summe|summa|suma|somme|som|totaal|totalt"
    r"|(?:ins)?gesamt(?:summe|ergebnis)?|zusammen|razem|celkem|toplam|итого|всего|合計|合计|总计|합계)"
)
_AVERAGE = r"mean|average|avg|mittelwert|durchschnitt|moyenne|promedio"
_OTHER_SUMMARY = r"median|min(?:imum)?|max(?:imum)?|count|n|sd|std|st ?dev|std\.? dev\.?"
_is_total = re.compile(rf"\W*{_TOTAL}\W*", re.I).fullmatch
_is_subtotal = re.compile(rf"(?:.* )?{_TOTAL}\W*|\W*{_TOTAL}(?:\W*| (?:for|of) .*)", re.I).fullmatch
_may_be_total = re.compile(
    rf"^\W*(?:{_TOTAL}|(?:over)?all|ensemble|world|{_AVERAGE})\b|\b{_TOTAL}\W*$", re.I
).search
_is_statistic = re.compile(rf"(?:{_AVERAGE}|{_OTHER_SUMMARY})\W*", re.I).fullmatch
_is_summary = re.compile(r".*:|.*\b(?:rows|records)\b.*", re.I).fullmatch
_is_credit = re.compile(
    r"(?:(?:data )?sources?|(?:foot)?notes?|legend|quelle|stand|fuente|fonte|bron)\s*:|©"
    r"|copyright\b|(?:generated|exported|downloaded|extracted|last updated)\b.*[0-9:]",
    re.I,
).match
_is_note = re.compile(
    r"[#*†‡]+\s*[^\W\d][^/!?]*$|[(\[]?\w[)\]]\s|\(\d+ rows?|```|[-+_=]{4}|\x1a"
).match
# Published totals are often of figures that were rounded afterwards.
_ROUNDING = 0.005


def count_notes(tail: Sequence[Row], profile: Profile) -> int:
    """How many of the last rows are notes: none holds data, and the first is plainly a note."""
    end = len(tail)
    for i in reversed(range(len(tail))):
        row = tail[i]
        if not any(row) or _reads_as_note(row, profile):
            end = i
            continue
        values, words = profile.fit(row)
        if values and any(map(_is_total, row)) and first_total_label(tail[:i], profile) is None:
            return len(tail) - i - 1  # What holds no values below a total is no part of the table.
        is_flagged = values and profile.is_keyless(row) and row[0][0].isdigit()  # As 2023* is.
        if values > words or ((is_flagged or not words) and count_filled(row) >= profile.filled):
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


def is_plain_data(row: Row, profile: Profile) -> bool:
    """Whether a table that ends in this row has no notes or totals."""
    if not any(row) or _reads_as_note(row, profile) or _is_suspect(row, profile):
        return False
    values, words = profile.fit(row)
    return values > words


def first_total_label(rows: Sequence[Row], profile: Profile) -> int | None:
    """The first of the filled rows that is labelled as a total, in one of its first labels."""
    columns = sorted(profile.labels)[:4]
    totals = set(filter(_is_subtotal, {row[i] for i in columns for row in rows if i < len(row)}))
    filled = filter(any, rows) if totals else ()
    return next((i for i, row in enumerate(filled) if not totals.isdisjoint(row)), None)


def _is_suspect(row: Row, profile: Profile) -> bool:
    """Whether a last row might be a total or a summary."""
    labels = {i: text for i, text in enumerate(row) if cell_type(text) == "word"}
    if not labels:
        return count_filled(row) < profile.filled and not row[0]
    first = labels[min(labels)]
    return bool(_total_labels(labels) or _is_statistic(first) or _is_summary(first))


def _total_labels(labels: dict[int, str]) -> dict[int, str]:
    """A phrase that mentions a total counts only as the first label, and not in a remark."""
    first = min(labels)
    return {i: t for i, t in labels.items() if (_may_be_total if i == first else _is_total)(t)}


def count_totals(
    tail: Sequence[Row], rows: int, profile: Profile, column_at: Callable[[int], Column]
) -> int:
    """How many of the last rows sum up the others. `tail` ends the table, which has `rows` rows."""
    filled = [row for row in tail if any(row)]
    count = 0
    while count < min(len(filled), rows - 1, 8) and _is_suspect(filled[-1 - count], profile):
        count += 1
    _refuse_stragglers(tail, count, rows, profile)
    for size in range(count, 0, -1):
        is_apart = len(tail) > size and not any(tail[-size - 1])
        if _sums_up(filled[-size], rows - size, is_apart, profile, column_at):
            return size
    # Max may be a person, but not beside Min, unless the whole table is of such figures.
    firsts = {row[0] for row in filled[len(filled) - count :] if _is_statistic(row[0])}
    is_few = len(firsts) > 1 and count < min(rows - 1, 8)
    if is_few and not column_at(0).cells[: rows - count].is_in(firsts).any():
        raise _doubt(rows - count, "and the next are labelled like summaries", count)
    return 0


def _sums_up(
    row: Row, at: int, is_apart: bool, profile: Profile, column_at: Callable[[int], Column]
) -> bool:
    labels = {i: text for i, text in enumerate(row) if cell_type(text) == "word"}
    columns = [
        i for i, kind in profile.types.items() if kind == "number" == cell_type(cell(row, i))
    ]
    if not columns:
        return any(map(_is_total, labels.values())) and count_filled(row) < profile.filled
    if profile.is_keyless(row):
        return True
    is_average = any(re.match(_AVERAGE, text, re.I) for text in labels.values())
    agreements = (_agrees(column_at(i), at, is_average) for i in columns[:12])
    if not labels:
        if at > 2 and any(agreements):  # The other columns may hold means.
            raise _doubt(at, "has no label, but is the sum of the rows above")
        return False
    named = _total_labels(labels)
    is_plain = is_apart or any(map(_is_total, named.values())) or count_filled(row) < profile.filled
    if named and (any(agreements) if is_plain else at > 1 and all(agreements)):
        return True
    # A label that recurs, such as Total beside Male and Female, is one of the data's categories.
    recurs = any((column_at(i).cells[:at].str.strip_chars() == t).any() for i, t in named.items())
    if named and is_plain and not recurs:
        raise _doubt(at, "is labelled as a total, but is not the sum of the rows above")
    if is_apart and not recurs:
        raise _doubt(at, "follows a blank row, and is labelled like a summary")
    return False


def _agrees(column: Column, at: int, is_average: bool) -> bool:
    with suppress(RequestError), np.errstate(all="ignore"):
        values = column.numbers.values
        above = values[:at][~np.isnan(values[:at])]
        expected = above.sum() / (len(above) if is_average else 1)
        return expected != 0 and math.isclose(values[at], expected, rel_tol=_ROUNDING)
    return False


def _refuse_stragglers(tail: Sequence[Row], totals: int, rows: int, profile: Profile) -> None:
    """A few thin rows after a blank one may be details of the export or more of the data."""
    size = next((i for i, row in enumerate(reversed(tail[-10:])) if not any(row)), 0)
    if not 0 < size < rows:
        return
    thinnest = min(map(count_filled, profile.rows))
    is_thin = all(2 * count_filled(row) <= thinnest for row in tail[-size:])
    is_labelled = all("word" in map(cell_type, row) for row in tail[-size:])
    if is_thin and not (is_labelled and totals >= size):
        raise _doubt(rows - size, "follows a blank row, and fills few of the columns", size)


def _doubt(at: int, why: str, size: int = 1) -> RequestError:
    return RequestError(
        "ambiguous-file",
        f"Data row {at + 1} {why}. Send skip_footer=0 to keep it, or skip_footer={size} (more, if "
        "notes follow) to leave it out.",
    )
