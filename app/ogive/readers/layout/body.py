"""The cells below a header, whether from text or from a sheet, and a choice of their rows."""

from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
import polars as pl

from ogive.core.results import Ints
from ogive.data.table import Column
from ogive.readers.cells.numerals import Notation
from ogive.readers.layout.profile import Profile, Row

Selection = Ints | slice
_LABEL_COLUMNS = 3


class Body(ABC):
    """Text is parsed only as far as it is asked for."""

    is_plain = False
    """True only if no row starts with a blank, or is a comment, a header or a labelled summary."""

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def text(self, i: int) -> pl.Series: ...

    @abstractmethod
    def take(self, rows: Selection) -> pl.DataFrame:
        """All the cells of some rows, as text."""

    @abstractmethod
    def column(self, i: int, rows: Selection, name: str, notation: Notation) -> Column: ...

    def parsed(self, i: int) -> pl.Series:
        """A column as numbers if it was read so, and otherwise as text."""
        return self.text(i)

    def rows(self, rows: Selection) -> list[Row]:
        return stripped_rows(self.take(rows))

    def load(self, columns: Iterable[int]) -> None:  # noqa: B027
        """Says which columns will be needed, as reading them together is quicker."""

    def check(self, rows: Selection) -> None:  # noqa: B027
        """Refuses rows of data that do not fit the table."""


def stripped_rows(cells: pl.DataFrame) -> list[Row]:
    return [[text.strip() if text else "" for text in row] for row in cells.rows()]


def label_columns(profile: Profile, width: int) -> list[int]:
    """Those in which the label of a summary is sought."""
    return sorted({0, *sorted(i for i in profile.labels if i < width)[:_LABEL_COLUMNS]})


@dataclass
class Rows:
    """Some rows of a body, numbered from 0. A slice of them starts at the top."""

    body: Body
    chosen: Selection
    names: list[str]
    used: set[int]
    """The columns that the request names."""
    profile: Profile
    notation: Notation
    _columns: dict[int, Column] = field(default_factory=dict, init=False)

    def __len__(self) -> int:
        return int(self.chosen.stop) if isinstance(self.chosen, slice) else len(self.chosen)

    def column(self, i: int) -> Column:
        if i not in self._columns:
            self._columns[i] = self.body.column(i, self.chosen, self.names[i], self.notation)
        return self._columns[i]

    def text(self, i: int) -> pl.Series:
        return self.body.text(i)[self.chosen]

    def in_body(self, rows: Ints) -> Ints:
        return rows if isinstance(self.chosen, slice) else self.chosen[rows]

    def take(self, rows: Ints) -> list[Row]:
        return self.body.rows(self.in_body(rows))

    def words(self) -> Iterator[tuple[int, Ints | None, pl.Series]]:
        """The cells that may be labels: each column, its rows (None for all) and their text.

        Beyond the first columns of labels, only rows that start with a blank cell are searched.
        """
        searched = label_columns(self.profile, len(self.names))
        for i in searched:
            if self.body.parsed(i).dtype != pl.String:
                continue
            cells = self.text(i)
            if i in self.profile.types and len(cells):
                # Searching a million dates is slow. A label starts with a letter, or differs from
                # most of them in length, as "2020 Total" does.
                sizes = cells.str.len_bytes()
                is_odd = (cells >= "A") | (sizes != sizes.head(99).median())
                yield i, is_odd.arg_true().to_numpy().astype(np.intp), cells.filter(is_odd)
            else:
                yield i, None, cells
        if len(keyless := self._keyless()):
            for i, cells in enumerate(self.body.take(self.in_body(keyless))[:, : len(self.names)]):
                if i not in searched:
                    yield i, keyless, cells

    def without_words(self) -> Ints:
        """The rows that have neither a first cell nor a label."""
        rows = self._keyless()
        for i in label_columns(self.profile, len(self.names))[1:] if len(rows) else ():
            rows = rows[(self.text(i)[rows].fill_null("") == "").to_numpy()]
        return rows

    def _keyless(self) -> Ints:
        first = self.body.parsed(0)[self.chosen]
        if not first.has_nulls():
            return np.empty(0, np.intp)
        return np.flatnonzero(first.is_null().to_numpy())
