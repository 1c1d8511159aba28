"""What the data directory holds: removing what is dead, and keeping the rest within its quotas."""

import os
import re
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

from ogive.datasets.disk import discard, store_full
from ogive.datasets.manifest import (
    FORMAT_VERSION,
    MANIFEST,
    DamageError,
    decode_manifest,
    open_envelope,
)
from ogive.datasets.stored import Dataset
from ogive.settings import current_settings

SHARE_SUFFIX = ".share"

# Nothing else in the directory is ever touched.
_OURS = re.compile(r"[0-9a-f]{64}(\.incoming|\.outgoing|\.share)?")
_MOST_SHARES = 100


class _Entry(NamedTuple):
    stamp: tuple[int, int, int]
    """Changes whenever the manifest is replaced."""
    expires: float
    size: int
    owner: str | None = None


class Usage:
    """Used only under the store's lock, where anything incoming must have been abandoned."""

    def __init__(self, root: Path) -> None:
        self._root = root
        # By file name. Every write goes through them all, and `Path` would double that time.
        self._datasets: dict[str, _Entry] = {}
        self._shares: dict[str, str] = {}

    def refresh(self) -> None:
        """Removes expired datasets, their shares, and what a killed writer left."""
        datasets, shares, now = {}, {}, time.time()
        for name in filter(_OURS.fullmatch, os.listdir(self._root)):  # noqa: PTH208
            if name.endswith(SHARE_SUFFIX):
                shares[name] = self._shares.get(name) or shared_folder(self._root / name).name
            elif "." not in name and (entry := self._entry(name)).expires > now:
                datasets[name] = entry
            else:
                discard(self._root / name)
        for share in [share for share, folder in shares.items() if folder not in datasets]:
            (self._root / share).unlink()
            del shares[share]
        self._datasets, self._shares = datasets, shares

    def _entry(self, name: str) -> _Entry:
        try:
            status = os.stat(f"{self._root}/{name}/{MANIFEST}")  # noqa: PTH116
        except FileNotFoundError:
            return _Entry((0, 0, 0), 0, 0)
        stamp = status.st_ino, status.st_mtime_ns, status.st_size
        if (known := self._datasets.get(name)) and known.stamp == stamp:
            return known
        folder = self._root / name
        # A damaged dataset stays, so that its owner is told of the damage.
        expires, owner = status.st_mtime + current_settings().dataset_ttl_seconds, None
        with suppress(DamageError):
            envelope = open_envelope((folder / MANIFEST).read_bytes())
            if envelope.format_version == FORMAT_VERSION:
                manifest = decode_manifest(envelope)
                expires, owner = manifest.expires, manifest.owner
            else:
                expires = envelope.expires
        return _Entry(stamp, expires, sum(file.stat().st_size for file in folder.iterdir()), owner)

    def shares_of(self, folder: Path) -> list[Path]:
        return [self._root / name for name, shared in self._shares.items() if shared == folder.name]

    def require_room_to_share(self, folder: Path) -> None:
        if len(self.shares_of(folder)) >= _MOST_SHARES:
            raise store_full(f"{_MOST_SHARES} shares of a dataset", "Revoke one.")

    def require_room(self, dataset: Dataset, size: int) -> None:
        """For this version, of `size` bytes, in place of any earlier one."""
        settings = current_settings()
        replaced = self._datasets.get(dataset.folder.name)
        others = [entry for entry in self._datasets.values() if entry is not replaced]
        own = [entry for entry in others if entry.owner == dataset.manifest.owner]
        keys = max(len(settings.api_keys), 1)
        for name, of_all, of_key in (
            ("datasets", len(others) + 1, len(own) + 1),
            ("stored_bytes", _size(others) + size, _size(own) + size),
        ):
            limit = getattr(settings, f"max_{name}")
            quota = getattr(settings, f"max_{name}_per_key") or -(-limit // keys)
            what, setting = name.removeprefix("stored_"), f"OGIVE_MAX_{name.upper()}"
            if of_all > limit:
                raise store_full(f"{limit:,} {what} ({setting})")
            if of_key > quota:
                raise store_full(f"{quota:,} {what} for each key ({setting}_PER_KEY)")


def shared_folder(share: Path) -> Path:
    """A share's file holds the name of its dataset's folder, as bytes."""
    return share.with_name(share.read_bytes()[:32].hex() or "none")


def _size(entries: list[_Entry]) -> int:
    return sum(entry.size for entry in entries)
