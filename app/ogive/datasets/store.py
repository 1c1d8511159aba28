"""The data directory, shared by workers, replicas and restarts.

A dataset is a folder that appears and disappears by one rename, so none is ever seen in part.
Its name is a hash of the id and the owner's key: neither is on disk, no request spells a path, and
another key finds nothing. Writers take turns under a file lock; readers need none.
"""

import errno
import hashlib
import logging
import os
import re
import secrets
import shutil
import time
from contextlib import suppress
from functools import cache
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from ogive.datasets.cache import Cache
from ogive.datasets.layout import FORMAT_VERSION, MANIFEST, Draft, Lease, Manifest, map_numbers
from ogive.datasets.stored import Dataset, reading, unknown_dataset
from ogive.problems import RequestError
from ogive.settings import current_settings

# Nothing else in the directory is ever touched.
_OURS = re.compile(r"[0-9a-f]{64}(\.incoming|\.outgoing)?")
_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_log = logging.getLogger("ogive")


class Store:
    def __init__(self, root: Path, cache_bytes: int) -> None:
        self._root = root
        self.cache = Cache(cache_bytes)
        self._census: dict[Path, tuple[float, int]] = {}
        """Each dataset's expiry time and size at the last sweep. Neither ever changes."""

    def save(self, draft: Draft, owner: bytes) -> str:
        identifier = secrets.token_hex(16)
        try:
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            with self._lock(current_settings().queue_seconds):
                self._publish(draft, self._folder(identifier, owner))
        except Timeout:
            raise RequestError("overloaded", "The store is busy. Try again shortly.") from None
        except OSError as error:
            raise _disk_failure(error) from None
        return identifier

    def _publish(self, draft: Draft, folder: Path) -> None:
        self._remove_dead()
        if len(self._census) >= current_settings().max_datasets:
            raise _full(f"{current_settings().max_datasets:,} datasets (OGIVE_MAX_DATASETS)")
        used = sum(size for _, size in self._census.values())
        if used + sum(map(len, draft.files.values())) > current_settings().max_stored_bytes:
            raise _full(f"{current_settings().max_stored_bytes:,} bytes (OGIVE_MAX_STORED_BYTES)")
        incoming = folder.with_suffix(".incoming")
        incoming.mkdir(mode=0o700)
        try:
            for name, content in draft.files.items():
                _write_durably(incoming / name, content)
            incoming.rename(folder)
        finally:
            _discard(incoming)

    def open(self, identifier: str, owner: bytes) -> Dataset:
        folder = self._folder(identifier, owner)
        if not _exists(folder):  # Asked every time, as another worker may have deleted it.
            raise unknown_dataset()
        dataset = self.cache.get(
            folder, None, lambda: self._load(folder), lambda new: 500 * len(new.manifest.columns)
        )
        if dataset.manifest.expires <= time.time():
            raise unknown_dataset()
        return dataset

    def _load(self, folder: Path) -> Dataset:
        with reading():
            text = (folder / MANIFEST).read_bytes()
            if msgspec.json.decode(text, type=Lease).version != FORMAT_VERSION:
                raise unknown_dataset()
            manifest = msgspec.json.decode(text, type=Manifest)
            numbers = map_numbers(folder, sum(column.length for column in manifest.columns))
        return Dataset(folder, manifest, numbers, self.cache)

    def delete(self, identifier: str, owner: bytes) -> None:
        folder = self.open(identifier, owner).folder
        try:
            _discard(folder)
        except OSError as error:
            raise _disk_failure(error) from None
        self.cache.keep_only(folder.__ne__)

    def sweep(self) -> None:
        """Free what has expired, what a killed writer left, and what others have deleted."""
        with suppress(OSError):  # A writer that holds the lock has just swept for itself.
            if self._root.is_dir():
                with self._lock(0):
                    self._remove_dead()
        self.cache.keep_only(_exists)

    def _remove_dead(self) -> None:
        """Under the lock, where anything incoming must have been abandoned."""
        census, now = {}, time.time()
        for folder in self._root.iterdir():
            if _OURS.fullmatch(folder.name):
                expires, size = self._census.get(folder) or _survey(folder)
                if expires > now:
                    census[folder] = expires, size
                else:
                    _discard(folder)
        self._census = census

    def _lock(self, timeout: float) -> FileLock:
        return FileLock(self._root / "lock", timeout)

    def _folder(self, identifier: str, owner: bytes) -> Path:
        return self._root / hashlib.sha256(owner + b"\0" + identifier.encode()).hexdigest()


def current_store() -> Store:
    return _store(current_settings().data_dir, current_settings().cache_bytes)


@cache
def _store(data_dir: Path, cache_bytes: int) -> Store:
    return Store(data_dir / "datasets", cache_bytes)


def _exists(folder: Path) -> bool:
    try:
        return folder.exists()
    except OSError as error:
        raise _disk_failure(error) from None


def _survey(folder: Path) -> tuple[float, int]:
    """The expiry time and size. What is not a whole dataset has expired already."""
    if not folder.suffix:
        with suppress(FileNotFoundError, msgspec.DecodeError):
            lease = msgspec.json.decode((folder / MANIFEST).read_bytes(), type=Lease)
            return lease.expires, sum(file.stat().st_size for file in folder.iterdir())
    return 0, 0


def _write_durably(path: Path, content: bytes) -> None:
    with path.open("xb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def _discard(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(folder.with_suffix(".outgoing")), ignore_errors=True)


def _full(limit: str) -> RequestError:
    return RequestError(
        "store-full",
        f"The store has no room for this dataset: the limit is {limit}. Delete a dataset, wait "
        "for one to expire, or send the data with each request.",
    )


def _disk_failure(error: OSError) -> RequestError:
    _log.error("The data directory failed: %s", errno.errorcode.get(error.errno or 0, "unknown"))
    if error.errno in _NO_ROOM:
        return _full("the free space of its disk")
    return RequestError(
        "store-unavailable",
        "The data directory (OGIVE_DATA_DIR) cannot be used. Send the data with each request.",
    )
