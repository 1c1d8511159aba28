"""Units, codes and questions between a header and its data."""

import re
from collections.abc import Sequence
from itertools import takewhile

from ogive.readers.cells.spelling import UNIT, cell_type
from ogive.readers.layout.profile import Profile, Row, cell
from ogive.readers.layout.years import lists_years

_is_unit_or_rule = re.compile(rf"{UNIT}|\([^0-9]+\)|\[.*\]|[-=+:*]{{3,}}|--").fullmatch
_starts_like_number = re.compile(r"[<>≤≥~≈]|[-+]?[0-9][^=]*$").match


def after_descriptions(head: Sequence[Row], at: int, first_data: int, profile: Profile) -> int:
    """The first row below the header and any rows of units or other details that follow it."""
    start = _after_wordy_block(head, at + 1, first_data, profile)
    is_partial = len({cell(head[at], i) for i in profile.types} - {""}) < len(profile.types)
    for i in range(start, first_data):
        if not any(head[i]):
            continue
        # Once details have begun, those with a number, such as "Decimals,4", show by their key.
        has_begun = start > at + 1 and profile.types.get(0) == "date"
        is_detail = has_begun and profile.is_keyless(head[i]) and head[i][0][0].isalpha()
        is_years = is_partial and lists_years(head[i], profile)
        if is_detail or is_years or _describes(head[i], profile):
            start = i + 1
        elif not profile.is_keyless(head[i]):
            break
    return start


def _after_wordy_block(head: Sequence[Row], start: int, first_data: int, profile: Profile) -> int:
    """Stray words in data are few and alike. Questions, codes and dates of release all differ."""
    seen: set[str] = set()
    end = start
    for i in takewhile(lambda i: not profile.fit(head[i]).values, range(start, first_data)):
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
    if is_undated and not profile.fit(row).values:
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
