"""Reports, problems and other dataclasses as JSON."""

import numpy as np
import orjson


def to_json(value: object) -> bytes:
    """Floats round-trip; NaN and infinity become null."""
    return orjson.dumps(value, _contiguous, orjson.OPT_SERIALIZE_NUMPY)


def _contiguous(value: object) -> object:
    if isinstance(value, np.ndarray) and not value.flags.c_contiguous:
        return np.ascontiguousarray(value)
    raise TypeError
