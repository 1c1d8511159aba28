"""The rows of a text table: all its cells or, where every row is plain data, only those wanted."""

import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import polars as pl

from ogive.problems import RequestError
from ogive.readers.cells.typed import DeferredColumn, NumberColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.layout.footer import is_plain_data
from ogive.readers.layout.grid import Layout, may_be_aside, tabulate
from ogive.readers.layout.profile import cell
from ogive.readers.table import Column, Numbers, Source, Table, Wanted
from ogive.readers.tally import tally
from ogive.readers.text.dialect import Dialect
from ogive.readers.text.splitting import is_regular, records, scan, split
from ogive.settings import enforce, settings

_is_plain_number = re.compile(r"(?:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?|NA)?").fullmatch


class Body(NamedTuple):
    text: bytes
    dialect: Dialect
    skip: int
    """Lines above the data."""
    layout: Layout

    def count_lines(self) -> int:
        return tally(self.text, b"\n") + (not self.text.endswith(b"\n")) - self.skip

    def enforce_size(self, columns: int) -> None:
        if len(self.text) * columns > settings.max_values:
            enforce("max_values", self.count_lines() * columns, "values")


def read_all(body: Body, source: Source) -> Table:
    width = len(body.layout.names)
    body.enforce_size(width)
    # One more column catches the rows that have too many cells.
    cells = split(body.text, body.dialect, body.skip, width + 1)
    table, rows = tabulate(cells, body.layout, source)
    surplus = cells.to_series(width)
    if surplus.null_count() < len(surplus):
        is_long = (surplus[rows].str.strip_chars() != "").fill_null(False)
        if is_long.any():
            raise RequestError(
                "unreadable-file",
                f"Data row {is_long.arg_true()[0] + 1} has more cells than the table's {width} "
                "columns. Put quotation marks round a cell that holds the delimiter, or say how "
                "the file is laid out with delimiter, skip_rows or skip_footer.",
            )
    return table


def read_wanted(body: Body, wanted: Wanted) -> list[Column] | None:
    """None if any row might not be data, as all the cells are needed to judge that."""
    text, dialect, _, layout = body
    names, options = layout.names, layout.notation.options
    if options.skip_footer or not is_regular(text, dialect) or not _ends_in_data(body):
        return None
    chosen = {0} | wanted.positions(names)
    body.enforce_size(len(chosen))
    numeric = _plain_columns(layout, chosen) - Wanted(labels=wanted.labels).positions(names)
    cells = _read_columns(body, chosen, numeric)
    if cells is None and numeric:
        cells = _read_columns(body, chosen, set())
    if cells is None or may_be_aside(cells.to_series(), layout).any():
        return None
    if cells[:, -1].null_count() < len(cells):
        return None
    if dialect.quote.encode() in text and len(cells) != body.count_lines():
        return None  # In a column that was passed over, a stray quote may have swallowed rows.
    whole = cache(lambda: read_all(body, Source("csv", 0)))

    def column_at(i: int) -> Column:
        if i not in chosen:
            return DeferredColumn(names[i], len(cells), lambda: whole().columns[i])
        series = cells[f"c{i}"]
        if series.dtype == pl.String:
            return TextColumn(names[i], series, layout.notation)
        numbers = Numbers(series.to_numpy())
        return NumberColumn(names[i], numbers, lambda: whole().columns[i].cells, options.na)

    return [column_at(i) for i in range(len(names))]


def _ends_in_data(body: Body) -> bool:
    text, profile = body.text, body.layout.header.profile
    last_line = text[text.rfind(b"\n", 0, -1) + 1 :]
    row = [cell.strip() for record, _ in records(last_line, body.dialect) for cell in record]
    return is_plain_data(row, profile)


def _plain_columns(layout: Layout, chosen: set[int]) -> set[int]:
    """The columns that Polars can probably parse as it reads them."""
    profile = layout.header.profile
    numeric = {i for i in chosen if profile.types.get(i) == "number" and layout.notation.is_plain}
    return {i for i in numeric if all(_is_plain_number(cell(row, i)) for row in profile.rows)}


def _read_columns(body: Body, chosen: set[int], numeric: set[int]) -> pl.DataFrame | None:
    width = len(body.layout.names)
    types = {f"c{i}": pl.Float64 if i in numeric else pl.String for i in range(width + 1)}
    with suppress(pl.exceptions.PolarsError):
        cells = scan(body.text, body.dialect, body.skip, types)
        return cells.select(f"c{i}" for i in [*sorted(chosen), width]).collect()
    return None
