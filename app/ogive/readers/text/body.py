"""The rows of a text table: all its cells or, where every row is plain data, only those wanted."""

import re
from contextlib import suppress
from functools import cache

import polars as pl

from ogive.data.table import Column, Numbers, Source, Table, Wanted
from ogive.problems import RequestError
from ogive.readers.cells.typed import DeferredColumn, NumberColumn
from ogive.readers.cells.written import TextColumn
from ogive.readers.layout.footer import count_notes, is_plain_data
from ogive.readers.layout.grid import Layout, assemble, may_be_aside, tabulate
from ogive.readers.layout.profile import Row, cell
from ogive.readers.text.splitting import REFUSALS, Rows, as_row, records
from ogive.settings import current_settings, enforce

Types = dict[int, type[pl.DataType]]

_TAIL_BYTES = 2**16
_TAIL_LINES = 30
_is_plain_number = re.compile(r"(?:[-+]?[0-9.]+(?:[eE][-+]?[0-9]+)?|NA)?").fullmatch


def read_all(body: Rows, layout: Layout, source: Source) -> Table:
    width = len(layout.names)
    enforce("max_values", body.lines * width, "values")
    # One more column catches the rows that have too many cells.
    cells = body.split(width + 1)
    table, rows = tabulate(cells, layout, source)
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


def read_wanted(body: Rows, layout: Layout, wanted: Wanted, source: Source) -> Table | None:
    """None if any row might not be data, as all the cells are needed to judge that."""
    chosen = layout.used
    names, options = layout.names, layout.notation.options
    below = _below_data(body, layout) if options.skip_footer is None else None
    if below is None or not body.is_regular:
        return None
    types = {i: _likely_type(i, i in chosen, layout, below) for i in sorted({0} | chosen)}
    types |= dict.fromkeys(Wanted(labels=wanted.labels).positions(names), pl.String)
    cells = _without_first_column(body, layout, len(below), types)
    if cells is None:
        cells = _with_first_column(body, layout, len(below), types)
    if cells is None or cells[:, -1].null_count() < len(cells):
        return None
    source.skipped_below = sum(map(any, below))
    whole = cache(lambda: read_all(body, layout, Source("csv", 0)))

    def column_at(i: int) -> Column:
        if i not in chosen:
            return DeferredColumn(names[i], len(cells), lambda: whole().columns[i])
        series = cells[f"c{i}"]
        if series.dtype == pl.String:
            return TextColumn(names[i], series, layout.notation)
        numbers = Numbers(series.to_numpy())
        return NumberColumn(names[i], numbers, lambda: whole().columns[i].cells, options.na)

    marked = cells[:, :-1] if body.has_aside_marks else pl.DataFrame()
    return assemble([*map(column_at, range(len(names)))], marked, layout, source)


def _below_data(body: Rows, layout: Layout) -> list[Row] | None:
    """The blank rows and notes that end the text, if plain data stands above them."""
    profile = layout.header.profile
    lines = body.text[-_TAIL_BYTES:].removesuffix(b"\n").split(b"\n")[1:][-_TAIL_LINES:]
    if lines and lines[-1].count(body.dialect.quote.encode()) % 2:
        return None  # Polars would take the last digit of a cut-off number for its closing quote.
    tail = [as_row(next(records(line + b"\n", body.dialect))[0]) for line in lines]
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


def _with_first_column(body: Rows, layout: Layout, notes: int, types: Types) -> pl.DataFrame | None:
    """None unless that column shows each row to be data."""
    as_text: Types = dict.fromkeys(types, pl.String)
    cells = _read_columns(body, layout, notes, types)
    if cells is None and types != as_text:
        cells = _read_columns(body, layout, notes, as_text)
    return None if cells is None or may_be_aside(cells.to_series(), layout).any() else cells


def _without_first_column(
    body: Rows, layout: Layout, notes: int, types: Types
) -> pl.DataFrame | None:
    """None unless a wanted column shows each row to be data.

    Any full column shows blank rows and repeats of the header. Comments and totals show only in
    the first, but a search of the text rules them out sooner.
    """
    rows = layout.header.profile.rows
    full = [
        i
        for i in layout.used
        if not _is_plain_number(layout.names[i])
        and all(cell(row, i) not in ("", "NA") for row in rows)
    ]
    if 0 in layout.used or not full or body.has_aside_marks:
        return None
    cells = _read_columns(body, layout, notes, {i: types[i] for i in types if i})
    if cells is None or all(may_be_aside(cells[f"c{i}"], layout, i).any() for i in full):
        return None
    return cells


def _read_columns(body: Rows, layout: Layout, notes: int, types: Types) -> pl.DataFrame | None:
    """The last column is the one past the table's, and should be empty."""
    width = len(layout.names)
    if len(body.text) * len(types) > 2 * current_settings().max_values:
        enforce("max_values", body.lines * len(types), "values")
    # Text in the schema, even unread, would have Polars check all of the UTF-8 again.
    schema = {f"c{i}": types.get(i, pl.Int8) for i in range(width + 1)}
    with suppress(*REFUSALS):
        cells = body.scan(schema).select(f"c{i}" for i in [*types, width]).collect()
        enforce("max_values", len(cells) * len(types), "values")
        # In a column that was passed over, a stray quote may have swallowed rows.
        if not body.is_quoted or len(cells) == body.lines:
            return cells.head(len(cells) - notes)
    return None
