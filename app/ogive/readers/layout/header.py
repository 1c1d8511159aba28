"""Where a table starts, and which row names its columns."""

import re
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

from ogive.data.names import fold
from ogive.problems import RequestError
from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.descriptions import after_descriptions
from ogive.readers.layout.profile import Profile, Row, cell, count_filled, profile_of, reach
from ogive.readers.layout.years import hold_years, is_clearly_data, is_year, lists_years
from ogive.readers.options import FileOptions

# A key is named by a word such as year. A unit is short or plural: nm, sec, hours.
_names_a_key = re.compile(r"[^\W\d][^\d/(-]{2,}[^\W\ds]").fullmatch
_lists_units = re.compile(r"(?:units?|unité|einheit):?", re.I).fullmatch
_is_odd_name = re.compile(r"[%#$€£]|[A-Z][a-z]+").fullmatch
_is_comment = re.compile(r"#.|//|;|@[A-Z ]").match


class Header(NamedTuple):
    names: list[str] | None
    start: int
    """The index of the first row of data."""
    profile: Profile


def find_header(head: Sequence[Row], options: FileOptions, asked: set[str]) -> Header:
    """`head` holds the first rows, blank ones included, after any that the caller skipped."""
    profile = profile_of(head)
    filled = [i for i, row in enumerate(head) if any(row)]
    if not filled:
        raise RequestError("no-data", "The file has no rows.")
    if options.header is not None and options.skip_rows is not None:
        top = filled[0]
        return Header(list(head[top]) if options.header else None, top + options.header, profile)

    first_data = next((i for i in filled if is_clearly_data(head[i], profile)), len(head))
    top = next((i for i in filled if _may_be_data(head[i], profile)), filled[0])
    if options.header is False:
        return Header(None, top, profile)
    at = _best_names(head, [i for i in filled if i < first_data], profile)
    if at is None:
        if not (options.header or _holds(head[top], asked) or _is_header(head, top, profile)):
            return Header(None, top, profile)
        at = top
    named = _row_of(asked, head[:first_data], at, profile)
    start = after_descriptions(head, max(at, named), first_data, profile)
    return Header(_names(head, named, start, profile), start, profile)


def _row_of(asked: set[str], above: Sequence[Row], at: int, profile: Profile) -> int:
    """The nearest row to `at` with the requested names, unless a gap or its width rules it out."""
    extent = max(map(reach, [*above[at : at + 1], *profile.rows]))
    for i in sorted(range(len(above)) if asked else (), key=lambda i: abs(i - at)):
        row = above[i]
        may_head = all(map(any, above[i:at])) and (i >= at or reach(row) <= extent)
        if may_head and _holds(row, asked) and _is_names(row, profile):
            return i
    return at


def _holds(row: Row, names: set[str]) -> bool:
    return bool(names) and names <= {*map(fold, row), fold(row[0].lstrip("#"))}


def _may_be_data(row: Row, profile: Profile) -> bool:
    values, words = profile.fit(row)
    return profile.is_wide(row) and not (_is_comment(row[0]) and (words or not values))


def _is_names(row: Row, profile: Profile) -> bool:
    values, words = profile.fit(row)
    is_wordy = words > values or not profile.types or profile.is_keyless(row)
    # A column of values may be named by a sign, as Na or Unknown, or, as the first one, not at all.
    has_sign = len(row) > 1 and any(_is_odd_name(cell(row, i)) for i in profile.types)
    is_wordy |= not values and (has_sign or (not row[0] and all(row[1:]) and 0 in profile.types))
    return profile.is_wide(row) and (is_wordy or lists_years(row, profile))


def _best_names(head: Sequence[Row], above: list[int], profile: Profile) -> int | None:
    """Of the rows above the data, the one that tells the most columns apart."""
    width = max(map(len, profile.rows))
    extent = max(map(reach, profile.rows))
    ranks = {}
    block = 0
    for previous, i in pairwise([-1, *above]):
        row = head[i]
        # A blank row closes a block of titles, but may also follow a header that stands alone.
        if i > previous + 1:
            block += profile.filled == 1 or (previous > 0 and any(head[previous - 1]))
        # So does a setting with its value, such as "Latitude,40.5".
        if previous >= 0 and profile.is_keyless(head[previous]):
            block += "number" in map(cell_type, head[previous])
        # A title with a comma, or a pair such as "Station,Oslo", is as wide as two columns.
        if width == 2 and i == above[-1] and 0 in profile.types and _names_a_key(row[0]):
            block += all(cell_type(head[j][0]) != profile.types[0] for j in above)
        is_comment = _is_comment(row[0])
        if is_comment and (
            count_filled(row) < profile.filled or (i != above[-1] and profile.types)
        ):
            continue
        if _is_names(row, profile) and not row[0].startswith("```"):
            distinct = len(set(row[1:extent]) - {""}) if profile.types else 0
            is_all_words = not profile.fit(row).values
            section = 0 if _lists_units(row[0]) else block
            fits = len(row) <= width or i == above[-1]
            ranks[i] = (not is_comment, fits, distinct, is_all_words, section, -i)
    if not profile.types:
        return next((i for i in ranks if count_filled(head[i][1:]) + 1 >= profile.filled), None)
    return max(ranks, key=ranks.__getitem__, default=None)


def _is_header(head: Sequence[Row], top: int, profile: Profile) -> bool:
    """Judges a first row that is mostly values, and refuses one that could be either."""
    row = head[top]
    numbers = [i for i in profile.types if cell_type(cell(row, i)) == "number"]
    odd_years = bool(numbers) and all(is_year(row[i]) for i in numbers)
    odd_years = odd_years and not hold_years(numbers, row, profile)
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


def _names(head: Sequence[Row], at: int, start: int, profile: Profile) -> list[str]:
    """A blank name is taken from a neighbouring row of a header that has several."""
    names = list(head[at])
    names[0] = names[0].lstrip("# ") or names[0]
    for row in [*head[at + 1 : start][:1], *head[max(at - 1, 0) : at]]:
        if _is_names(row, profile) and not profile.is_keyless(row) and row[0][:1] != "#":
            names = [name or cell(row, i) for i, name in enumerate(names)]
    return names
