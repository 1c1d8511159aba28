"""Rows of values that are data, told from a row of years that names the columns."""

import re
from itertools import pairwise

from ogive.readers.cells.spelling import cell_type
from ogive.readers.layout.profile import Profile, Row, cell, count_filled

is_year = re.compile(r"(?:18|19|20)[0-9]{2}|2100").fullmatch


def is_clearly_data(row: Row, profile: Profile) -> bool:
    """Whether a row is surely data: as full as the others, with no word where they have values."""
    values, words = profile.fit(row)
    is_full = count_filled(row) >= profile.filled
    return bool(values) and not words and is_full and not lists_years(row, profile)


def lists_years(row: Row, profile: Profile) -> bool:
    """Nearby years across a row name columns, unless the rows below hold years too."""
    columns = [i for i in profile.types if cell_type(cell(row, i)) == "number"]
    if len(columns) < 2 or not all(is_year(row[i]) for i in columns):
        return False
    are_near = all(abs(int(row[b]) - int(row[a])) <= 25 for a, b in pairwise(columns))
    return are_near and not hold_years(columns, row, profile)


def hold_years(columns: list[int], but: Row, profile: Profile) -> bool:
    others = [row for row in profile.rows if row is not but]
    return 2 * sum(all(is_year(cell(row, i)) for i in columns) for row in others) >= len(others)
