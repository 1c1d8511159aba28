"""How long an answer will be, found before it is written.

A report holds each label once, but its text repeats it, so a small report can make a huge text.
"""

from collections.abc import Collection
from typing import Any

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.settings import enforce

_NUMBER_BYTES = 20
_ESCAPE_BYTES = 6
_SCALARS = {float, int, bool, type(None), np.float64}
_SEQUENCES = list, tuple, np.ndarray
_CHECK_FROM_BYTES = 2**20


def enforce_size(size: int) -> None:
    check_deadline()
    what = "bytes in the response (ask for fewer points or groups, or shorten long labels)"
    enforce("max_response_bytes", size, what)


def text_bytes(value: Any) -> int:
    """The approximate length of a value's JSON. Raises as soon as that passes the limit."""
    if isinstance(value, str):
        is_plain = value.isascii() and value.isprintable()
        return 3 + len(value) * (1 if is_plain else _ESCAPE_BYTES)
    if isinstance(value, np.ndarray) and value.dtype.kind in "fiub":
        return value.size * _NUMBER_BYTES
    items: Collection[Any]
    if isinstance(value, _SEQUENCES):
        size, items = 0, value
    elif hasattr(value, "__dataclass_fields__") or isinstance(value, dict):
        named = value if isinstance(value, dict) else members(value)
        size, items = sum(map(len, named)) + 4 * len(named), named.values()
    else:
        return value.text_bytes() if hasattr(value, "text_bytes") else _NUMBER_BYTES
    others, checked = [item for item in items if type(item) not in _SCALARS], _CHECK_FROM_BYTES
    size += _NUMBER_BYTES * (len(items) - len(others))
    for item in others:
        size += text_bytes(item)
        if size > checked:
            enforce_size(size)
            checked = size + _CHECK_FROM_BYTES
    return size


def members(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass that orjson writes."""
    return {name: value for name, value in vars(instance).items() if name[0] != "_"}
