"""What a table's ordinary rows look like, so that titles, headers and notes stand out."""

import re
from collections import Counter
from collections.abc import Iterator, Sequence
from itertools import islice, zip_longest
from statistics import median_high
from typing import NamedTuple

from ogive.readers.cells.spelling import CellType, cell_type

Row = Sequence[str]
"""Cells stripped of their padding."""

HEAD_ROWS = 200
"""Filled rows, comments aside, within which the header is sought."""

_VALUES = ("number", "date", "boolean")
_SAMPLE = 20
_is_period = re.compile(r"(?:19|20)[0-9]{2}(?:$|[-/])|[0-9]+[-/.][0-9]+[-/.]").match


class Fit(NamedTuple):
    """A row's cells in the columns that hold values: those of the right type, and the others."""

    values: int
    words: int


class Profile(NamedTuple):
    rows: list[Row]
    """Some ordinary rows."""
    types: dict[int, CellType]
    """The columns that hold values, with the type of each."""
    labels: set[int]
    """The columns that hold words."""
    filled: int
    """How many cells a row usually fills."""

    def is_key(self, column: int) -> bool:
        """Whether it tells rows apart, with words, days or years."""
        periods = sum(bool(_is_period(cell(row, column))) for row in self.rows)
        return column in self.labels or 2 * periods > len(self.rows)

    def fit(self, row: Row) -> Fit:
        values = words = 0
        for column, expected in self.types.items():
            found = cell_type(cell(row, column))
            values += found == expected
            words += found not in (expected, "blank", "missing")
        return Fit(values, words)

    def is_wide(self, row: Row) -> bool:
        """A title fills a cell or two. The first name of a header is often blank, and counts."""
        return 2 * (1 + count_filled(row[1:])) > self.filled

    def is_keyless(self, row: Row) -> bool:
        """Whether the row has a word where the others start with a number or a date."""
        return 0 in self.types and cell_type(row[0]) == "word"


def profile_of(head: Sequence[Row]) -> Profile:
    """Drawn from the end of the first rows, which is the furthest from any titles."""
    filled = [row for row in head if any(row)]
    rows = [row for row in filled if not row[0].startswith("#")]
    if rows in ([], filled[:1]):  # Every label starts so, as colours and tags do.
        rows = filled
    with_values = (pair for pair in _typed(rows) if not set(pair[1]).isdisjoint(_VALUES))
    typed = list(islice(with_values, _SAMPLE)) or list(_typed(rows[-_SAMPLE:]))
    counts = [count_filled(row) for row, _ in typed] or [0]
    # Titles and notes may outnumber the rows of a short table, but are narrower.
    wide = [count for count in counts if 2 * count > max(counts)]
    usual = median_high(wide if 0 < len(wide) <= len(counts) < _SAMPLE else counts)
    typed = [pair for pair, count in zip(typed, counts, strict=False) if 2 * count > usual]
    types: dict[int, CellType] = {}
    labels = set()
    for column, found in enumerate(zip_longest(*(kinds for _, kinds in typed))):
        tally = Counter(found)
        commonest = max(_VALUES, key=tally.__getitem__)
        if tally[commonest] and tally[commonest] >= tally["word"]:
            types[column] = commonest  # type: ignore[assignment]
        elif tally["word"]:
            labels.add(column)
    return Profile([row for row, _ in typed], types, labels, usual)


def _typed(rows: Sequence[Row]) -> Iterator[tuple[Row, list[CellType]]]:
    return ((row, [*map(cell_type, row)]) for row in reversed(rows))


def is_value(text: str) -> bool:
    return cell_type(text) in _VALUES


def cell(row: Row, column: int) -> str:
    return row[column] if column < len(row) else ""


def count_filled(row: Row) -> int:
    return len(row) - row.count("")


def reach(row: Row) -> int:
    """The number of cells up to the last one that is filled."""
    return next((i for i in range(len(row), 0, -1) if row[i - 1]), 0)
