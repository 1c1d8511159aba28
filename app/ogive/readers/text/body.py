"""The rows of a text table: all its cells or, where every row is plain data, only those wanted."""

import re
from contextlib import suppress
from functools import cache
from typing import NamedTuple

import polars as pl

from ogive.problems import RequestError
from ogive.readers.cells.typed import DeferredColumn, NumberColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.layout.footer import count_notes, is_plain_data
from ogive.readers.layout.grid import Layout, assemble, may_be_aside, tabulate
from ogive.readers.layout.profile import Row, cell
from ogive.readers.table import Column, Numbers, Source, Table, Wanted
from ogive.readers.text.dialect import Dialect
from ogive.readers.text.splitting import is_regular, records, scan, split
from ogive.settings import enforce

Types = dict[int, type[pl.DataType]]

_TAIL_BYTES = 2**16
_TAIL_LINES = 30
_is_plain_number = re.compile(r"(?:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?|NA)?").fullmatch


class Body(NamedTuple):
    text: bytes
    dialect: Dialect
    skip: int
    """Lines above the data."""
    lines: int
    """Lines from there on."""
    layout: Layout


def read_all(body: Body, source: Source) -> Table:
    width = len(body.layout.names)
    enforce("max_values", body.lines * width, "values")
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
                "the file is laid out with delimiter, header, skip_rows or skip_footer.",
            )
    return table


def read_wanted(body: Body, wanted: Wanted, source: Source) -> Table | None:
    """None if any row might not be data, as all the cells are needed to judge that."""
    text, dialect, _, lines, layout = body
    names, options = layout.names, layout.notation.options
    below = _below_data(body) if options.skip_footer is None else None
    if below is None or not is_regular(text, dialect):
        return None
    chosen = layout.used
    enforce("max_values", lines * len({0} | chosen), "values")
    types = {i: _likely_type(i, i in chosen, layout, below) for i in sorted({0} | chosen)}
    as_text: Types = dict.fromkeys(types, pl.String)
    types |= dict.fromkeys(Wanted(labels=wanted.labels).positions(names), pl.String)
    cells = _read_columns(body, lines - len(below), types)
    if cells is None and types != as_text:
        cells = _read_columns(body, lines - len(below), as_text)
    if cells is None or may_be_aside(cells.to_series(), layout).any():
        return None
    if cells[:, -1].null_count() < len(cells):
        return None
    source.skipped_below = sum(map(any, below))
    whole = cache(lambda: read_all(body, Source("csv", 0)))

    def column_at(i: int) -> Column:
        if i not in chosen:
            return DeferredColumn(names[i], len(cells), lambda: whole().columns[i])
        series = cells[f"c{i}"]
        if series.dtype == pl.String:
            return TextColumn(names[i], series, layout.notation)
        numbers = Numbers(series.to_numpy())
        return NumberColumn(names[i], numbers, lambda: whole().columns[i].cells, options.na)

    return assemble([*map(column_at, range(len(names)))], cells[:, :-1], layout, source)


def _below_data(body: Body) -> list[Row] | None:
    """The blank rows and notes that end the text, if plain data stands above them."""
    profile = body.layout.header.profile
    lines = body.text[-_TAIL_BYTES:].removesuffix(b"\n").split(b"\n")[1:][-_TAIL_LINES:]
    parsed = (next(records(line + b"\n", body.dialect))[0] for line in lines)
    tail: list[Row] = [[*map(str.strip, record)] or [""] for record in parsed]
    end = len(tail) - count_notes(tail, profile)
    return tail[end:] if end and is_plain_data(tail[end - 1], profile) else None


def _likely_type(i: int, is_wanted: bool, layout: Layout, below: list[Row]) -> type[pl.DataType]:
    """Polars parses plain numbers as it reads. A key, if only checked, is quicker as integers."""
    profile = layout.header.profile
    texts = [cell(row, i) for row in (*profile.rows, *below)]
    if profile.types.get(i) != "number" or not all(map(_is_plain_number, texts)):
        return pl.String
    if i == 0 and _is_plain_number(layout.names[0]):
        return pl.String  # As a number, a repeat of the header would pass for data.
    if not is_wanted and "".join(texts).isdecimal():
        return pl.Int64
    return pl.Float64 if layout.notation.is_plain else pl.String


def _read_columns(body: Body, rows: int, types: Types) -> pl.DataFrame | None:
    width = len(body.layout.names)
    # The column past the last should be empty, which the smallest type shows soonest.
    schema = {f"c{i}": types.get(i, pl.String) for i in range(width)} | {f"c{width}": pl.Int8}
    with suppress(pl.exceptions.PolarsError):
        frame = scan(body.text, body.dialect, body.skip, schema)
        cells = frame.select(f"c{i}" for i in [*types, width]).collect()
        # In a column that was passed over, a stray quote may have swallowed rows.
        return cells.head(rows) if len(cells) == body.lines else None
    return None
