"""What a table's ordinary rows look like, so that titles, headers and notes stand out."""

import re
from collections.abc import Sequence
from itertools import islice, pairwise, zip_longest
from statistics import median_high
from typing import NamedTuple

from ogive.problems import RequestError
from ogive.readers.cells.spelling import CellType, cell_type

Row = Sequence[str]
"""Cells stripped of their padding."""

HEAD_ROWS = 200
"""Filled rows, comments aside, within which the header is sought."""

_VALUES: tuple[CellType, ...] = ("number", "date", "boolean")
_SAMPLE = 20
_LABEL_COLUMNS = 3
is_year = re.compile(r"(?:18|19|20)[0-9]{2}|2100").fullmatch
_is_period = re.compile(r"(?:19|20)[0-9]{2}(?:$|[-/])|[0-9]+[-/.][0-9]+[-/.]").match


class RowFit(NamedTuple):
    values: int
    words: int


class RowProfile(NamedTuple):
    rows: list[Row]
    """Some ordinary rows."""
    types: dict[int, CellType]
    """The columns that hold values, with the type of each."""
    labels: set[int]
    """The columns that hold words."""
    filled: int
    """How many cells a row usually fills."""

    @property
    def values(self) -> set[str]:
        return {cell(row, i) for row in self.rows for i in self.types}

    def is_key(self, column: int) -> bool:
        """Whether it tells rows apart, with words, days or years."""
        periods = sum(bool(_is_period(cell(row, column))) for row in self.rows)
        return column in self.labels or 2 * periods > len(self.rows)

    def fit(self, row: Row) -> RowFit:
        """In the columns of values: how many of its cells have the right type, and how many not."""
        values = words = 0
        for column, expected in self.types.items():
            found = cell_type(cell(row, column))
            values += found == expected
            words += found not in (expected, "blank", "missing")
        return RowFit(values, words)

    def is_wide(self, row: Row) -> bool:
        """A title fills a cell or two. The first name of a header is often blank, and counts."""
        return any(row) and 2 * (1 + count_filled(row[1:])) > self.filled

    def is_keyless(self, row: Row) -> bool:
        """Whether the row has a word where the others start with a number or a date."""
        return 0 in self.types and cell_type(row[0]) == "word"

    def is_data(self, row: Row) -> bool:
        """Whether it surely is: as full as the others, with no word where they have values."""
        values, words = self.fit(row)
        is_full = count_filled(row) >= self.filled
        return bool(values) and not words and is_full and not self.lists_years(row)

    def numbers_in(self, row: Row) -> list[int]:
        return [i for i in self.types if cell_type(cell(row, i)) == "number"]

    def has_odd_years(self, row: Row) -> bool:
        """Whether its numbers are all years, unlike those of most rows."""
        columns = self.numbers_in(row)
        others = (all(is_year(cell(r, i)) for i in columns) for r in self.rows if r is not row)
        return all(is_year(row[i]) for i in columns) and 2 * sum(others) < len(self.rows) - 1

    def lists_years(self, row: Row) -> bool:
        years = [int(row[i]) for i in self.types if is_year(cell(row, i))]
        are_near = len(years) > 1 and all(abs(a - b) <= 25 for a, b in pairwise(years))
        return are_near and self.has_odd_years(row)

    def searched(self, width: int) -> list[int]:
        """The columns in which the label of a summary is sought."""
        return sorted({0, *sorted(i for i in self.labels if i < width)[:_LABEL_COLUMNS]})


def profile_of(head: Sequence[Row]) -> RowProfile:
    """Drawn from the end of the first rows, which is the furthest from any titles."""
    filled = [row for row in head if any(row)]
    if not filled:
        raise RequestError("no-data", "The file has no rows.")
    rows = [row for row in filled if not row[0].startswith("#")]
    if rows in ([], filled[:1]):  # Every label starts so, as colours and tags do.
        rows = filled
    with_values = (row for row in reversed(rows) if any(map(is_value, row)))
    rows = list(islice(with_values, _SAMPLE)) or rows[-_SAMPLE:]
    if rows[2:] and len(rows[-1]) >= 2 * max(map(len, rows[:-1])) > 2:
        rows.pop()  # A logger's first line, with its model and serial number.
    counts = [*map(count_filled, rows)]
    # Titles and notes may outnumber the rows of a short table, but are narrower.
    wide = [count for count in counts if 2 * count > max(counts)]
    usual = median_high(wide if len(counts) < _SAMPLE else counts)
    rows = [row for row in rows if 2 * count_filled(row) > usual]
    types: dict[int, CellType] = {}
    labels = set()
    for column, cells in enumerate(zip_longest(*rows, fillvalue="")):
        kinds = [*map(cell_type, cells)]
        commonest = max(_VALUES, key=kinds.count)
        if kinds.count(commonest) >= max(kinds.count("word"), 1):
            types[column] = commonest
        elif "word" in kinds:
            labels.add(column)
    return RowProfile(rows, types, labels, usual)


def is_value(text: str) -> bool:
    return cell_type(text) in _VALUES


def cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def reach(row: Row) -> int:
    """The number of cells up to the last one that is filled."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)
