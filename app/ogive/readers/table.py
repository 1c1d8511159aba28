"""What every reader produces: named columns that can be read as numbers or as labels."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, Literal, NamedTuple, TypeVar

import numpy as np
import polars as pl

from ogive.core.results import Floats, Mask, Note
from ogive.problems import RequestError, quoted, suggestion
from ogive.readers.labels import Labels, encode_labels

T = TypeVar("T")
Kind = Literal["number", "boolean", "date", "text", "empty"]


@dataclass
class Numbers:
    values: Floats
    """NaN where a cell is missing or unreadable. Never written to."""
    unreadable: Mask | None = None
    unit: str | None = None
    """A currency sign, "%", or for dates and times what the numbers count."""

    @cached_property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest value; NaN if any value is."""
        if not len(self.values):
            return np.nan, np.nan
        return float(np.minimum.reduce(self.values)), float(np.maximum.reduce(self.values))


class Column(ABC):
    """Cells are interpreted on first use, so an unused column costs nothing and refuses nothing."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def kind(self) -> Kind:
        """What most cells are. A "number" column may hold a few unreadable ones. Never raises."""

    @property
    @abstractmethod
    def numbers(self) -> Numbers:
        """Cached. Raises a RequestError where the column reads in two ways."""

    @property
    @abstractmethod
    def cells(self) -> pl.Series:
        """The cells as written (`007`, `NA`, every digit of an integer); null where blank."""

    @cached_property
    def labels(self) -> Labels:
        return encode_labels(self.cells)


@dataclass
class Source:
    """How the data was read."""

    format: str
    rows: int
    """Data rows read, before `where` and cleaning."""
    units: dict[str, str] = field(default_factory=dict)
    """The unit of each column used that has one."""


class Wanted(NamedTuple):
    """The columns that a request names, so that a reader can pass over the others."""

    numbers: Sequence[str] = ()
    labels: Sequence[str] = ()
    everything: bool = False


@dataclass
class Table:
    columns: Sequence[Column]
    source: Source
    notes: list[Note] = field(default_factory=list)
    _selections: dict[Hashable, Any] = field(default_factory=dict)

    def column(self, name: str) -> Column:
        names = [column.name for column in self.columns]
        position = find_column(names, name)
        if position is None:
            raise RequestError(
                "unknown-column", f"There is no column {quoted(name)}. {suggestion(name, names)}"
            )
        return self.columns[position]

    def remember(self, key: Hashable, select: Callable[[], T]) -> T:
        """Keep a selection, so that statistics on the same rows share its cleaning and sort."""
        if key not in self._selections:
            self._selections[key] = select()
        selection: T = self._selections[key]
        return selection


def find_column(names: Sequence[str], name: str) -> int | None:
    """By exact name, then ignoring case and outer spaces, then as `column_N`."""
    found = [i for i, other in enumerate(names) if other == name]
    folded = name.strip().casefold()
    found = found or [i for i, other in enumerate(names) if other.strip().casefold() == folded]
    if len(found) > 1:
        choices = " or ".join(f"column_{i + 1}" for i in found[:5])
        raise RequestError(
            "unknown-column", f"Several columns are named {quoted(name)}. Ask for {choices}."
        )
    if found:
        return found[0]
    numbered = re.fullmatch(r"column_([1-9][0-9]{0,8})", folded)
    return int(numbered[1]) - 1 if numbered and int(numbered[1]) <= len(names) else None
