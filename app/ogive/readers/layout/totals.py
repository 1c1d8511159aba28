"""Rows that sum up the others, known by their labels and by their arithmetic."""

import math
import re
from collections.abc import Callable, Iterable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from ogive.core.results import Floats
from ogive.data.table import Column
from ogive.problems import RequestError
from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.profile import Profile, Row, cell, count_filled

Summary = Callable[[Floats], Any]

_TOTAL = (
    r"(?:(?:grand|sub|overall)[- ]?)?(?:total[se]?|sum|summe|summa|suma|somme|som|totaal|totalt"
    r"|(?:ins)?gesamt(?:summe|ergebnis)?|zusammen|razem|celkem|toplam|итого|всего|合計|合计|总计|합계)"
)
_AVERAGE = r"mean|average|avg|mittelwert|durchschnitt|moyenne|promedio"
_STATISTICS: dict[str, Summary] = {
    _AVERAGE: np.mean,
    "median": np.median,
    "min(?:imum)?": np.min,
    "max(?:imum)?": np.max,
    "count|n": len,
    r"sd|std|st ?dev|std\.? dev\.?|standard deviation": lambda values: values.std(ddof=1),
}
is_total = re.compile(rf"\W*{_TOTAL}\W*", re.I).fullmatch
_is_subtotal = re.compile(
    rf"(?:.* )?{_TOTAL}\W*|\W*{_TOTAL}(?:\W*| (?:for|of) .*)|opening balance\W*", re.I
).fullmatch
_may_be_total = re.compile(
    rf"^\W*(?:{_TOTAL}|(?:over)?all|ensemble|world|{_AVERAGE})\b|\b{_TOTAL}\W*$", re.I
).search
_is_balance = re.compile(
    r"(?:closing|ending) balance\W*|balance (?:carried forward|c/f)\W*|(?:end|schluss)saldo", re.I
).fullmatch
_is_statistic = re.compile(rf"(?:{'|'.join(_STATISTICS)})\W*", re.I).fullmatch
_may_be_name = re.compile("max|min|n|sd", re.I).fullmatch
_may_be_category = re.compile(r"m(?:ax|in)(?:imum)?\W*|n|sd", re.I).fullmatch
_is_summary = re.compile(r".*:|.*\b(?:rows|records)\b.*", re.I).fullmatch
# Published totals are often of figures that were rounded afterwards.
_ROUNDING = 0.005


def first_total_label(rows: Sequence[Row], profile: Profile) -> int | None:
    """The first of the filled rows that is labelled as a total, in one of its first labels."""
    columns = sorted(profile.labels)[:4]
    totals = set(filter(_is_subtotal, {row[i] for i in columns for row in rows if i < len(row)}))
    filled = filter(any, rows) if totals else ()
    return next((i for i, row in enumerate(filled) if not totals.isdisjoint(row)), None)


def may_sum_up(row: Row, profile: Profile) -> bool:
    """Whether a last row might be a total or a summary."""
    if not (labels := _labels(row)):
        return count_filled(row) < profile.filled and not row[0]
    first = labels[min(labels)]
    is_named = _is_statistic(first) or _is_summary(first) or _is_balance(first)
    return bool(is_named or _total_labels(labels))


def _labels(row: Row) -> dict[int, str]:
    return {i: text for i, text in enumerate(row) if cell_type(text) == "word"}


def _total_labels(labels: dict[int, str]) -> dict[int, str]:
    """A phrase that mentions a total counts only as the first label, and not in a remark."""
    first = min(labels)
    return {i: t for i, t in labels.items() if (_may_be_total if i == first else is_total)(t)}


def count_totals(
    tail: Sequence[Row], rows: int, profile: Profile, column_at: Callable[[int], Column]
) -> int:
    """How many of the last rows sum up the others. `tail` ends the table, which has `rows` rows."""
    filled = [row for row in tail if any(row)]
    count = 0
    while count < min(len(filled), rows - 1, 8) and may_sum_up(filled[-1 - count], profile):
        count += 1
    _refuse_stragglers(tail, count, rows, profile)
    for size in range(count, 0, -1):
        is_apart = len(tail) > size and not any(tail[-size - 1])
        if _sums_up(filled[-size:], rows - size, is_apart, profile, column_at):
            return size
    # Max may be a person, but not beside Min, unless the whole table is of such figures.
    firsts = {row[0] for row in filled[len(filled) - count :] if _is_statistic(row[0])}
    is_few = len(firsts) > 1 and count < min(rows - 1, 8)
    if is_few and not column_at(0).cells[: rows - count].is_in(firsts).any():
        raise doubt(rows - count, "and the next are labelled like summaries", count)
    return 0


def _sums_up(
    last: Sequence[Row],
    at: int,
    is_apart: bool,
    profile: Profile,
    column_at: Callable[[int], Column],
) -> bool:
    """Judges the first of the `last` rows, which has `at` rows above it."""
    row, labels = last[0], _labels(last[0])
    columns = [
        i for i, kind in profile.types.items() if kind == "number" == cell_type(cell(row, i))
    ]
    if not columns:
        return any(map(is_total, labels.values())) and count_filled(row) < profile.filled
    if profile.is_keyless(row):
        return True
    summary = _summary_named(labels)
    agreements = (_agrees(column_at(i), at, summary) for i in columns[:12])
    if not labels:
        if at > 2 and any(agreements):  # The other columns may hold means.
            raise doubt(at, "has no label, but is the sum of the rows above")
        return False
    named, first = _total_labels(labels), min(labels)
    is_plain = is_apart or any(map(is_total, named.values())) or count_filled(row) < profile.filled
    if named and (any(agreements) if is_plain else at > 1 and all(agreements)):
        return True
    # A label that recurs, such as Total beside Male and Female, is one of the data's categories.
    if any(
        (column_at(i).cells[:at].str.strip_chars() == labels[i]).any() for i in named or [first]
    ):
        return False
    if _is_balance(labels[first]):
        return True
    if not named and _is_statistic(labels[first]) and at > 2 and all(agreements):
        is_close = len(columns) > 1 or _is_precise(column_at(columns[0]).numbers.values[at])
        if is_close and not _may_be_category(labels[first]):
            return True
        if is_close or not _may_be_name(labels[first]):
            raise doubt(at, "may be data, but holds that statistic of the rows above", len(last))
    if named and is_plain:
        raise doubt(at, "is labelled as a total, but is not the sum of the rows above", len(last))
    if is_apart:
        raise doubt(at, "follows a blank row, and is labelled like a summary", len(last))
    return False


def _summary_named(labels: dict[int, str]) -> Summary:
    """Further labels may be units or codes, such as min and SD."""
    if any(re.match(_AVERAGE, label, re.I) for label in labels.values()):
        return np.mean
    first = labels[min(labels)] if labels and not _total_labels(labels) else ""
    named = (each for name, each in _STATISTICS.items() if re.match(rf"(?:{name})\b", first, re.I))
    return next(named, np.sum)


def _is_precise(value: float) -> bool:
    """Whether it has three digits or more, and so seldom matches another by chance."""
    return len(f"{abs(value):.6e}".partition("e")[0].rstrip("0")) > 3


def _agrees(column: Column, at: int, summary: Summary) -> bool:
    with suppress(RequestError), np.errstate(all="ignore"):
        values = column.numbers.values
        above = values[:at][~np.isnan(values[:at])]
        expected = summary(above) if len(above) > 1 else above.sum()
        return expected != 0 and math.isclose(values[at], expected, rel_tol=_ROUNDING)
    return False


def ends_that_sum_up(columns: Iterable[Column]) -> set[int]:
    """0 and -1, if in some column the first or the last row is the sum of all the others.

    This finds a total whatever its label, so it must be an exact match over three rows or more.
    """
    ends = set()
    for column in columns:
        with suppress(RequestError), np.errstate(all="ignore"):
            if len(column) < 4 or column.kind != "number":
                continue
            values = column.numbers.values
            total = float(np.add.reduce(values))
            half = (float(np.nansum(values)) if math.isnan(total) else total) / 2
            for end in (0, -1):
                is_sum = math.isclose(values[end], half) and _is_precise(values[end])
                if is_sum and np.count_nonzero(np.abs(values) > 0) > 3:
                    ends.add(end)
    return ends


def _refuse_stragglers(tail: Sequence[Row], totals: int, rows: int, profile: Profile) -> None:
    """A few thin rows after a blank one may be details of the export or more of the data."""
    size = next((i for i, row in enumerate(reversed(tail[-10:])) if not any(row)), 0)
    if not 0 < size < rows:
        return
    thinnest = min(map(count_filled, profile.rows))
    is_thin = all(2 * count_filled(row) <= thinnest for row in tail[-size:])
    is_labelled = all("word" in map(cell_type, row) for row in tail[-size:])
    if is_thin and not (is_labelled and totals >= size):
        raise doubt(rows - size, "follows a blank row, and fills few of the columns", size)


def doubt(at: int, why: str, size: int = 1) -> RequestError:
    return RequestError(
        "ambiguous-file",
        f"Data row {at + 1} {why}. Send skip_footer=0 to keep it, or skip_footer={size} (more, if "
        "notes follow) to leave it out.",
    )
