"""How long an answer will be, found before it is written.

A report holds each label once, but its text repeats it, so a small report can make a huge text.
"""

from collections import Counter
from typing import Any

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.report import Report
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
    size, checked, unseen = 0, _CHECK_FROM_BYTES, [value]
    while unseen:
        item = unseen.pop()
        if isinstance(item, str):
            size += 3 + len(item) * (1 if item.isascii() and item.isprintable() else _ESCAPE_BYTES)
        elif type(item) is np.ndarray and item.dtype.kind in "fiub":
            size += item.size * _NUMBER_BYTES
        elif type(item) is Report and item.is_uniform:
            first = item.series[0]  # Without its labels, it is as long as any other.
            size += len(item.series) * text_bytes(
                first | {"column": "", "group": [*first["group"]]}
            )
            labels = [
                text for each in item.series for text in (each["column"], *each["group"].values())
            ]
            size += sum(count * text_bytes(text) for text, count in Counter(labels).items())
            unseen += item.warnings, item.source
        else:
            if hasattr(item, "__dataclass_fields__"):
                item = members(item)
            if type(item) is dict:
                size += sum(map(len, item)) + 4 * len(item)
                item = item.values()
            elif not isinstance(item, _SEQUENCES):
                size += item.text_bytes() if hasattr(item, "text_bytes") else _NUMBER_BYTES
                continue
            others = [each for each in item if type(each) not in _SCALARS]
            size += _NUMBER_BYTES * (len(item) - len(others))
            unseen += others
        if size > checked:
            enforce_size(size)
            checked = size + _CHECK_FROM_BYTES
    return size


def members(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass that orjson writes."""
    return {name: value for name, value in vars(instance).items() if name[0] != "_"}
