"""Estimates of each step's time and memory, made before the step is taken."""

from typing import NamedTuple

from ogive.api.payload import Payload
from ogive.data.table import Table, Wanted
from ogive.readers import gzip
from ogive.readers.files import is_packed
from ogive.readers.json.document import is_json, opens_object
from ogive.readers.tally import longest_line
from ogive.settings import settings

LIGHT_SECONDS = 0.005
"""Below this, a step runs on the event loop: a thread would add much and spare others little."""

_JSON_BYTE_SECONDS = 6e-9
_FILE_BYTE_SECONDS = 2e-8
_LONG_LINE = 400
_FEW_MEMBERS = 32
_COLUMN_SECONDS = 3e-4
_LABEL_SECONDS = 1e-7
_SERIES_SECONDS = 1.5e-4
_POINT_SECONDS = 3e-7
_BYTES_FOR_A_BYTE_READ = 10
_BYTES_FOR_A_VALUE = 64
_POINT_OPTIONS = {"max_points", "bins", "dots", "edges", "at", "probs"}


class Cost(NamedTuple):
    seconds: float
    memory: int


def of_body(body: bytes, content_type: str) -> Cost:
    """Of parting its options from its data. A bare file has none."""
    if body.startswith(gzip.MAGIC):
        return _of_packed()
    has_options = opens_object(body) or "form-data" in content_type.lower()
    return _of_text(len(body) if has_options else 0, _JSON_BYTE_SECONDS)


def of_payload(payload: Payload) -> Cost:
    """A column takes as long to set up as 100 kB of numbers to parse, so width counts too."""
    if payload.data is not None:
        return _of_json(payload.data.body, len(payload.data))
    file = payload.file or b""
    if is_packed(file):
        return _of_packed()
    if is_json(file):
        return _of_json(file, len(file))
    cost = _of_text(len(file), _FILE_BYTE_SECONDS)
    if cost.seconds < LIGHT_SECONDS and longest_line(file) > _LONG_LINE:
        return cost._replace(seconds=LIGHT_SECONDS)
    return cost


def _of_json(body: bytes, size: int) -> Cost:
    cost, colon = _of_text(size, _JSON_BYTE_SECONDS), -1
    for _ in range(_FEW_MEMBERS):
        colon = body.find(b":", colon + 1)
        if colon < 0:
            return cost
    return cost._replace(seconds=LIGHT_SECONDS + size * _FILE_BYTE_SECONDS)


def _of_text(size: int, byte_seconds: float) -> Cost:
    return Cost(size * byte_seconds, size * _BYTES_FOR_A_BYTE_READ)


def _of_packed() -> Cost:
    """A few bytes may unpack to the largest body allowed."""
    return Cost(1, settings.max_body_bytes * _BYTES_FOR_A_BYTE_READ)


def of_answer(table: Table, wanted: Wanted, is_plain: bool) -> Cost:
    columns = len(table.columns) if wanted.everything else max(len(wanted.numbers), 1)
    values = table.source.rows * (columns + len(wanted.labels))
    least = 0 if is_plain and not wanted.labels else LIGHT_SECONDS
    return Cost(least + columns * _COLUMN_SECONDS + values * 2e-8, values * _BYTES_FOR_A_VALUE)
