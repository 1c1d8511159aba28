"""What a worker keeps of its datasets between requests, within a bound in bytes."""

from collections.abc import Callable, Hashable
from pathlib import Path
from threading import Lock
from typing import Any, TypeVar

from cachetools import LRUCache

from ogive.settings import MIB

T = TypeVar("T")

# An entry may keep a file open, so the least charge bounds open files too.
_LEAST_CHARGE = MIB


class Cache:
    """Shared by threads. Two that miss at once both compute, so that neither waits on a lock."""

    def __init__(self, max_bytes: int) -> None:
        self._lock = Lock()
        self._entries: LRUCache[tuple[Path, Hashable], tuple[Any, int]] = LRUCache(
            max_bytes, getsizeof=lambda entry: entry[1]
        )

    @property
    def size(self) -> int:
        return int(self._entries.currsize)

    def get(
        self, folder: Path, key: Hashable, compute: Callable[[], T], weigh: Callable[[T], int]
    ) -> T:
        with self._lock:
            entry = self._entries.get((folder, key))
        value: T = compute() if entry is None else entry[0]
        if entry is None and (size := max(weigh(value), _LEAST_CHARGE)) <= self._entries.maxsize:
            with self._lock:
                self._entries[folder, key] = value, size
        return value

    def keep_only(self, is_live: Callable[[Path], bool]) -> None:
        with self._lock:
            keys = list(self._entries)
        gone = {folder for folder in {folder for folder, _ in keys} if not is_live(folder)}
        with self._lock:
            for key in keys:
                if key[0] in gone:
                    self._entries.pop(key, None)
