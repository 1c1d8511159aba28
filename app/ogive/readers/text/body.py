"""The cells of delimited text, parsed as they are needed."""

import re
from collections.abc import Callable, Iterable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress

import numpy as np
import polars as pl

from ogive.data.table import Column, Numbers
from ogive.problems import RequestError
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.typed import NumberColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.layout.body import Body, Selection, label_columns
from ogive.readers.layout.footer import TAIL_ROWS
from ogive.readers.layout.header import Header
from ogive.readers.layout.profile import Row, cell
from ogive.readers.layout.years import is_clearly_data
from ogive.readers.tally import found_in
from ogive.readers.text.splitting import REFUSALS, Lines
from ogive.settings import enforce

Types = dict[int, type[pl.DataType]]

_is_plain_number = re.compile(r"(?:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?|NA)?").fullmatch


class TextBody(Body):
    """One more column than the table has catches the rows that have too many cells."""

    def __init__(
        self, lines: Lines, width: int, header: Header, numbers: set[int], texts: set[int]
    ) -> None:
        """`numbers` are the columns to read at once as plain numbers, if they seem to be such."""
        self._lines, self._width, profile = lines, width, header.profile
        self._numbers: dict[int, pl.Series] = {}
        self._texts: dict[int, pl.Series] = {}
        self._tail = lines.last_rows(1)
        if not (self._tail and is_clearly_data(self._tail[0], profile)):
            self._tail = lines.last_rows(TAIL_ROWS)
        # The ends of a long text tell which columns to read. The rest is searched meanwhile.
        signs = lines.signs(cell(header.names or (), 0))
        self.is_plain = not any(found_in(end, signs) for end in lines.ends)
        checked = [] if self.is_plain else label_columns(profile, width)
        types: Types = dict.fromkeys([*checked, *numbers, *texts], pl.String)
        for i in types.keys() & profile.types.keys() - texts:
            sample = {cell(row, i) for row in (*profile.rows, *self._tail)}
            if i not in numbers and "".join(sample).isdecimal():
                types[i] = pl.Int64  # A key that is only checked for words.
            elif i in numbers and all(map(_is_plain_number, sample)):
                types[i] = pl.Float64
        with ThreadPoolExecutor(1) as beside:
            is_searched = not self.is_plain or len(lines.ends) == 1
            search = (
                None if is_searched else beside.submit(found_in, lines.text, signs, lines.start)
            )
            if not (self._read(types) or self._read(dict.fromkeys(types, pl.String))):
                self._read_all()
        if search and search.result():
            self.is_plain = False
            self.load(label_columns(profile, width))

    def _read_all(self) -> None:
        enforce("max_values", self._lines.count * self._width, "values")
        self._texts, self._tail = dict(enumerate(self._lines.split(self._width + 1))), []

    def _read(self, types: Types) -> bool:
        """False unless each line is a record whose cells have these types."""
        lines, width = self._lines, self._width
        if not lines.is_regular:
            return False
        lines.enforce_values(len(types))
        # Text in the schema, even unread, would have Polars check all of the UTF-8 again.
        schema = {f"c{i}": types.get(i, pl.Int8) for i in range(width + 1)}
        with suppress(*REFUSALS):
            cells = lines.scan(schema).select(f"c{i}" for i in [*types, width]).collect()
            enforce("max_values", len(cells) * len(types), "values")
            if lines.is_quoted and len(cells) != lines.count:
                return False
            for i, series in zip([*types, width], cells, strict=True):
                (self._texts if series.dtype == pl.String else self._numbers)[i] = series
            return True
        return False

    def __len__(self) -> int:
        return len(self.parsed(self._width))

    def load(self, columns: Iterable[int]) -> None:
        self._load_text([i for i in columns if i not in self._numbers])

    def _load_text(self, columns: Iterable[int]) -> None:
        if missing := [i for i in columns if i not in self._texts]:
            held = {*missing, *self._texts} - {self._width}
            enforce("max_values", len(self) * len(held), "values")
            frame = self._query(lambda cells: cells.select(f"c{i}" for i in missing))
            self._texts.update(zip(missing, frame, strict=True))

    def _query(self, query: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
        """Of all the cells as text."""
        columns = range(self._width + 1)
        if len(self._texts) < len(columns):
            with suppress(*REFUSALS):
                return query(self._lines.scan({f"c{i}": pl.String for i in columns})).collect()
            rows = len(self)
            self._read_all()
            if len(self._texts[0]) != rows:
                raise RequestError("unreadable-file", "The quotation marks do not pair up.")
        return query(pl.DataFrame([self._texts[i] for i in columns]).lazy()).collect()

    def parsed(self, i: int) -> pl.Series:
        return self._numbers[i] if i in self._numbers else self.text(i)

    def text(self, i: int) -> pl.Series:
        if i not in self._texts:  # Who needs one more column often needs all that were wanted.
            self._load_text([i, *(self._numbers.keys() - {i, self._width} if i else ())])
        return self._texts[i]

    def rows(self, rows: Selection) -> list[Row]:
        places = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        in_tail = (places - (len(self) - len(self._tail))).tolist()
        if min(in_tail, default=0) < 0:
            return super().rows(places)
        blanks = [""] * (self._width + 1)
        return [[*self._tail[i], *blanks][: len(blanks)] for i in in_tail]

    def take(self, rows: Selection) -> pl.DataFrame:
        places = np.arange(*rows.indices(len(self))) if isinstance(rows, slice) else rows
        distinct, order = np.unique(places, return_inverse=True)
        enforce("max_values", len(distinct) * self._width, "values")
        is_chosen = pl.col("index").is_in(pl.Series(distinct, dtype=pl.UInt32).implode())
        return self._query(lambda cells: cells.with_row_index().filter(is_chosen))[order, 1:]

    def column(self, i: int, rows: Selection, name: str, notation: Notation) -> Column:
        parsed = self.parsed(i)
        if parsed.dtype != pl.Float64:
            return TextColumn(name, self.text(i)[rows], notation)
        numbers = Numbers(parsed.to_numpy()[rows])
        as_text = lambda: TextColumn(name, self.text(i)[rows], notation).cells  # noqa: E731
        return NumberColumn(name, numbers, as_text, notation.options.na)

    def check(self, rows: Selection) -> None:
        surplus = self.parsed(self._width)
        if surplus.null_count() == len(surplus):
            return
        is_long = (surplus[rows].cast(pl.String).str.strip_chars() != "").fill_null(False)
        if is_long.any():
            raise RequestError(
                "unreadable-file",
                f"Data row {is_long.arg_true()[0] + 1} has more cells than the table's "
                f"{self._width} columns. Put quotation marks round a cell that holds the "
                "delimiter, or say how the file is laid out with delimiter, header, skip_rows or "
                "skip_footer.",
            )
