"""Reports, problems and other dataclasses as JSON."""

from collections.abc import Iterator
from dataclasses import is_dataclass
from typing import Any

import numpy as np
import orjson

from ogive.core.deadline import check_deadline
from ogive.formats.size import enforce_size, members, text_bytes

_PIECE_BYTES = 2**21


def to_json(value: object) -> bytes:
    """Floats round-trip; NaN and infinity become null."""
    return orjson.dumps(value, _plain, orjson.OPT_SERIALIZE_NUMPY)


def to_bounded_json(value: object, is_short: bool = False) -> bytes:
    """As `to_json`, within the limit on a response's size. A short text is measured afterwards."""
    if is_short:
        enforce_size(len(text := to_json(value)))
        return text
    size = text_bytes(value)
    enforce_size(size)
    return b"".join(_pieces(value, size))


def _pieces(value: Any, size: int) -> Iterator[bytes | memoryview]:
    """A long text is written in pieces, as orjson keeps other threads waiting while it works."""
    check_deadline()
    if size <= _PIECE_BYTES or isinstance(value, str):
        yield to_json(value)
    elif isinstance(value, dict) or is_dataclass(value):
        named = value if isinstance(value, dict) else members(value)
        for i, (name, member) in enumerate(named.items()):
            yield b"%b%b:" % (b"," if i else b"{", to_json(name))
            yield from _pieces(member, text_bytes(member))
        yield b"}"
    else:
        step = max(len(value) * _PIECE_BYTES // size, 1)
        for start in range(0, len(value), step):
            yield b"," if start else b"["
            if step == 1 and isinstance(value, list):
                yield from _pieces(value[start], text_bytes(value[start]))
            else:
                check_deadline()
                yield memoryview(to_json(value[start : start + step]))[1:-1]
        yield b"]"


def _plain(value: Any) -> object:
    """For what orjson cannot write itself: some arrays, and the point sets of `records.py`."""
    if isinstance(value, np.ndarray) and not value.flags.c_contiguous:
        return np.ascontiguousarray(value)
    return value.tolist()
