"""The cells of delimited text, parsed as they are needed."""

import re
from collections.abc import Callable, Iterable
from contextlib import suppress
from functools import partial

import numpy as np
import polars as pl

from ogive.core.results import Ints
from ogive.core.threads import both
from ogive.data.table import Column, Numbers, Source, Wanted
from ogive.problems import RequestError
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.typed import NumberColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.layout.asides import TAIL_ROWS
from ogive.readers.layout.body import Body
from ogive.readers.layout.header import Header
from ogive.readers.layout.row_profile import Row, cell, reach
from ogive.readers.options import FileOptions
from ogive.readers.tally import found_in
from ogive.readers.text.splitting import REFUSALS, Lines
from ogive.settings import enforce

Types = dict[int, type[pl.DataType]]

_is_plain_number = re.compile(r"(?:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?|NA)?").fullmatch


class TextBody(Body):
    """One more column than the table has catches the rows that have too many cells."""

    def __init__(
        self, lines: Lines, source: Source, header: Header, options: FileOptions, wanted: Wanted
    ) -> None:
        super().__init__(source, header, _width(header), wanted)
        self._lines, self._width = lines, len(self.names)
        self._notation = Notation(options, source.delimiter or "", self.profile.values)
        self._numbers: dict[int, pl.Series] = {}
        self._texts: dict[int, pl.Series] = {}
        self._values: dict[int, Numbers | Column] = {}
        self._kept: Ints | None = None
        self._tail = lines.last_rows(1)
        if not (self._tail and self.profile.is_data(self._tail[0])):
            self._tail = lines.last_rows(TAIL_ROWS)
        # The ends of a long text tell which columns to read. The rest is searched meanwhile.
        signs = lines.signs(cell(header.names or (), 0))
        self.is_plain = not any(found_in(end, signs) for end in lines.ends)
        types = self._types(Wanted(labels=wanted.labels).positions(self.names))
        search = partial(found_in, lines.text, signs, lines.start)
        if not self.is_plain or len(lines.ends) == 1:
            self._read(types)
        elif both(partial(self._read, types), search, len(lines.text))[1]:
            self.is_plain = False
            self.load(self.profile.searched(self._width))

    def _types(self, labels: set[int]) -> Types:
        """The columns to read at once: as numbers if they seem to be plain ones."""
        searched = [] if self.is_plain else self.profile.searched(self._width)
        types: Types = dict.fromkeys([*searched, *self.used], pl.String)
        for i in types.keys() & self.profile.types.keys() - labels:
            sample = {cell(row, i) for row in (*self.profile.rows, *self._tail)}
            if i not in self.used and "".join(sample).isdecimal():
                types[i] = pl.Int64  # A key that is only checked for words.
            elif i in self.used and self._notation.is_plain and all(map(_is_plain_number, sample)):
                types[i] = pl.Float64
        return types

    def _read_all(self) -> None:
        enforce("max_values", self._lines.count * self._width, "values")
        self._texts, self._tail = dict(enumerate(self._lines.split(self._width + 1))), []

    def _read(self, types: Types) -> None:
        if not (self._read_as(types) or self._read_as(dict.fromkeys(types, pl.String))):
            self._read_all()

    def _read_as(self, types: Types) -> bool:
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

    @property
    def _records(self) -> int:
        return len((self._numbers if self._width in self._numbers else self._texts)[self._width])

    def __len__(self) -> int:
        return self._records if self._kept is None else len(self._kept)

    def keep(self, rows: Ints) -> None:
        self._kept, self._values = self._places(rows), {}

    def _places(self, rows: Ints) -> Ints:
        return rows if self._kept is None else self._kept[rows]

    def line_of(self, row: int) -> int:
        return self._lines.line_of(row)

    def load(self, columns: Iterable[int]) -> None:
        self._load_text([i for i in columns if i not in self._numbers])

    def _load_text(self, columns: Iterable[int]) -> None:
        if missing := [i for i in columns if i not in self._texts]:
            held = {*missing, *self._texts} - {self._width}
            enforce("max_values", self._records * len(held), "values")
            frame = self._query(lambda cells: cells.select(f"c{i}" for i in missing))
            self._texts.update(zip(missing, frame, strict=True))

    def _query(self, query: Callable[[pl.LazyFrame], pl.LazyFrame]) -> pl.DataFrame:
        """Of all the cells as text."""
        columns = range(self._width + 1)
        if len(self._texts) < len(columns):
            with suppress(*REFUSALS):
                return query(self._lines.scan({f"c{i}": pl.String for i in columns})).collect()
            records = self._records
            self._read_all()
            if len(self._texts[0]) != records:
                raise RequestError("unreadable-file", "The quotation marks do not pair up.")
        return query(pl.DataFrame([self._texts[i] for i in columns]).lazy()).collect()

    def parsed(self, i: int) -> pl.Series:
        return self._of_kept(self._numbers[i]) if i in self._numbers else self.text(i)

    def text(self, i: int) -> pl.Series:
        if i not in self._texts:  # The other numeric columns are often asked for next.
            self._load_text([i, *(self._numbers.keys() - {i, self._width} if i else ())])
        return self._of_kept(self._texts[i])

    def _of_kept(self, cells: pl.Series) -> pl.Series:
        if self._kept is None:
            return cells
        is_top = len(self._kept) and self._kept[-1] < len(self._kept)
        return cells.slice(0, len(self._kept)) if is_top else cells.gather(self._kept)

    def _from_tail(self, rows: Ints) -> list[Row] | None:
        """Rows among the last, which spares a pass over the text. None if any is not."""
        in_tail = (self._places(rows) - (self._records - len(self._tail))).tolist()
        if min(in_tail, default=0) < 0:
            return None
        blanks = [""] * (self._width + 1)
        return [[*self._tail[i], *blanks][: len(blanks)] for i in in_tail]

    def rows(self, rows: Ints) -> list[Row]:
        found = self._from_tail(rows)
        return super().rows(rows) if found is None else found

    def take(self, rows: Ints) -> pl.DataFrame:
        if found := self._from_tail(rows):
            schema = {f"c{i}": pl.String for i in range(self._width + 1)}
            return pl.DataFrame(found, schema, orient="row")
        distinct, order = np.unique(self._places(rows), return_inverse=True)
        enforce("max_values", len(distinct) * self._width, "values")
        is_chosen = pl.col("index").is_in(pl.Series(distinct, dtype=pl.UInt32).implode())
        return self._query(lambda cells: cells.with_row_index().filter(is_chosen))[order, 1:]

    def column(self, i: int) -> Column:
        if i not in self._values:
            parsed = self.parsed(i)
            is_parsed = parsed.dtype == pl.Float64
            self._values[i] = Numbers(parsed.to_numpy()) if is_parsed else self._written(i)
        if isinstance(values := self._values[i], Column):
            return values
        # It is not kept: it refers to this body, and a cycle would keep the text in memory.
        na = self._notation.options.na
        return NumberColumn(self.names[i], values, lambda: self._written(i).cells, na)

    def _written(self, i: int) -> Column:
        return TextColumn(self.names[i], self.text(i), self._notation)

    def check(self) -> None:
        surplus = self.parsed(self._width)
        if surplus.null_count() == len(surplus):
            return
        is_long = (surplus.cast(pl.String).str.strip_chars() != "").fill_null(False)
        if is_long.any():
            raise RequestError(
                "unreadable-file",
                f"Data row {is_long.arg_true()[0] + 1} has more cells than the table's "
                f"{self._width} columns. Put quotation marks round a cell that holds the "
                "delimiter, or say how the file is laid out with delimiter, header, skip_rows or "
                "skip_footer.",
            )


def _width(header: Header) -> int:
    """Columns with neither a name nor a value are only trailing delimiters."""
    lengths, named = [len(row) for row in header.profile.rows], reach(header.names or ())
    most = len(header.names) if header.names else max(lengths)
    if header.names is None and header.profile.types:
        most = max(sorted(set(lengths), reverse=True), key=lengths.count)
    if named == most:
        return named
    return max([1, named, *(reach(row) for row in header.head[header.start :] if len(row) <= most)])
