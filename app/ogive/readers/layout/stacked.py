"""Where one table ends and another starts below it."""

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

from ogive.core.deadline import check_deadline
from ogive.data.names import fold
from ogive.readers.layout.row_profile import Row, cell, count_filled, is_value, is_year, reach


class Break(NamedTuple):
    row: int
    """The first row that is not of the table above."""
    names: Row
    is_sure: bool
    """False if its header could be a row of data with one word among its numbers."""


def first_table(head: Sequence[Row], asked: set[str]) -> Sequence[Row]:
    """The rows above the first break that ends a table, rather than a list of settings.

    A table has three rows of figures in a row, or the names that were asked for.
    """
    for row, names, _ in find_breaks(head):
        are_figures = [each[0][:1] != "#" and sum(map(is_value, each)) > 1 for each in head[:row]]
        is_named = any(holds(a, asked) and _count_names(a, b) for a, b in pairwise(head[:row]))
        has_three = any(all(are_figures[i : i + 3]) for i in range(row - 2))
        if has_three or (is_named and not holds(names, asked)):
            return head[:row]
    return head


def holds(row: Row, names: set[str]) -> bool:
    return bool(names) and names <= {*map(fold, row), fold(row[0].lstrip("#"))}


def find_breaks(rows: Sequence[Row]) -> Iterator[Break]:
    """Each header that follows a blank row and any titles. An untitled repeat is a new page."""
    start, seen = None, None
    for i, row in enumerate(rows[:-1]):
        if not any(row):
            check_deadline()
            start = start or i + 1
            seen = seen or {tuple(each[: reach(each)]) for each in rows[:i]}
        elif start and count_filled(row) > 1 and not row[0].startswith("#"):
            is_titled, count = any(map(any, rows[start:i])), _count_names(row, rows[i + 1])
            if count and (is_titled or tuple(row[: reach(row)]) not in (seen or ())):
                yield Break(start, row, is_titled or count > 1)
            start = None


def _count_names(row: Row, below: Row) -> int:
    """How many cells could name the values below them: years, or words in a row of no values."""
    over = [(cell(row, i), text) for i, text in enumerate(below) if is_value(text)]
    if len(over) > 1 and all(is_year(name) and not is_year(text) for name, text in over):
        return len(over)
    return 0 if any(map(is_value, row)) else sum(name[:1].isalpha() for name, _ in over)
