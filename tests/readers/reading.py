"""Reading a file as the service does, without the statistics."""

import math
import re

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


def advice(detail):
    """Each choice that a refusal offers, as options."""
    offered = re.findall(r"\b([a-z_]+)=(\S+?)[.,]?(?: |$)", detail)
    sheets = re.findall(r"'(.+?)'", detail.partition("sheet= among")[2])
    return [{name: value} for name, value in offered] + [{"sheet": name} for name in sheets]
