"""Estimates of each step's time and memory, made before the step is taken."""

from contextlib import suppress
from math import prod
from typing import NamedTuple

from ogive.formats.registry import Format
from ogive.problems import RequestError
from ogive.readers.files import is_packed
from ogive.readers.table import Table
from ogive.selection.options import RowOptions
from ogive.settings import settings
from ogive.statistics.base import DataOperation, Operation
from ogive.web.payload import Payload

LIGHT_SECONDS = 0.005
"""Below this, a step runs on the event loop: a thread would add much and spare others little."""

_JSON_BYTE_SECONDS = 6e-9
_FILE_BYTE_SECONDS = 2e-8
_LABEL_SECONDS = 1e-7
_SERIES_SECONDS = 1.5e-4
_BYTES_FOR_A_BYTE_READ = 10
_BYTES_FOR_A_VALUE = 64


class Cost(NamedTuple):
    seconds: float
    memory: int


def of_body(body: bytes) -> Cost:
    return _of_reading(body, _JSON_BYTE_SECONDS)


def of_payload(payload: Payload) -> Cost:
    if payload.file:
        return _of_reading(payload.file, _FILE_BYTE_SECONDS)
    size = 0 if payload.data is None else len(payload.data)
    return Cost(size * _JSON_BYTE_SECONDS, size * _BYTES_FOR_A_BYTE_READ)


def _of_reading(content: bytes, byte_seconds: float) -> Cost:
    if is_packed(content):  # A few bytes may unpack to the largest table allowed.
        return Cost(1, settings.max_body_bytes * _BYTES_FOR_A_BYTE_READ)
    return Cost(len(content) * byte_seconds, len(content) * _BYTES_FOR_A_BYTE_READ)


def of_answer(operation: Operation, table: Table, form: Format) -> Cost:
    if not isinstance(operation, DataOperation):
        return Cost(operation.seconds(0) + form.seconds, 0)
    wanted, rows = operation.wanted(), table.source.rows
    columns = len(table.columns) if wanted.everything else max(len(wanted.numbers), 1)
    labelled = rows * len(wanted.labels)
    fixed = form.seconds + labelled * _LABEL_SECONDS
    seconds = fixed + operation.seconds(rows * columns) + columns * _SERIES_SECONDS
    if seconds < LIGHT_SECONDS and isinstance(operation, RowOptions) and operation.by:
        series = columns * _groups(table, operation.by)
        each = operation.seconds(rows * columns // series) + _SERIES_SECONDS
        seconds = fixed + series * each
    return Cost(seconds, (rows * columns + labelled) * _BYTES_FOR_A_VALUE)


def _groups(table: Table, by: list[str]) -> int:
    """At most so many. The columns keep their labels, so counting them wastes nothing."""
    with suppress(RequestError):  # Selection will say what is wrong.
        combinations = prod(len(table.column(name).labels.names) + 1 for name in by)
        return max(min(combinations, table.source.rows), 1)
    return 1
