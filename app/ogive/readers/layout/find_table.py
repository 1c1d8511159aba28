"""The rows of text or of a sheet as a table: finding it, and leaving out what is not data."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import numpy as np

from ogive.core.results import Ints, Note
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError
from ogive.readers.cells.typed import DeferredColumn
from ogive.readers.layout.asides import end_of_data, find_asides, next_break
from ogive.readers.layout.body import Body
from ogive.readers.options import FileOptions
from ogive.readers.summaries.rule import DOUBT, judge_rows

_MOST_TABLES = 50
_MOST_LISTED = 10
_MOST_SETTINGS = 30


def read_table(body_at: Callable[[int], Body], options: FileOptions, wanted: Wanted) -> Table:
    """Of tables that stand one below another, the one with the named columns is read.

    `body_at` finds a header, and gives the rows below it, after skipping so many lines.
    """
    skipped = options.skip_rows or 0
    found = [last := _Found(body_at(skipped), skipped, options)]
    while last.following and len(found) < _MOST_TABLES and options.skip_rows is None:
        if last.are_settings and not wanted.numbers:
            found.pop()
        elif wanted.any_sheet:
            break
        skipped += last.body.line_of(last.following.row)
        found.append(last := _Found(body_at(skipped), skipped, options))
    if len(found) == 1:
        return last.table()
    fitting = [each for each in found if wanted.is_met_by(each.body.names)]
    if not fitting:
        raise wanted.unknown_column([name for each in found for name in each.body.names])
    following = fitting[0].following
    if len(fitting) == 1 and (not following or following.is_sure) and not last.following:
        return fitting[0].table()
    choices = " or ".join(f"skip_rows={each.skipped}" for each in fitting[:_MOST_LISTED])
    raise RequestError(
        "ambiguous-file",
        f"The file seems to hold more than one table. Send {choices} to read the one that starts "
        "below that line, or skip_footer=0 if they are all one.",
    )


class _Found:
    def __init__(self, body: Body, skipped: int, options: FileOptions) -> None:
        self.body, self.skipped, self._options = body, skipped, options
        is_blank, self._is_aside = find_asides(body)
        self.following = next_break(body, is_blank) if options.skip_footer is None else None
        self._is_blank = is_blank[: self.following.row] if self.following else is_blank
        # A few labelled values with no header, such as Latitude,40.5, describe the table below.
        is_short = len(self._is_blank) < _MOST_SETTINGS
        self.are_settings = is_short and body.header.names is None and 0 in body.profile.labels
        self._notes: list[Note] = []

    def table(self) -> Table:
        body, options, header = self.body, self._options, self.body.header
        has_names = header.names is not None
        above = self.skipped + header.start - has_names
        has_titles = self.skipped or sum(map(any, header.head[: header.start])) > has_names
        if has_titles and not options.skip_rows:
            message = f"Rows above the data were left out as titles, comments or units: {above:,}."
            self._report(f"{message} To choose, send skip_rows and header.")
        end = end_of_data(body, self._is_blank, options.skip_footer)
        totals = self._leave_out_summaries(self._leave_out_asides(end))
        notes = int(np.count_nonzero(~self._is_blank[end:]))
        if notes and options.skip_footer is None:
            message = f"Rows below the data were left out as notes: {notes:,}."
            self._report(f"{message} To choose, send skip_footer.")
        if self.following:
            self._report("Another table follows, and was left out. To choose, send skip_rows.")
        if not has_names and options.header is None and len(body.profile.types) < len(body.names):
            message = "The first row looks like data, so the columns are column_1, column_2 and so"
            self._report(f"{message} on. If it holds their names, send header=true.", "no_header")
        body.check()
        rows = len(body)
        source = replace(body.source, rows=rows, header=has_names, skipped_above=above)
        source.skipped_within, source.skipped_below = end - rows - totals, notes + totals
        names = enumerate(body.names)
        columns = [DeferredColumn(name, rows, partial(body.column, i)) for i, name in names]
        return Table(columns, source, self._notes)

    def _leave_out_asides(self, end: int) -> int:
        """Also leaves out the rows from `end` on. Counts those kept below the last blank row."""
        is_blank, is_aside = self._is_blank[:end], self._is_aside[:end]
        if count := np.count_nonzero(is_aside):
            self._report(f"{count:,} comments or repeats of the header in the data were left out.")
        # A lone column has no other way to write a missing value than a blank row.
        is_out = is_aside | is_blank if len(self.body.names) > 1 else is_aside
        if end < len(self.body) or is_out.any():
            self.body.keep(np.flatnonzero(~is_out))
        gap = is_blank.tobytes().rfind(True) if self._options.skip_footer is None else -1
        return int(np.count_nonzero(~is_out[gap:])) if gap >= 0 else 0

    def _leave_out_summaries(self, after_gap: int) -> int:
        """Counts the summaries that stood below the last row of data."""
        totals = self._options.totals or ("keep" if self._options.skip_footer == 0 else None)
        if totals == "keep" or not (verdicts := judge_rows(self.body, after_gap)).any():
            return 0
        if totals is None and len(doubtful := np.flatnonzero(verdicts == DOUBT)):
            raise RequestError(
                "ambiguous-file",
                f"{_listed(doubtful)} may be data or may sum up other rows: the label and the "
                "arithmetic do not both show it. Send totals=drop to leave out such rows, or "
                "totals=keep to keep them all.",
            )
        listed = _listed(np.flatnonzero(verdicts))
        self._report(f"{listed}: left out as totals or summaries. To keep, send totals=keep.")
        self.body.keep(kept := np.flatnonzero(verdicts == 0))
        return len(verdicts) - 1 - int(kept.max(initial=-1))

    def _report(self, message: str, code: str = "skipped_rows") -> None:
        self._notes.append(Note(code, message))


def _listed(rows: Ints) -> str:
    more = f" and {len(rows) - _MOST_LISTED:,} more" if len(rows) > _MOST_LISTED else ""
    numbers = ", ".join(str(row + 1) for row in rows[:_MOST_LISTED].tolist())
    return f"Data row{'s' * (len(rows) > 1)} {numbers}{more}"
