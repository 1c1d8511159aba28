"""Counting a byte in a large body, several times faster than `bytes.count`."""

import numpy as np

_BLOCK = 2**18


def count_byte(text: bytes | memoryview, byte: bytes) -> int:
    codes = np.frombuffer(text, np.uint8)
    blocks = (codes[start : start + _BLOCK] for start in range(0, len(codes), _BLOCK))
    return sum(int(np.count_nonzero(block == byte[0])) for block in blocks)
