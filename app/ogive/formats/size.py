"""How long an answer will be, found before it is written.

A report holds each label once, but its text repeats it, so a small report can make a huge text.
"""

from collections import defaultdict
from collections.abc import Iterable
from itertools import chain, islice
from typing import Any

import numpy as np

from ogive.core.deadline import check_deadline
from ogive.settings import enforce

_NUMBER_BYTES = 20
_ESCAPE_BYTES = 6
_SCALARS = {float, int, bool, type(None), np.float64}
_ITEMS_AT_ONCE = 4096
_CHECK_FROM_BYTES = 2**20


def enforce_size(size: int) -> None:
    check_deadline()
    what = "bytes in the response (ask for fewer points or groups, or shorten long labels)"
    enforce("max_response_bytes", size, what)


def text_bytes(value: Any) -> int:
    """The approximate length of a value's JSON. Raises as soon as that passes the limit."""
    return _total([value])


def _total(items: list[Any]) -> int:
    """Values of one type are measured together, so that many series take few Python calls."""
    by_type: defaultdict[type, list[Any]] = defaultdict(list)
    others = [item for item in items if type(item) not in _SCALARS]
    for item in others:
        by_type[type(item)].append(item)
    size, inner = _NUMBER_BYTES * (len(items) - len(others)), list[Iterable[Any]]()
    for kind, alike in by_type.items():
        if issubclass(kind, str):
            size += _string_bytes(alike)
        elif kind is np.ndarray:
            size += _NUMBER_BYTES * sum(each.size for each in alike if each.dtype.kind in "fiub")
            inner += [each for each in alike if each.dtype.kind not in "fiub"]
        elif issubclass(kind, list | tuple):
            inner += alike
        elif kind is dict or hasattr(kind, "__dataclass_fields__"):
            named = alike if kind is dict else list(map(members, alike))
            size += sum(map(len, chain.from_iterable(named))) + 4 * sum(map(len, named))
            inner += map(dict.values, named)
        else:
            size += sum(map(getattr(kind, "text_bytes", lambda _: _NUMBER_BYTES), alike))
    rest = chain.from_iterable(inner)
    while inner and (some := list(islice(rest, _ITEMS_AT_ONCE))):
        size += _total(some)
        if size > _CHECK_FROM_BYTES:
            enforce_size(size)
    return size


def _string_bytes(texts: list[str]) -> int:
    return sum(
        3 + len(text) * (1 if text.isascii() and text.isprintable() else _ESCAPE_BYTES)
        for text in texts
    )


def members(instance: Any) -> dict[str, Any]:
    """The fields of a dataclass that orjson writes."""
    return {name: value for name, value in vars(instance).items() if name[0] != "_"}
