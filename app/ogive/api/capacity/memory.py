"""Estimates of the memory that work will need, made before it is done."""

from collections.abc import Iterable

from ogive.data.table import Table, Wanted
from ogive.readers.files import is_packed
from ogive.settings import current_settings

_PER_BYTE_READ = 8
PER_NUMBER = 64
_PER_LABEL = 32
_MOST_COMPRESSION = 1032
"""Of deflate, which gzip and workbooks use."""


def to_read(content: bytes) -> int:
    """A packed file's estimate is capped, so as never to refuse it: its reader has limits."""
    if is_packed(content):
        return min(len(content) * _MOST_COMPRESSION, current_settings().work_bytes * 3 // 4)
    return len(content) * _PER_BYTE_READ


def to_compute(table: Table, selections: Iterable[Wanted]) -> int:
    """A column that is named twice counts twice, as it is copied and ranked twice."""
    total, rows = 0, table.source.rows
    for wanted in selections:
        numbers, labels = rows * len(wanted.numbers), rows * len(set(wanted.labels))
        if wanted.everything:  # Columns may differ in length.
            numbers, labels = max(numbers, sum(map(len, table.columns))), 0
        total += numbers * PER_NUMBER + labels * _PER_LABEL
    return total
