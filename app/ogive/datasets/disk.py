"""Changes to the data directory that are whole or absent after a kill, a crash or a full disk."""

import errno
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from filelock import Timeout

from ogive.datasets.manifest import MANIFEST, encode_manifest
from ogive.datasets.stored import Dataset
from ogive.problems import RequestError

_NO_ROOM = errno.ENOSPC, errno.EDQUOT, errno.EFBIG
_MAKE_ROOM = "Delete a dataset, wait for one to expire, or send the data with each request."
_log = logging.getLogger("ogive")


def write_first_version(dataset: Dataset) -> None:
    """The folder is filled under another name, then renamed."""
    incoming = dataset.folder.with_suffix(".incoming")
    incoming.mkdir(mode=0o700)
    try:
        write_version(Dataset(incoming, dataset.manifest, dataset.segments))
        incoming.rename(dataset.folder)
        sync_folder(dataset.folder.parent)
    finally:
        discard(incoming)


def write_version(dataset: Dataset) -> None:
    """New segments are synced, then the manifest is replaced. The caller holds the lock."""
    folder, before = dataset.folder, {path.name for path in dataset.folder.iterdir()}
    listed = {segment.record.file: segment.place for segment in dataset.segments}
    files = {name: content for name, content in listed.items() if name not in before}
    draft = f"{MANIFEST}.incoming"
    files[draft] = encode_manifest(dataset.manifest)
    try:
        for name, content in files.items():
            assert isinstance(content, bytes)
            write_synced(folder / name, content)
        sync_folder(folder)
        (folder / draft).replace(folder / MANIFEST)
    except OSError:
        for name in files:
            (folder / name).unlink(missing_ok=True)
        raise
    sync_folder(folder)
    # A segment that was merged, the files of an older format, or those of a killed writer.
    for name in before - listed.keys() - {MANIFEST}:
        (folder / name).unlink(missing_ok=True)


def write_synced(path: Path, content: bytes) -> None:
    with path.open("wb") as file:
        file.write(content)
        file.flush()
        os.fsync(file.fileno())


def sync_folder(folder: Path) -> None:
    if os.name == "posix":  # Windows cannot open a folder.
        descriptor = os.open(folder, os.O_RDONLY)
        try:
            os.fsync(descriptor)
        finally:
            os.close(descriptor)


def discard(folder: Path) -> None:
    with suppress(FileNotFoundError):
        shutil.rmtree(folder.rename(folder.with_suffix(".outgoing")), ignore_errors=True)


@contextmanager
def using_disk() -> Iterator[None]:
    """Turns the directory's failures into refusals that name no path."""
    try:
        yield
    except Timeout:
        raise RequestError("overloaded", "The store is busy. Try again shortly.") from None
    except OSError as error:
        _log.error(
            "The data directory failed: %s", errno.errorcode.get(error.errno or 0, "unknown")
        )
        if error.errno in _NO_ROOM:
            raise store_full("the free space of its disk") from None
        raise RequestError(
            "store-unavailable",
            "The data directory (OGIVE_DATA_DIR) cannot be used. Send the data with each request.",
        ) from None


def store_full(limit: str, advice: str = _MAKE_ROOM) -> RequestError:
    return RequestError(
        "store-full", f"The store has no room for this: the limit is {limit}. {advice}"
    )
