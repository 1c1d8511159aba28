"""The rows of text or of a sheet as a table: finding it, and leaving out what is not data."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from functools import partial
from typing import NamedTuple, Protocol

import numpy as np

from ogive.core.results import Ints, Mask, Note
from ogive.data.names import fold, unique_names
from ogive.data.table import Source, Table, Wanted
from ogive.problems import RequestError
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.spelling import shown_marks
from ogive.readers.cells.typed import DeferredColumn
from ogive.readers.layout.asides import find_asides
from ogive.readers.layout.body import Body, Rows
from ogive.readers.layout.footer import TAIL_ROWS, are_thin, count_notes
from ogive.readers.layout.header import Header, find_header
from ogive.readers.layout.profile import Row, cell, reach
from ogive.readers.layout.stacked import Break, first_break, next_break
from ogive.readers.layout.years import is_clearly_data
from ogive.readers.options import FileOptions
from ogive.readers.summaries.rule import find_summaries

_MOST_TABLES = 50
_MOST_LISTED = 10
_MOST_SETTINGS = 30


class Page(Protocol):
    """Text or a sheet, from some line on."""

    head: list[Row]
    """The first rows, blank ones included."""
    source: Source

    def line_of(self, row: int) -> int:
        """The number of lines above a row."""

    def fit(self, header: Header, head: Sequence[Row]) -> tuple[Header, int]:
        """The header as it stands over the cells, and the number of columns."""

    def body(
        self, header: Header, names: list[str], wanted: Wanted, notation: Notation
    ) -> Body: ...


class _Found(NamedTuple):
    page: Page
    skipped: int
    """The lines above the page."""
    header: Header
    rows: Rows
    """All of them, down to any notes."""
    is_blank: Mask
    is_aside: Mask
    notes_below: int
    following: Break | None


def read_table(page_at: Callable[[int], Page], options: FileOptions, wanted: Wanted) -> Table:
    """Of tables that stand one below another, the one with the named columns is read."""
    found = [_locate(page_at, options.skip_rows or 0, options, wanted)]
    while len(found) < _MOST_TABLES and (last := found[-1]).following and options.skip_rows is None:
        if not last.skipped and not wanted.numbers and _are_settings(last):
            found.clear()
        elif wanted.any_sheet:
            break
        start = last.skipped + last.page.line_of(last.header.start + last.following.row)
        found.append(_locate(page_at, start, options, wanted))
    if len(found) == 1:
        return _tabulate(found[0], options)
    fitting = [each for each in found if wanted.is_met_by(each.rows.names)]
    if len(fitting) == 1 and not _may_go_on(fitting[0]) and not found[-1].following:
        return _tabulate(fitting[0], options)
    if not fitting:
        raise wanted.unknown_column([name for each in found for name in each.rows.names])
    choices = " or ".join(f"skip_rows={each.skipped}" for each in fitting[:_MOST_LISTED])
    raise RequestError(
        "ambiguous-file",
        f"The file seems to hold more than one table. Send {choices} to read the one that starts "
        "below that line, or skip_footer=0 if they are all one.",
    )


def _are_settings(found: _Found) -> bool:
    """A few labelled values with no header, such as Latitude,40.5, describe the table below."""
    is_short = len(found.rows) < _MOST_SETTINGS
    return found.header.names is None and 0 in found.header.profile.labels and is_short


def _may_go_on(found: _Found) -> bool:
    """Whether the next header could be a row of this table, with one word among its numbers."""
    if not found.following or found.following.is_titled:
        return False
    names = found.following.names
    return reach(names) == len(found.rows.names) and found.header.profile.fit(names).words < 2


def _locate(
    page_at: Callable[[int], Page], skipped: int, options: FileOptions, wanted: Wanted
) -> _Found:
    page = page_at(skipped)
    asked = {fold(name) for name in wanted.numbers if "column_" not in name}
    early = first_break(page.head, asked) if options.skip_footer is None else None
    head = page.head[: early.row] if early else page.head
    header, width = page.fit(find_header(head, options, asked), head)
    profile = header.profile
    written = [cell(header.names or (), i) for i in range(width)]
    names = unique_names(["x"] if width == 1 and header.names is None else written)
    numeric = [i for i, kind in profile.types.items() if kind == "number"]
    marks = shown_marks({cell(row, i) for row in profile.rows for i in numeric})
    delimiter = page.source.delimiter or ""
    notation = Notation(options, delimiter, frozenset(marks))
    body = page.body(header, names, wanted, notation)

    following = early and early._replace(row=early.row - header.start)
    stop = following.row if following else len(body)
    is_blank, is_aside, below = _above_notes(body, stop, header, options.skip_footer)
    if options.skip_footer is None and profile.types and (below or is_blank.any()):
        later = next_break(body, is_blank, stop, header.names)
        if later:
            following = later
            is_blank, is_aside, below = _above_notes(body, later.row, header, None)
    rows = Rows(body, slice(len(is_blank)), names, wanted.positions(names), profile, notation)
    return _Found(page, skipped, header, rows, is_blank, is_aside, below, following)


def _above_notes(body: Body, stop: int, header: Header, skip: int | None) -> tuple[Mask, Mask, int]:
    """The blank rows and the other asides above the notes, and the number of notes."""
    tail = body.rows(slice(max(stop - 1, 0), stop))
    if not (tail and is_clearly_data(tail[0], header.profile)) or count_notes(tail, header.profile):
        tail = body.rows(slice(max(stop - TAIL_ROWS, 0), stop))
    if skip is not None or not any(map(any, tail)):
        is_blank, is_aside = find_asides(body, stop, header)
        filled = np.flatnonzero(~is_blank)
        end = int(filled[-1 - (skip or 0)]) + 1 if len(filled) > (skip or 0) else 0
        if skip is not None or end in (0, stop):
            return is_blank[:end], is_aside[:end], min(skip or 0, len(filled))
        return _above_notes(body, end, header, None)
    notes = count_notes(tail, header.profile)
    return *find_asides(body, stop - notes, header), sum(map(any, tail[len(tail) - notes :]))


def _tabulate(found: _Found, options: FileOptions) -> Table:
    page, skipped, header, rows, is_blank, is_aside, notes_below, _ = found
    end = len(rows)
    # A lone column has no other way to write a missing value than a blank row.
    is_out = is_aside | is_blank if len(rows.names) > 1 else is_aside
    if is_out.any():
        rows = replace(rows, chosen=np.flatnonzero(~is_out))
    gap = int(np.flatnonzero(is_blank)[-1]) if is_blank.any() else end
    last_rows = int(np.count_nonzero(~is_out[gap:]))
    summaries = _summaries(rows, len(rows) - last_rows if last_rows else 0, options)
    if options.skip_footer is None and last_rows and len(rows) - 1 not in summaries:
        _refuse_thin_end(rows, last_rows, notes_below)
    totals_below = int(
        np.count_nonzero(summaries[::-1] == len(rows) - 1 - np.arange(len(summaries)))
    )
    if len(summaries):
        rows = replace(rows, chosen=rows.in_body(np.delete(np.arange(len(rows)), summaries)))
    rows.body.check(rows.chosen)

    source = replace(
        page.source,
        rows=len(rows),
        header=header.names is not None,
        skipped_above=skipped + header.start - (header.names is not None),
        skipped_within=end - len(rows) - totals_below,
        skipped_below=notes_below + totals_below,
    )
    columns = [
        rows.column(i)
        if i in rows.used
        else DeferredColumn(name, len(rows), partial(rows.column, i))
        for i, name in enumerate(rows.names)
    ]
    return Table(columns, source, _notes(found, source, summaries, options))


def _summaries(rows: Rows, last_gap: int, options: FileOptions) -> Ints:
    if (options.totals or ("keep" if options.skip_footer == 0 else None)) == "keep":
        return np.empty(0, np.intp)
    shown, doubtful = find_summaries(rows, last_gap)
    if len(doubtful) and options.totals is None:
        raise RequestError(
            "ambiguous-file",
            f"{_listed(doubtful)} may be data or may sum up other rows: the label and the "
            "arithmetic do not both show it. Send totals=drop to leave out such rows, or "
            "totals=keep to keep them all.",
        )
    return np.union1d(shown, doubtful) if len(doubtful) else shown


def _refuse_thin_end(rows: Rows, count: int, notes: int) -> None:
    if count < min(len(rows), 10) and are_thin(
        rows.take(np.arange(len(rows) - count, len(rows))), rows.profile
    ):
        raise RequestError(
            "ambiguous-file",
            f"Data row {len(rows) - count + 1} follows a blank row, and fills few of the columns. "
            f"Send skip_footer={count + notes} to end above it, or skip_footer={notes} to keep it.",
        )


def _listed(rows: Ints) -> str:
    more = f" and {len(rows) - _MOST_LISTED:,} more" if len(rows) > _MOST_LISTED else ""
    numbers = ", ".join(str(row + 1) for row in rows[:_MOST_LISTED].tolist())
    return f"Data row{'s' * (len(rows) > 1)} {numbers}{more}"


def _notes(found: _Found, source: Source, summaries: Ints, options: FileOptions) -> list[Note]:
    header = found.header
    titles = found.page.head[: header.start][: -1 if header.names else None]
    asides = np.count_nonzero(found.is_aside & ~found.is_blank)
    left_out = [
        (
            not options.skip_rows and (found.skipped or any(map(any, titles))),
            f"Rows above the data were left out as titles, comments or units: "
            f"{source.skipped_above:,}. To choose, send skip_rows and header.",
        ),
        (asides, f"{asides:,} comments or repeats of the header among the data were left out."),
        (
            len(summaries),
            f"{_listed(summaries)}: left out as totals or summaries. To keep, send totals=keep.",
        ),
        (
            found.notes_below and options.skip_footer is None,
            f"Rows below the data were left out as notes: {found.notes_below:,}. To choose, send "
            "skip_footer.",
        ),
        (found.following, "Another table follows, and was left out. To choose, send skip_rows."),
    ]
    notes = [Note("skipped_rows", message) for applies, message in left_out if applies]
    has_labels = len(header.profile.types) < len(found.rows.names)
    if header.names is None and options.header is None and has_labels:
        message = "The first row looks like data, so the columns are column_1, column_2 and so on."
        notes.append(Note("no_header", f"{message} If it holds their names, send header=true."))
    return notes
