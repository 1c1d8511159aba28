"""Where a table starts, and which row names its columns."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ogive.data.names import fold
from ogive.data.table import Wanted
from ogive.problems import RequestError
from ogive.readers.cells.spelling import UNIT, cell_type
from ogive.readers.layout.row_profile import Row, RowProfile, cell, count_filled, profile_of, reach
from ogive.readers.layout.stacked import first_table, holds
from ogive.readers.options import FileOptions

# A key is named by a word such as year. A unit is short or plural: nm, sec, hours.
_names_a_key = re.compile(r"[^\W\d][^\d/(-]{2,}[^\W\ds]").fullmatch
_lists_units = re.compile(r"(?:units?|unité|einheit):?", re.I).fullmatch
_is_odd_name = re.compile(r"[%#$€£]|[A-Z][a-z]+").fullmatch
_is_comment = re.compile(r"#.|//|;|@[A-Z ]|```").match
_is_unit_or_rule = re.compile(rf"{UNIT}|\([^0-9]+\)|\[.*\]|[-=+:*]{{3,}}|--").fullmatch
_starts_like_number = re.compile(r"[<>≤≥~≈]|[-+]?[0-9][^=]*$").match
_MANY_WORDS = 4
"""Stray words in data are few and alike. Names, questions and dates of release all differ."""


class Header(NamedTuple):
    names: Row | None
    start: int
    """The index of the first row of data."""
    profile: RowProfile
    head: Sequence[Row]
    """The first rows, as far as they are of this table."""


def find_header(head: Sequence[Row], options: FileOptions, wanted: Wanted) -> Header:
    """`head` holds the first rows, blank ones included, after any that the caller skipped."""
    asked = {fold(name) for name in wanted.numbers if "column_" not in name}
    head = first_table(head, asked) if options.skip_footer is None else head
    profile = profile_of(head)
    if options.header is not None and options.skip_rows is not None:
        top = next(i for i, row in enumerate(head) if any(row))
        return Header(head[top] if options.header else None, top + options.header, profile, head)
    first_data = next((i for i, row in enumerate(head) if profile.is_data(row)), len(head))
    above = [i for i in range(first_data) if any(head[i])]
    at = None if options.header is False else _best_names(head, above, profile)
    if at is None:
        at = next((i for i, row in enumerate(head) if _may_be_data(row, profile)), 0)
        is_named = options.header or holds(head[at], asked)
        if options.header is False or not (is_named or _is_header(head[at], at, profile)):
            return Header(None, at, profile, head)
    # The nearest row with the requested names comes first, unless a gap or its width rules it out.
    extent = max(map(reach, [head[at], *profile.rows]))
    near = (i for i in above if holds(head[i], asked) and all(map(any, head[i:at])))
    near = (i for i in near if reach(head[i]) <= extent and _is_names(head[i], profile))
    named = min(near, key=lambda i: abs(i - at), default=at)
    start = _after_details(head, max(at, named), first_data, profile)
    names = list(head[named])
    names[0] = names[0].lstrip("# ") or names[0]
    for row in [*head[named + 1 : start][:1], *head[:named][-1:]]:  # The rows of one header.
        if _is_names(row, profile) and not profile.is_keyless(row) and row[0][:1] != "#":
            names = [name or cell(row, i) for i, name in enumerate(names)]
    return Header(names, start, profile, head)


def _may_be_data(row: Row, profile: RowProfile) -> bool:
    values, words = profile.fit(row)
    return profile.is_wide(row) and not (_is_comment(row[0]) and (words or not values))


def _is_names(row: Row, profile: RowProfile) -> bool:
    values, words = profile.fit(row)
    is_wordy = words > values or not profile.types or profile.is_keyless(row)
    # A column of values may be named by a sign, as Na or Unknown, or, as the first one, not at all.
    has_sign = len(row) > 1 and any(_is_odd_name(cell(row, i)) for i in profile.types)
    is_wordy |= not values and (has_sign or (not row[0] and all(row[1:]) and 0 in profile.types))
    is_wordy |= len(_words_among_values(row, profile)) >= _MANY_WORDS
    return profile.is_wide(row) and (is_wordy or profile.lists_years(row))


def _words_among_values(row: Row, profile: RowProfile) -> set[str]:
    texts = (cell(row, column) for column in profile.types)
    return {text for text in texts if cell_type(text) == "word" and text[0].isalpha()}


def _best_names(head: Sequence[Row], above: list[int], profile: RowProfile) -> int | None:
    """Of the rows above the data, the one that tells the most columns apart."""
    if not profile.types:
        return next((i for i in above if count_filled(head[i][1:]) + 1 >= profile.filled), None)
    width, extent = (max(map(measure, profile.rows)) for measure in (len, reach))
    ranks, block = {}, 0
    for previous, i in pairwise([-1, *above]):
        row, is_last = head[i], i == above[-1]
        # A blank row closes a block of titles, but may also follow a header that stands alone.
        if i > previous + 1:
            block += profile.filled == 1 or (previous > 0 and any(head[previous - 1]))
        # So does a setting with its value, such as "Latitude,40.5".
        if previous >= 0 and profile.is_keyless(head[previous]):
            block += "number" in map(cell_type, head[previous]) and not _lists_units(row[0])
        # A title with a comma, or a pair such as "Station,Oslo", is as wide as two columns.
        block += width == 2 and is_last and profile.is_keyless(row) and bool(_names_a_key(row[0]))
        is_comment = bool(_is_comment(row[0]))
        may_name = not is_comment or (count_filled(row) >= profile.filled and is_last)
        if may_name and _is_names(row, profile):
            distinct, is_all_words = len(set(row[1:extent]) - {""}), not profile.fit(row).values
            ranks[i] = (not is_comment, len(row) <= width or is_last, distinct, is_all_words, block)
    return max(ranks, key=ranks.__getitem__, default=None)


def _is_header(row: Row, at: int, profile: RowProfile) -> bool:
    """Judges a first row that is mostly values, and refuses one that could be either."""
    numbers = profile.numbers_in(row)
    counted = [str(i) for i in range(len(numbers) + 1)]
    counts_up = bool(numbers) and [row[i] for i in numbers] in (counted[:-1], counted[1:])
    if counts_up and not row[0]:
        return True
    has_label = len(numbers) < count_filled(row) and 0 not in profile.types
    may_be_scale = (len(numbers) > 2 and has_label) or (len(numbers) > 1 and counts_up)
    is_scale = may_be_scale and [r for r in profile.rows if _ascends(r, numbers)] == [row]
    if profile.fit(row).words or is_scale or (has_label and profile.has_odd_years(row)):
        raise RequestError(
            "ambiguous-file",
            f"Row {at + 1} could be the names of the columns or a row of data. Send header=true "
            "or header=false.",
        )
    return False


def _ascends(row: Row, columns: list[int]) -> bool:
    """Whether the cells are rising whole numbers, such as doses or percentiles."""
    texts = [cell(row, i).removesuffix("%") for i in columns]
    are_whole = all(text.isdecimal() and len(text) < 10 for text in texts)
    return are_whole and all(int(a) < int(b) for a, b in pairwise(texts))


def _after_details(head: Sequence[Row], at: int, first_data: int, profile: RowProfile) -> int:
    """The first row below the header and any units, codes or questions that follow it."""
    start, seen = at + 1, set()
    is_partial = len({cell(head[at], i) for i in profile.types} - {""}) < len(profile.types)
    for i, row in enumerate(head[start:first_data], start):
        words = _words_among_values(row, profile)
        dates = {cell(row, k) for k in profile.types if cell_type(cell(row, k)) == "date"}
        seen |= words | dates
        values, is_keyless = profile.fit(row).values, profile.is_keyless(row)
        if (
            _describes(row, profile)
            or (not values and (len(seen if dates else words) >= _MANY_WORDS))
            or (is_partial and profile.lists_years(row))
            or (is_keyless and start > at + 1 and profile.types[0] == "date" and row[0] in words)
        ):
            start = i + 1
        elif values and not is_keyless:
            break
    return start


def _describes(row: Row, profile: RowProfile) -> bool:
    """Unlike data with stray words, a row of units has no label, key or date of its own."""
    kinds = [cell_type(text) for text in row]
    others = {kind for text, kind in zip(row, kinds, strict=True) if not _is_unit_or_rule(text)}
    if others <= {"blank", "missing"}:
        return any(map(_is_unit_or_rule, row)) or (row[0] in ("", "-") and "-" in row[1:])
    words = {i: row[i] for i in profile.types if i < len(row) and kinds[i] == "word"}
    dated = {i for i, kind in profile.types.items() if kind == "date"}
    is_undated = len(set(words.values())) > 1 and not dated.isdisjoint(words)
    is_undated |= not row[0] and 0 in profile.types and bool(dated) and len(profile.types) > 2
    if is_undated and not profile.fit(row).values:
        return True
    if kinds[0] == profile.types.get(0) or "word" in (cell(kinds, i) for i in profile.labels):
        return False
    columns = [i for i in profile.types if i < len(row) and kinds[i] not in ("blank", "missing")]
    data = [other for other in profile.rows if other is not row]
    # A word that comes again further down, such as ND, stands for a value.
    unique = (text for i, text in words.items() if all(cell(other, i) != text for other in data))
    return 2 * sum(not _starts_like_number(text) for text in unique) > len(columns) and len(row) > 1
