"""The cells below a header, from text or a sheet, to a table: what is not data is left out."""

from collections.abc import Sequence
from functools import cache, reduce
from operator import or_
from typing import NamedTuple

import numpy as np
import polars as pl

from ogive.core.results import Ints, Mask, Note
from ogive.data.names import unique_names
from ogive.data.table import Column, Source, Table, Wanted
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.spelling import shown_marks
from ogive.readers.cells.written import TextColumn
from ogive.readers.layout.footer import TAIL_ROWS, count_notes, is_plain_data
from ogive.readers.layout.header import Header
from ogive.readers.layout.other_tables import another_table
from ogive.readers.layout.profile import HEAD_ROWS, Row, cell, count_filled
from ogive.readers.layout.totals import count_totals, doubt, ends_that_sum_up, first_total_label
from ogive.readers.options import FileOptions

_TOTAL_LABELS = "Total", "TOTAL"
ASIDE_MARKS = "#", *_TOTAL_LABELS
"""A row with numbers in it that is a comment or a total holds one of these."""


class Layout(NamedTuple):
    """All that the first rows tell about a table."""

    header: Header
    names: list[str]
    used: set[int]
    """The columns that the request names."""
    notation: Notation
    skipped: int
    """Rows above the data, apart from the header."""
    first_total: int | None
    """The first of the early rows of data that is labelled as a total."""
    notes: list[Note]


def lay_out(
    head: Sequence[Row],
    header: Header,
    width: int,
    options: FileOptions,
    wanted: Wanted,
    delimiter: str,
) -> Layout:
    names = [cell(header.names or (), i) for i in range(width)]
    if width == 1 and header.names is None:
        names = ["x"]
    profile = header.profile
    numeric = [i for i, kind in profile.types.items() if kind == "number"]
    marks = shown_marks(cell(row, i) for row in profile.rows for i in numeric)
    skipped = (options.skip_rows or 0) + header.start - (header.names is not None)
    notes = []
    if (
        any(map(any, head[: header.start][: -1 if header.names else None]))
        and not options.skip_rows
    ):
        message = f"Rows above the data were left out as titles, comments or units: {skipped:,}."
        notes.append(Note("skipped_rows", f"{message} To choose, send skip_rows and header."))
    if header.names is None and options.header is None and len(profile.types) < width:
        message = "The first row looks like data, so the columns are column_1, column_2 and so on."
        notes.append(Note("no_header", f"{message} If it holds their names, send header=true."))
    notation = Notation(options, delimiter, frozenset(marks))
    first_total = first_total_label(head[header.start :], profile)
    names = unique_names(names)
    return Layout(header, names, wanted.positions(names), notation, skipped, first_total, notes)


def tabulate(
    cells: pl.DataFrame, layout: Layout, source: Source, stored: pl.DataFrame | None = None
) -> tuple[Table, Ints | slice]:
    """The table, and the rows of `cells` that it kept. See TextColumn for `stored`."""
    profile = layout.header.profile
    is_blank, is_aside = _set_aside(cells, layout)
    end, tail = _above_notes(cells, is_blank, layout)
    if layout.notation.options.skip_rows is None and is_aside[:end].any():
        _refuse_titled_repeats(cells, is_blank, is_aside[:end], layout)
    if len(layout.names) > 1:  # A lone column has no other way to write a missing value.
        is_aside |= is_blank
    rows = (~is_aside[:end]).nonzero()[0] if is_aside[:end].any() else None
    body = cells[:end] if rows is None else cells[rows]
    if stored is not None:
        stored = stored[:end] if rows is None else stored[rows]

    @cache
    def column_at(i: int) -> TextColumn:
        held = None if stored is None else stored.to_series(i)
        return TextColumn(layout.names[i], body.to_series(i), layout.notation, held)

    tail = [row[: len(layout.names)] for row in tail]
    totals = count_totals(tail, len(body), profile, column_at) if len(layout.names) > 1 else 0
    size = len(body) - totals
    columns: list[Column] = [column_at(i).head(size) for i in range(len(layout.names))]
    source.skipped_within = end - len(body)
    source.skipped_below = totals + int(np.count_nonzero(~is_blank[end:]))
    table = assemble(columns, body[:size], layout, source)
    if asides := np.count_nonzero((is_aside & ~is_blank)[:end]):
        message = f"{asides:,} comments or repeats of the header among the data were left out."
        table.notes.append(Note("skipped_rows", message))
    return table, slice(size) if rows is None else rows[:size]


def _refuse_titled_repeats(
    cells: pl.DataFrame, is_blank: Mask, is_aside: Mask, layout: Layout
) -> None:
    """A header that comes again starts a new page, but after a gap and a title, a new table."""
    profile, filled = layout.header.profile, (~is_blank).nonzero()[0]
    for at in is_aside.nonzero()[0][:HEAD_ROWS].tolist():
        above = int(filled[max(filled.searchsorted(at) - 1, 0)])
        is_apart = is_blank[max(above - 1, 0) : at].any()
        if (
            is_apart
            and not is_aside[above]
            and not (cells.item(at, 0) or "").lstrip().startswith("#")
        ):
            (row,) = stripped_rows(cells[above])
            if count_filled(row) == 1 < profile.filled and not profile.fit(row).values:
                raise another_table(layout.skipped + 1 + at)


def _above_notes(cells: pl.DataFrame, is_blank: Mask, layout: Layout) -> tuple[int, list[Row]]:
    """How many rows stand above the notes, and the last of them if any might be a total."""
    filled = (~is_blank).nonzero()[0]
    skip, profile = layout.notation.options.skip_footer, layout.header.profile
    if len(filled) <= (skip or 0):
        return 0, []
    end = int(filled[-1 - (skip or 0)]) + 1
    start = max(end - TAIL_ROWS, 0)
    if skip is not None or (
        not is_blank[start:end].any() and is_plain_data(stripped_rows(cells[end - 1])[0], profile)
    ):
        return end, []
    tail = stripped_rows(cells[start:end])
    notes = count_notes(tail, profile)
    return end - notes, tail[: len(tail) - notes]


def assemble(columns: list[Column], cells: pl.DataFrame, layout: Layout, source: Source) -> Table:
    """The table, checked for totals and with its notes. Late totals are sought in `cells`."""
    source.rows = len(columns[0])
    source.header = layout.header.names is not None
    source.skipped_above = layout.skipped
    notes = list(layout.notes)
    if source.skipped_below and layout.notation.options.skip_footer is None:
        message = f"Rows below the data were left out as totals or notes: {source.skipped_below:,}."
        notes.append(Note("skipped_rows", f"{message} To choose, send skip_footer."))
    total = layout.first_total
    if total is None and len(cells) > HEAD_ROWS:  # Further down, only equality is quick enough.
        texts = (column for column in cells.get_columns()[:3] if column.dtype == pl.String)
        found = (reduce(or_, map(text.eq, _TOTAL_LABELS)) for text in texts)
        total = next((is_total.arg_max() for is_total in found if is_total.any()), None)
    notes += _judge_ends(columns, layout)
    if total is not None and total < source.rows:
        message = "Rows labelled as totals stand among the data and were kept, the first near row "
        notes.append(Note("total_rows", f"{message}{total + 1}. Use where to choose."))
    return Table(columns, source, notes)


def _judge_ends(columns: list[Column], layout: Layout) -> list[Note]:
    """Refuses a last row that is the sum of the others, and warns of such a first row."""
    profile = layout.header.profile
    if not profile.labels or len(columns) < 2:
        return []
    ends = ends_that_sum_up(columns[i] for i in layout.used & profile.types.keys())
    if -1 in ends and layout.notation.options.skip_footer is None:
        raise doubt(len(columns[0]) - 1, "is not labelled as a total, but is the sum of the others")
    message = "The first row is the sum of the others, and was kept. Use where to choose."
    return [Note("total_rows", message)] if 0 in ends else []


def may_be_aside(cells: pl.Series, layout: Layout, column: int = 0) -> pl.Series:
    """Blank rows and repeats of the header show in any column, and comments in the first."""
    if cells.dtype != pl.String:
        return cells.is_null()
    # The blanks and the comment sign sort before the dollar sign.
    return cells.is_null() | (cells < "$") | (cells == cell(layout.header.names or (), column))


def _set_aside(cells: pl.DataFrame, layout: Layout) -> tuple[Mask, Mask]:
    """The blank rows, and the rows that are comments or repeat the header."""
    is_blank, is_aside = np.zeros((2, len(cells)), bool)
    suspects = may_be_aside(cells.to_series(), layout)
    if not suspects.any():
        return is_blank, is_aside
    rows, doubtful = suspects.to_numpy(), cells.filter(suspects)
    if all(column.null_count() == len(doubtful) for column in doubtful):  # As empty lines are.
        is_blank[rows] = True
    else:
        texts = [pl.col(name).str.strip_chars().fill_null("") for name in cells.columns]
        blank = pl.all_horizontal(text == "" for text in texts)
        flags = doubtful.select(blank=blank, aside=_is_aside(texts, layout.header))
        is_blank[rows], is_aside[rows] = flags["blank"].to_numpy(), flags["aside"].to_numpy()
    return is_blank, is_aside


def _is_aside(texts: list[pl.Expr], header: Header) -> pl.Expr:
    names, types = header.names, header.profile.types
    # Among labels, #ff0000 and #3 are data; among numbers, so are errors such as #REF!.
    is_aside = texts[0].str.contains(r"^#([^A-Z]|[A-Z][a-z]|$)" if 0 in types else r"^#[\s#]")
    if 0 not in types:
        others = [texts[i] for i in types if i < len(texts)] or texts[1:]
        is_aside &= pl.all_horizontal(bool(others), *(~t.str.contains(r"[0-9]") for t in others))
    if names and (types or len(names) > 1):
        is_aside |= pl.all_horizontal(t == name for t, name in zip(texts, names, strict=False))
    return is_aside


def stripped_rows(cells: pl.DataFrame) -> list[Row]:
    return [[text.strip() if text else "" for text in row] for row in cells.rows()]
