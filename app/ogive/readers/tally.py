"""Counting and finding a few bytes in a large body, many times faster than `bytes` does."""

from collections import Counter
from collections.abc import Collection, Iterator
from itertools import pairwise

import numpy as np
from stringzilla import contains, find_first_not_of

_BLOCK = 2**18
_LONGEST_NEEDLE = 256


def blocks(text: bytes | memoryview, overlap: int) -> Iterator[np.ndarray]:
    """The bytes in pieces that fit the cache, each with the first `overlap` of the next."""
    codes = np.frombuffer(text, np.uint8)
    return (codes[at : at + _BLOCK + overlap] for at in range(0, len(codes) - overlap, _BLOCK))


def tally(text: bytes | memoryview, needle: bytes) -> int:
    total = 0
    for codes in blocks(text, len(needle) - 1):
        places = len(codes) - len(needle) + 1
        found = codes[:places] == needle[0]
        for offset in range(1, len(needle)):
            found &= codes[offset : places + offset] == needle[offset]
        total += int(np.count_nonzero(found))
    return total


def found_in(text: bytes, needles: Collection[bytes], start: int = 0) -> bool:
    """Whether any occurs from `start` on.

    Each block is searched while it is in the cache, and only for needles whose bytes have all
    been seen. Most of a table is written in a few characters, which rules out most words.
    """
    seen, groups = b"", dict[bytes, list[bytes]]()
    for at in range(start, len(text), _BLOCK):
        stop, known, new = at + _BLOCK + _LONGEST_NEEDLE, len(seen), at
        while (new := find_first_not_of(text, seen, new, stop) if seen else new) >= 0:
            seen += text[new : new + 1]
        if len(seen) > known:
            possible = [needle for needle in needles if not needle.translate(None, seen)]
            is_long = len(text) - at > 4 * _BLOCK
            groups = _grouped(possible, text[at:stop]) if is_long else {b"": possible}
        for pair, members in groups.items():
            may_hold = not pair or contains(text, pair, at, stop)
            if may_hold and any(contains(text, needle, at, stop) for needle in members):
                return True
    return False


def _grouped(needles: list[bytes], sample: bytes) -> dict[bytes, list[bytes]]:
    """By a pair of bytes that they share and `sample` lacks, so that one search rules out several.

    Those with no such pair are listed under the empty one.
    """
    shared = Counter(pair for needle in needles for pair in {*map(bytes, pairwise(needle))})
    groups, left = {}, set(needles)
    for pair, _ in shared.most_common():
        members = [needle for needle in left if pair in needle]
        if len(members) > 1 and not contains(sample, pair):
            groups[pair] = members
            left.difference_update(members)
    return groups | {b"": list(left)}
