"""The rows below a header, whether from text or from a sheet."""

from abc import ABC, abstractmethod
from collections.abc import Iterable

import polars as pl

from ogive.core.results import Ints
from ogive.data.names import unique_names
from ogive.data.table import Column, Source, Wanted
from ogive.readers.layout.header import Header
from ogive.readers.layout.row_profile import Row, cell


class Body(ABC):
    """Text is parsed only as far as it is asked for. Rows are numbered among those kept."""

    is_plain = False
    """True only if no row starts with a blank, or is a comment, a header or a labelled summary."""

    def __init__(self, source: Source, header: Header, width: int, wanted: Wanted) -> None:
        written = [cell(header.names or (), i) for i in range(width)]
        self.names = unique_names(["x"] if width == 1 and header.names is None else written)
        self.source, self.header, self.profile = source, header, header.profile
        self.used = wanted.positions(self.names)

    @abstractmethod
    def __len__(self) -> int: ...

    @abstractmethod
    def keep(self, rows: Ints) -> None:
        """Leaves out all the others."""

    @abstractmethod
    def take(self, rows: Ints) -> pl.DataFrame:
        """All the cells of some rows, as text."""

    @abstractmethod
    def text(self, i: int) -> pl.Series: ...

    @abstractmethod
    def column(self, i: int) -> Column: ...

    def parsed(self, i: int) -> pl.Series:
        """A column as numbers if it was read so, and otherwise as text."""
        return self.text(i)

    def rows(self, rows: Ints) -> list[Row]:
        return stripped_rows(self.take(rows))

    def line_of(self, row: int) -> int:
        """The number of lines above a row, before any is left out."""
        return self.header.start + row

    def load(self, columns: Iterable[int]) -> None:  # noqa: B027
        """Says which columns will be needed, as reading them together is quicker."""

    def check(self) -> None:  # noqa: B027
        """Refuses rows of data that do not fit the table."""


def stripped_rows(cells: pl.DataFrame) -> list[Row]:
    return [[text.strip() if text else "" for text in row] for row in cells.rows()]
