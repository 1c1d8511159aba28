"""Where a table starts, and which row names its columns."""

import re
from collections.abc import Sequence
from itertools import pairwise, takewhile
from typing import NamedTuple

from ogive.problems import RequestError
from ogive.readers.cells.spelling import UNIT, cell_type
from ogive.readers.layout.profile import Profile, Row, cell, count_filled, profile_of
from ogive.readers.names import fold
from ogive.readers.options import FileOptions
from ogive.readers.table import Wanted

_is_year = re.compile(r"(?:18|19|20)[0-9]{2}|2100").fullmatch
_is_unit_or_rule = re.compile(rf"{UNIT}|\([^0-9]+\)|\[.*\]|[-=+:]{{3,}}|--").fullmatch
# A key is named by a word such as year. A unit is short or plural: nm, sec, hours.
_names_a_key = re.compile(r"[^\W\d][^\d/(-]{2,}[^\W\ds]").fullmatch
_is_odd_name = re.compile(r"[%#$€£]|[A-Z][a-z]+").fullmatch
_is_comment = re.compile(r"#.|//|;").match
_starts_like_number = re.compile(r"[<>≤≥~≈]|[-+]?[0-9]").match


class Header(NamedTuple):
    names: list[str] | None
    start: int
    """The index of the first row of data."""
    profile: Profile


def find_header(head: Sequence[Row], options: FileOptions, wanted: Wanted) -> Header:
    """`head` holds the first rows, blank ones included, after any that the caller skipped."""
    profile = profile_of(head)
    filled = [i for i, row in enumerate(head) if any(row)]
    if not filled:
        raise RequestError("no-data", "The file has no rows.")
    if options.header is not None and options.skip_rows is not None:
        top = filled[0]
        return Header(list(head[top]) if options.header else None, top + options.header, profile)

    first_sound = next((i for i in filled if _is_sound(head[i], profile)), len(head))
    above = [i for i in filled if i < first_sound]
    top = next((i for i in filled if _may_be_data(head[i], profile)), filled[0])
    asked = {fold(name) for name in (*wanted.numbers, *wanted.labels) if "column_" not in name}
    at = None if options.header is False else _best_names(head, above, profile)
    if at is None and options.header is not False:
        is_named = options.header or (asked and _holds(head[top], asked))
        at = top if is_named or _is_header(head, top, profile) else None
    named = None if at is None else _row_of(asked, head, at, first_sound, profile)
    last = top if named is None or at is None else max(at, named)
    if named is not None and last > first_sound:  # The request names a later table.
        first_sound = next((i for i in filled if i > last and _is_sound(head[i], profile)), last)
    elif options.skip_rows is None:
        _refuse_table_above(head, last)
    if options.skip_rows is None:
        _refuse_table_below(head, last, first_sound, profile)
    if named is None:
        return Header(None, top, profile)
    start = _after_descriptions(head, last, first_sound, profile)
    return Header(_names(head, named, start, profile), start, profile)


def _row_of(asked: set[str], head: Sequence[Row], at: int, sound: int, profile: Profile) -> int:
    """`at` or, if that lacks the names that the request gives, the row that has them."""
    if not (asked and profile.types) or _holds(head[at], asked):
        return at
    for i in range(max(at - 2, 0), len(head)):
        may_head = all(map(any, head[i:at])) if i < sound else not any(head[i - 1])
        if may_head and _holds(head[i], asked) and _is_names(head[i], profile):
            return i
    return at


def _holds(row: Row, names: set[str]) -> bool:
    return names <= {*map(fold, row), fold(row[0].lstrip("#"))}


def _is_sound(row: Row, profile: Profile) -> bool:
    """Whether a row is surely data: as full as the others, with no word where they have values."""
    values, words = profile.fit(row)
    is_full = count_filled(row) >= profile.filled
    return bool(values) and not words and is_full and not _lists_years(row, profile)


def _may_be_data(row: Row, profile: Profile) -> bool:
    values, words = profile.fit(row)
    if row[0].startswith("#") and (words or not values or count_filled(row) < profile.filled):
        return False
    return profile.is_wide(row) or (values > 0 and not words)


def _lists_years(row: Row, profile: Profile) -> bool:
    """Nearby years across a row name columns, unless the rows below hold years too."""
    columns = [i for i in profile.types if cell_type(cell(row, i)) == "number"]
    if len(columns) < 2 or not all(_is_year(row[i]) for i in columns):
        return False
    are_near = all(abs(int(row[b]) - int(row[a])) <= 25 for a, b in pairwise(columns))
    return are_near and not _hold_years(columns, row, profile)


def _hold_years(columns: list[int], but: Row, profile: Profile) -> bool:
    others = [row for row in profile.rows if row is not but]
    return 2 * sum(all(_is_year(cell(row, i)) for i in columns) for row in others) >= len(others)


def _is_names(row: Row, profile: Profile) -> bool:
    values, words = profile.fit(row)
    is_wordy = words > values or not profile.types or profile.is_keyless(row)
    # A column of values may be named by a sign, as Na or Unknown, or, as the first one, not at all.
    has_sign = len(row) > 1 and any(_is_odd_name(cell(row, i)) for i in profile.types)
    is_wordy |= not values and (has_sign or (not row[0] and all(row[1:]) and 0 in profile.types))
    return profile.is_wide(row) and (is_wordy or _lists_years(row, profile))


def _best_names(head: Sequence[Row], above: list[int], profile: Profile) -> int | None:
    """Of the rows above the data, the one that tells the most columns apart."""
    width = max(map(len, profile.rows))
    ranks = {}
    block = 0
    for previous, i in pairwise([-1, *above]):
        row = head[i]
        # A blank row closes a block of titles, but may also follow a header that stands alone.
        if i > previous + 1:
            block += profile.filled == 1 or (previous > 0 and any(head[previous - 1]))
        # A title with a comma, or a pair such as "Station,Oslo", is as wide as two columns.
        if width == 2 and i == above[-1] and 0 in profile.types and _names_a_key(row[0]):
            block += all(cell_type(head[j][0]) != profile.types[0] for j in above)
        is_comment = _is_comment(row[0])
        if is_comment and (
            count_filled(row) < profile.filled or (i != above[-1] and profile.types)
        ):
            continue
        if _is_names(row, profile) and not row[0].startswith("```"):
            distinct = len(set(row[1:width]) - {""}) if profile.types else 0
            is_all_words = not profile.fit(row).values
            ranks[i] = (not is_comment, len(row) <= width, distinct, is_all_words, block, -i)
    if not profile.types:
        return next((i for i in ranks if count_filled(head[i][1:]) + 1 >= profile.filled), None)
    return max(ranks, key=ranks.__getitem__, default=None)


def _is_header(head: Sequence[Row], top: int, profile: Profile) -> bool:
    """Judges a first row that is mostly values, and refuses one that could be either."""
    row = head[top]
    numbers = [i for i in profile.types if cell_type(cell(row, i)) == "number"]
    odd_years = bool(numbers) and all(_is_year(row[i]) for i in numbers)
    odd_years = odd_years and not _hold_years(numbers, row, profile)
    counts_up = [row[i] for i in numbers] in (
        [str(first + i) for i in range(len(numbers))] for first in (0, 1)
    )
    words = profile.fit(row).words
    if (words and odd_years) or (counts_up and numbers and not row[0]):
        return True
    has_label = len(numbers) < count_filled(row) and 0 not in profile.types
    heads_fractions = all(any(not cell(r, i).isdecimal() for r in profile.rows) for i in numbers)
    is_scale = has_label and [r for r in profile.rows if _ascends(r, numbers)] == [row]
    is_index = counts_up and len(numbers) > 1 and heads_fractions
    if words or (odd_years and has_label) or is_scale or is_index:
        raise RequestError(
            "ambiguous-file",
            f"Row {top + 1} could be the names of the columns or a row of data. Send header=true "
            "or header=false.",
        )
    return False


def _ascends(row: Row, columns: list[int]) -> bool:
    """Whether the cells are three or more rising whole numbers, such as doses or percentiles."""
    texts = [cell(row, i).removesuffix("%") for i in columns]
    if len(texts) < 3 or not all(text.isdecimal() and len(text) < 10 for text in texts):
        return False
    return all(int(a) < int(b) for a, b in pairwise(texts))


def _after_descriptions(head: Sequence[Row], at: int, first_sound: int, profile: Profile) -> int:
    """The first row below the header and any rows of units or other details that follow it."""
    start = _after_wordy_block(head, at + 1, first_sound, profile)
    is_partial = len({cell(head[at], i) for i in profile.types} - {""}) < len(profile.types)
    for i in range(start, first_sound):
        if not any(head[i]):
            continue
        # Once details have begun, those with a number, such as "Decimals,4", show by their key.
        has_begun = start > at + 1 and profile.types.get(0) == "date"
        is_detail = has_begun and profile.is_keyless(head[i]) and head[i][0][0].isalpha()
        is_years = is_partial and _lists_years(head[i], profile)
        if is_detail or is_years or _describes(head[i], profile):
            start = i + 1
        elif not profile.is_keyless(head[i]):
            break
    return start


def _after_wordy_block(head: Sequence[Row], start: int, first_sound: int, profile: Profile) -> int:
    """Stray words in data are few and alike. Questions, codes and dates of release all differ."""
    seen: set[str] = set()
    end = start
    for i in takewhile(lambda i: not profile.fit(head[i]).values, range(start, first_sound)):
        texts = {cell(head[i], column) for column in profile.types}
        words = {text for text in texts if cell_type(text) == "word" and text[0].isalpha()}
        dates = {text for text in texts if cell_type(text) == "date"}
        seen |= words | dates
        if len(words) >= 4 or (dates and len(seen) >= 4):
            end = i + 1
    return end


def _describes(row: Row, profile: Profile) -> bool:
    """Unlike data with stray words, a row of units has no label or key of its own."""
    kinds = [cell_type(text) for text in row]
    others = {kind for text, kind in zip(row, kinds, strict=True) if not _is_unit_or_rule(text)}
    if others <= {"blank", "missing"} and any(map(_is_unit_or_rule, row)):
        return True
    words = {i: row[i] for i in profile.types if i < len(row) and kinds[i] == "word"}
    is_undated = len(set(words.values())) > 1 and "date" in map(profile.types.get, words)
    if (is_undated and not profile.fit(row).values) or (words and len(row) == 1 < profile.filled):
        return True
    if any(kind == "word" for i, kind in enumerate(kinds) if i in profile.labels):
        return False
    if kinds[0] == profile.types.get(0):
        return False
    columns = [i for i in profile.types if i < len(row) and kinds[i] not in ("blank", "missing")]
    data = [other for other in profile.rows if other is not row]
    # A word that comes again further down, such as ND, stands for a value.
    unique = (text for i, text in words.items() if all(cell(other, i) != text for other in data))
    return 2 * sum(not _starts_like_number(text) for text in unique) > len(columns) and len(row) > 1


def _names(head: Sequence[Row], at: int, start: int, profile: Profile) -> list[str]:
    """A blank name is taken from a neighbouring row of a header that has several."""
    names = list(head[at])
    names[0] = names[0].lstrip("# ") or names[0]
    for row in [*head[at + 1 : start][:1], *head[max(at - 1, 0) : at]]:
        if _is_names(row, profile) and not profile.is_keyless(row) and row[0][:1] != "#":
            names = [name or cell(row, i) for i, name in enumerate(names)]
    return names


def _refuse_table_above(head: Sequence[Row], top: int) -> None:
    """The rows of another table must not be skipped as titles."""
    run = 0
    for row in head[:top]:
        is_figures = any(row) and row[0][:1] != "#" and [*map(cell_type, row)].count("number") > 1
        run = run + 1 if is_figures else 0
        if run == 3:
            raise _another_table(top)


def _refuse_table_below(head: Sequence[Row], top: int, first_sound: int, profile: Profile) -> None:
    """Nor may they be read as more of this one."""
    after_blank = False
    for i in range(first_sound, len(head) - 1):
        row = head[i]
        if not any(row):
            after_blank = True
        elif after_blank and profile.is_wide(row) and row[0][:1] != "#":
            after_blank = False
            values, words = profile.fit(row)
            is_new = words and not values and list(row) != list(head[top])
            if is_new and any(head[i + 1]) and _is_sound(head[i + 1], profile):
                raise _another_table(i)


def _another_table(row: int) -> RequestError:
    return RequestError(
        "ambiguous-file",
        f"The file seems to hold more than one table: another starts at row {row + 1}. Send "
        f"skip_rows={row} to read that one, or skip_rows=0 with skip_footer to read the first.",
    )
