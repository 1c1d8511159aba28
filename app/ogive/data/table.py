"""What every reader produces: named columns that can be read as numbers or as labels."""

import re
from abc import ABC, abstractmethod
from collections.abc import Callable, Hashable, Sequence
from dataclasses import dataclass, field
from typing import Any, ClassVar, NamedTuple, TypeVar

import numpy as np
import polars as pl

from ogive.core.deadline import check_deadline
from ogive.core.lazy import lazy
from ogive.core.results import Floats, Mask, Note
from ogive.data.labels import Labels, encode_labels
from ogive.data.names import NameIndex
from ogive.data.types import KINDS, ColumnType, Kind
from ogive.problems import RequestError, quoted, suggestion

T = TypeVar("T")


@dataclass
class Numbers:
    values: Floats
    """NaN where a cell is missing or unreadable. Never written to."""
    unreadable: Mask | None = None
    unit: str | None = None
    """A currency sign, "%", or for dates and times what the numbers count."""

    @lazy
    def is_finite_and_exact(self) -> bool:
        """True only if all values are finite and below 2^53. Faster than finding `extent`."""
        return bool(np.vdot(self.values, self.values) < 2.0**106)

    @lazy
    def extent(self) -> tuple[float, float]:
        """The least and the greatest value; NaN if any value is."""
        if not len(self.values):
            return np.nan, np.nan
        return float(np.minimum.reduce(self.values)), float(np.maximum.reduce(self.values))

    @lazy
    def known_extent(self) -> tuple[float, float]:
        """As `extent`, but of the values that are not NaN."""
        if not len(self.values) or not np.isnan(self.extent[0]):
            return self.extent
        return float(np.fmin.reduce(self.values)), float(np.fmax.reduce(self.values))


class Column(ABC):
    """Cells are interpreted on first use, so an unused column costs no time and raises no error."""

    def __init__(self, name: str) -> None:
        self.name = name

    @abstractmethod
    def __len__(self) -> int: ...

    @property
    @abstractmethod
    def type(self) -> ColumnType:
        """As the file declares it, or else what most cells are. Never raises."""

    @property
    def kind(self) -> Kind:
        return KINDS[self.type]

    @property
    @abstractmethod
    def numbers(self) -> Numbers:
        """Cached. Raises a RequestError if the cells are ambiguous, like 01/02/2024."""

    @property
    @abstractmethod
    def cells(self) -> pl.Series:
        """The cells as written (`007`, every digit). Missing ones are null or spaces."""

    @property
    def has_codes(self) -> bool:
        """Whether its numbers are codes for its labels, and so cannot be read from them."""
        return False

    @property
    def unit(self) -> str | None:
        return self.numbers.unit

    @property
    def extent(self) -> tuple[float, float]:
        """The least and the greatest number that is not missing; NaN if there is none."""
        return self.numbers.known_extent

    @lazy
    def labels(self) -> Labels:
        return encode_labels(self.cells)


@dataclass
class Source:
    """How the data was read."""

    format: str
    rows: int
    """Data rows read, before `where` and cleaning. Of a source, those that pass `where`."""
    units: dict[str, str] = field(default_factory=dict)
    """The unit of each column used that has one."""
    encoding: str | None = None
    delimiter: str | None = None
    """Of delimited text. A space stands for any run of blanks, and empty text for one column."""
    header: bool | None = None
    """Whether a row of the text or sheet gave the columns' names."""
    sheet: str | None = None
    sheets: list[str] = field(default_factory=list)
    skipped_above: int = 0
    """Rows above the data that were left out, apart from the header."""
    skipped_within: int = 0
    """Blank rows, comments, subtotals and repeats of the header among the data."""
    skipped_below: int = 0
    """Notes and totals below the data."""
    reduced: bool = False
    """Whether a source had too many rows to fetch, so that its engine counted them."""
    sampled: int | None = None
    """The size of the uniform sample that `sample` drew from a source's rows."""


class Wanted(NamedTuple):
    """The columns that a request names, so that a reader can skip the others."""

    numbers: Sequence[str] = ()
    labels: Sequence[str] = ()
    everything: bool = False
    any_sheet: bool = False
    """Where several sheets would do, take the first instead of asking."""

    def positions(self, names: Sequence[str]) -> set[int]:
        asked = {*self.numbers, *self.labels}
        found = range(len(names)) if self.everything else map(NameIndex(names).find, asked)
        return {position for position in found if position is not None}

    def is_met_by(self, names: Sequence[str]) -> bool:
        index = NameIndex(names)
        try:
            found = {name for name in (*self.numbers, *self.labels) if index.find(name) is not None}
        except RequestError:  # Several columns have the name.
            return True
        # `ts:1h` and `ts` are two readings of one key, and either will do.
        stems = {_stem(name) for name in found}
        return found.issuperset(self.numbers) and stems.issuperset(map(_stem, self.labels))

    def unknown_column(self, names: Sequence[str]) -> RequestError:
        """The error for a file in which no table suits. `names` are the columns of them all."""
        known = list(dict.fromkeys(names))
        for name in (*self.numbers, *self.labels):
            if not Wanted(labels=[name]).is_met_by(known):
                detail = f"No table of the file has a column {quoted(name)}."
                return RequestError("unknown-column", f"{detail} {suggestion(name, known)}")
        return RequestError("unknown-column", "No one table of the file has all the named columns.")


def _stem(name: str) -> str:
    """The name without any buckets or condition."""
    return re.split("[:@<>!]", name, maxsplit=1)[0]


@dataclass
class Table:
    columns: Sequence[Column]
    """Their names are distinct."""
    source: Source
    notes: list[Note] = field(default_factory=list)
    _remembered: dict[Hashable, Any] = field(default_factory=dict)

    is_stored: ClassVar[bool] = False
    """Whether `remember` caches results for later requests."""

    def __post_init__(self) -> None:
        self._index = NameIndex([column.name for column in self.columns])

    @property
    def names(self) -> list[str]:
        return [column.name for column in self.columns]

    def has(self, name: str) -> bool:
        return self._index.find(name) is not None

    def column(self, name: str) -> Column:
        position = self._index.find(name)
        if position is None:
            hint = suggestion(name, self.names)
            if name in ("x", "y"):  # The default, which the caller may never have typed.
                hint = f"Name one with {name}=. {hint}"
            raise RequestError("unknown-column", f"There is no column {quoted(name)}. {hint}")
        return self.columns[position]

    def remember(
        self,
        key: Hashable,
        compute: Callable[[], T],
        size_of: Callable[[T], int] | None = None,
        evict_first: bool = False,
    ) -> T:
        """`compute()`, once for each key.

        If `size_of` gives the result's bytes, a stored table also caches it for later requests.
        `evict_first` marks a result that is cheap to compute again.
        """
        check_deadline()
        if key not in self._remembered:
            self._remembered[key] = compute()
        result: T = self._remembered[key]
        return result
