"""Reading a file as the service does, without the statistics."""

import math

import pytest

from ogive.data.table import Wanted
from ogive.problems import RequestError
from ogive.readers.files import read_file
from ogive.readers.options import FileOptions

EVERYTHING = Wanted(everything=True)


def read(content, wanted=EVERYTHING, **options):
    content = content.encode() if isinstance(content, str) else content
    return read_file(content, FileOptions(**options), wanted)


def values(column):
    """A column's numbers, with None for a missing cell and "?" for an unreadable one."""
    numbers = column.numbers
    odd = numbers.unreadable
    return [
        "?" if odd is not None and odd[row] else None if math.isnan(value) else value
        for row, value in enumerate(numbers.values.tolist())
    ]


def labels(column):
    codes, names = column.labels
    return [[*names, None][code] for code in codes]


def contents(content, **options):
    """Every column by name: as labels if it holds text, and otherwise as numbers."""
    return {
        column.name: labels(column) if column.kind == "text" else values(column)
        for column in read(content, **options).columns
    }


def why_refused(content, **options):
    with pytest.raises(RequestError) as refusal:
        contents(content, **options)
    return refusal.value.detail
