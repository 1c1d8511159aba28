"""The data directory, shared by workers, replicas and restarts.

A dataset is a folder, named by a hash of the id and the owner's key: no request spells a path, and
another key finds nothing. Writers take turns under a file lock. Readers need none, as segments
never change and the manifest that lists them is replaced by one rename.
"""

import hashlib
import secrets
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from zlib import crc32

from filelock import FileLock

from ogive.core.deadline import check_deadline
from ogive.data.table import Table
from ogive.datasets import disk
from ogive.datasets.cache import Cache
from ogive.datasets.format1 import read_format1
from ogive.datasets.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    DamageError,
    Manifest,
    decode_manifest,
    encode_manifest,
    open_envelope,
)
from ogive.datasets.segments import Segment
from ogive.datasets.stored import Dataset, StoredTable, reporting_damage, unknown_dataset
from ogive.datasets.usage import SHARE_SUFFIX, Usage, shared_folder
from ogive.datasets.versions import SMALL_SEGMENT_BYTES, first_version, new_rows, next_version
from ogive.problems import RequestError
from ogive.readers.options import FileOptions
from ogive.settings import current_settings

SHARE_PREFIX = "share-"


class Store:
    """`owner` is the digest of the caller's key, or empty where the service has no keys."""

    def __init__(self, root: Path, cache_bytes: int) -> None:
        self._root = root
        self._usage = Usage(root)
        self.cache = Cache(cache_bytes)

    def create(
        self, table: Table, owner: bytes, ttl: float, options: FileOptions
    ) -> tuple[str, Manifest]:
        identifier = secrets.token_hex(16)
        dataset = first_version(
            self._folder(identifier, owner), table, _owner_tag(owner), ttl, options
        )
        with self._writing():
            self._require_room(dataset)
            disk.write_first_version(dataset)
        return identifier, dataset.manifest

    def append(self, identifier: str, owner: bytes, table: Table, key: str | None) -> Manifest:
        """Appends nothing if the dataset has had these rows with this Idempotency-Key."""
        rows = new_rows(self.manifest(identifier, owner), table)
        with self._writing():
            old = self._open(self._folder(identifier, owner), is_locked=True)
            with reporting_damage(old.folder):
                new = next_version(old, rows, key)
            if new is not old:
                new.manifest.owner = _owner_tag(owner)  # A converted dataset has none until now.
                self._require_room(new)
                disk.write_version(new)
        return new.manifest

    def manifest(self, identifier: str, owner: bytes) -> Manifest:
        return self._open(self._folder(identifier, owner)).manifest

    def table(self, identifier: str, owner: bytes) -> StoredTable:
        """The latest version, by the dataset's id or by a share's."""
        if not identifier.startswith(SHARE_PREFIX):
            return StoredTable(self._open(self._folder(identifier, owner)), self.cache)
        with disk.using_disk(), _absent_is_404():
            folder = shared_folder(self._share_file(identifier))
        return StoredTable(self._open(folder), self.cache)

    def delete(self, identifier: str, owner: bytes) -> None:
        folder = self._folder(identifier, owner)
        with disk.using_disk(), _absent_is_404():
            folder.stat()
        with self._writing(), _absent_is_404():
            folder.stat()  # It may have expired.
            disk.discard(folder)
        self.cache.keep_only(folder.__ne__)

    def share(self, identifier: str, owner: bytes) -> str:
        folder = self._open(self._folder(identifier, owner)).folder
        share = SHARE_PREFIX + secrets.token_hex(16)
        with self._writing():
            self._usage.require_room_to_share(folder)
            disk.write_synced(self._share_file(share), bytes.fromhex(folder.name))
            disk.sync_folder(self._root)
        return share

    def revoke(self, identifier: str, owner: bytes, share: str | None) -> None:
        """One share of the dataset, or all of them."""
        folder = self._open(self._folder(identifier, owner)).folder
        with self._writing():
            files = self._usage.shares_of(folder)
            if share is not None and self._share_file(share) not in files:
                raise RequestError("not-found", "This dataset has no such share.")
            for file in files if share is None else [self._share_file(share)]:
                file.unlink()
            disk.sync_folder(self._root)

    def sweep(self) -> None:
        """Frees what has expired, what a killed writer left, and what others have deleted."""
        with suppress(OSError):  # A writer that holds the lock has just swept for itself.
            if self._root.is_dir():
                with FileLock(self._root / "lock", timeout=0):
                    self._usage.refresh()
        with disk.using_disk():
            self.cache.keep_only(Path.exists)

    @contextmanager
    def _writing(self) -> Iterator[None]:
        with disk.using_disk():
            self._root.mkdir(mode=0o700, parents=True, exist_ok=True)
            wait = current_settings().queue_seconds
            with FileLock(self._root / "lock", timeout=wait, poll_interval=0.005):
                self._usage.refresh()
                check_deadline()  # The client may have left during the wait for the lock.
                yield

    def _require_room(self, dataset: Dataset) -> None:
        size = dataset.manifest.size + len(encode_manifest(dataset.manifest))
        self._usage.require_room(dataset, size)

    def _open(self, folder: Path, is_locked: bool = False) -> Dataset:
        """The manifest is read every time, as another worker may have replaced it."""
        with disk.using_disk(), reporting_damage(folder):
            while True:
                text = _read_manifest(folder)
                try:
                    dataset = self._cached(folder, text, is_locked)
                    break
                except DamageError:
                    if _read_manifest(folder) == text:  # Otherwise a writer removed the file.
                        raise
        if dataset.manifest.expires <= time.time():
            raise unknown_dataset()
        return dataset

    def _cached(self, folder: Path, text: bytes, is_locked: bool) -> Dataset:
        def load() -> Dataset:
            self.cache.keep_only(folder.__ne__)  # Earlier versions are of no more use.
            envelope = open_envelope(text)
            if envelope.format_version == FORMAT_VERSION:
                return _load(folder, decode_manifest(envelope))
            if envelope.format_version != 1 or envelope.expires <= time.time():
                raise unknown_dataset()
            dataset = _convert(folder, text, envelope.expires)
            # Where it cannot be written, the converted copy serves from memory.
            with suppress(RequestError):
                if not is_locked:
                    with self._writing():
                        if _read_manifest(folder) == text:
                            disk.write_version(dataset)
            return dataset

        return self.cache.get(folder, (len(text), crc32(text)), load, _weigh)

    def _folder(self, identifier: str, owner: bytes) -> Path:
        return self._root / hashlib.sha256(owner + b"\0" + identifier.encode()).hexdigest()

    def _share_file(self, share: str) -> Path:
        return self._folder(share, b"").with_suffix(SHARE_SUFFIX)


def current_store() -> Store:
    return _store(current_settings().data_dir, current_settings().cache_bytes)


@cache
def _store(data_dir: Path, cache_bytes: int) -> Store:
    return Store(data_dir / "datasets", cache_bytes)


def _owner_tag(owner: bytes) -> str:
    """Long enough to tell keys apart for their quotas, and too short to reveal one."""
    return hashlib.sha256(owner).hexdigest()[:8]


@contextmanager
def _absent_is_404() -> Iterator[None]:
    try:
        yield
    except (FileNotFoundError, NotADirectoryError):
        raise unknown_dataset() from None


def _read_manifest(folder: Path) -> bytes:
    with _absent_is_404():
        return (folder / MANIFEST).read_bytes()


def _load(folder: Path, manifest: Manifest) -> Dataset:
    segments = [Segment(record, folder) for record in manifest.segments]
    last = segments[-1]
    if last.record.size < SMALL_SEGMENT_BYTES:  # The next append may remove its file.
        try:
            last.place = (folder / last.record.file).read_bytes()
        except FileNotFoundError:
            raise DamageError(last.record.file) from None
    return Dataset(folder, manifest, segments)


def _convert(folder: Path, text: bytes, expires: float) -> Dataset:
    ttl = current_settings().dataset_ttl_seconds
    dataset = first_version(folder, read_format1(folder, text), "", ttl, FileOptions())
    dataset.manifest.expires = expires
    return dataset


def _weigh(dataset: Dataset) -> int:
    held = sum(len(each.place) for each in dataset.segments if isinstance(each.place, bytes))
    indexes = 500 * len(dataset.manifest.columns) * len(dataset.segments)
    return held + indexes + len(dataset.manifest.receipts)
