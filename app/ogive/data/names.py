"""Naming columns, and finding one by the name that a caller gives."""

import re
import unicodedata
from collections import Counter
from collections.abc import Sequence

from ogive.core.lazy import lazy
from ogive.problems import RequestError, quoted
from ogive.settings import enforce

_NUMBERED = re.compile(r"column_([1-9][0-9]{0,8})")


def unique_names(written: Sequence[str]) -> list[str]:
    """A blank name becomes `column_N`, and each of several alike `name (column_N)`."""
    enforce("max_columns", len(written), "columns")
    names = [name or f"column_{i}" for i, name in enumerate(written, 1)]
    while len(set(names)) < len(names):
        uses = Counter(names)
        names = [
            f"{name} (column_{i})" if uses[name] > 1 else name for i, name in enumerate(names, 1)
        ]
    return names


class NameIndex:
    def __init__(self, names: Sequence[str]) -> None:
        self._exact = {name: i for i, name in enumerate(names)}

    @lazy
    def _folded(self) -> dict[str, list[int]]:
        found: dict[str, list[int]] = {}
        for name, i in self._exact.items():
            for key in {fold(name), fold(name.removesuffix(f" (column_{i + 1})"))}:
                found.setdefault(key, []).append(i)
        return found

    def find(self, name: str) -> int | None:
        """By exact name, then ignoring case and spacing, then as `column_N`."""
        if name in self._exact:
            return self._exact[name]
        found = self._folded.get(fold(name), [])
        if len(found) > 1:
            choices = " or ".join(f"column_{i + 1}" for i in found[:5])
            raise RequestError(
                "unknown-column", f"Several columns are named {quoted(name)}. Ask for {choices}."
            )
        if found:
            return found[0]
        numbered = _NUMBERED.fullmatch(fold(name))
        return int(numbered[1]) - 1 if numbered and int(numbered[1]) <= len(self._exact) else None


def fold(name: str) -> str:
    """A name with its case, spacing and Unicode form normalised."""
    return " ".join(unicodedata.normalize("NFKC", name).casefold().split())
