"""What a worker keeps of its datasets between requests, within a bound in bytes."""

from collections.abc import Callable, Hashable
from operator import itemgetter
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

T = TypeVar("T")
_Entries = LRUCache[tuple[Path, Hashable], tuple[Any, int]]

# Bounds the number of entries, and covers the objects around their arrays.
_LEAST_CHARGE = 65_536


class Cache:
    """Shared by threads. Two that miss at once both compute, so that neither waits on a lock.

    When it is full, the least recently used entry goes. Spare entries, which are quick to make
    again, go first for as long as they fill more than a third of it.
    """

    def __init__(self, max_bytes: int) -> None:
        self._lock = Lock()
        self._max_bytes = max_bytes
        self._main: _Entries = LRUCache(max_bytes, getsizeof=itemgetter(1))
        self._spare: _Entries = LRUCache(max_bytes, getsizeof=itemgetter(1))

    @property
    def size(self) -> int:
        return int(self._main.currsize + self._spare.currsize)

    def get(
        self,
        folder: Path,
        key: Hashable,
        compute: Callable[[], T],
        size_of: Callable[[T], int],
        evict_first: bool = False,
    ) -> T:
        entries = self._spare if evict_first else self._main
        with self._lock:
            entry = entries.get((folder, key))
        value: T = compute() if entry is None else entry[0]
        if entry is None and (size := max(size_of(value), _LEAST_CHARGE)) <= self._max_bytes:
            with self._lock:
                entries[folder, key] = value, size
                while self.size > self._max_bytes:
                    has_excess = self._spare.currsize > self._max_bytes / 3
                    (self._spare if has_excess or len(self._main) < 2 else self._main).popitem()
        return value

    def keep_only(self, is_live: Callable[[Path], bool]) -> None:
        with self._lock:
            keys = [*self._main, *self._spare]
        gone = {folder for folder in {folder for folder, _ in keys} if not is_live(folder)}
        with self._lock:
            for key in keys:
                if key[0] in gone:
                    self._main.pop(key, None)
                    self._spare.pop(key, None)
