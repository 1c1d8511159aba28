"""The requests that are sure to be quick. They run on the event loop, and all others on a thread.

Handing a request of a thousand values to a thread would add a third to its time. Such a request
must be for a statistic that the registry marks as quick, and pass both tests here.
"""

import re
from typing import Any

# SciPy loads this on first use, which would stop the event loop for 0.4 s.
import scipy.stats  # noqa: F401

_LONGEST_BODY = 2**18
_LONGEST_QUERY = 2**10
_MOST_STRINGS = 32
_LONGEST_LIST = 16
_MOST_POINTS = 2000
_FREE_OPTIONS = {"x", "y", "transform", "y_transform", "scale", "range", "level", "probs"}
_COUNTS = {"bins", "max_points"}
_opens_json = re.compile(rb'\s*(?:\{\s*"|\[\s*[-0-9n])').match


def is_few_numbers(body: bytes, query: bytes) -> bool:
    """Whether the body is short JSON with few strings, and so with few columns and labels."""
    if len(body) > _LONGEST_BODY or len(query) > _LONGEST_QUERY or not _opens_json(body):
        return False
    position = -1
    for _ in range(2 * _MOST_STRINGS + 1):
        position = body.find(b'"', position + 1)
        if position < 0:
            return True
    return False


def adds_little_work(options: dict[str, Any]) -> bool:
    """Whether the options leave the method as it is, and the answer small."""
    return all(
        (name in _FREE_OPTIONS and (not isinstance(value, list) or len(value) <= _LONGEST_LIST))
        or (name in _COUNTS and isinstance(value, int) and value <= _MOST_POINTS)
        for name, value in options.items()
    )
