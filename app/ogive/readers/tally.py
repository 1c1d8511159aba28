"""Counting a few bytes in a large body, several times faster than `bytes.count`."""

import numpy as np

_BLOCK = 2**18


def tally(text: bytes | memoryview, needle: bytes) -> int:
    codes = np.frombuffer(text, np.uint8)
    places = len(codes) - len(needle) + 1
    total = 0
    for start in range(0, places, _BLOCK):
        stop = min(start + _BLOCK, places)
        found = codes[start:stop] == needle[0]
        for offset in range(1, len(needle)):
            found &= codes[start + offset : stop + offset] == needle[offset]
        total += int(np.count_nonzero(found))
    return total
