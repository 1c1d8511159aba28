"""xlsx, xls and ods workbooks: choosing a sheet, and laying it out as a table."""

import polars as pl

from ogive.core.results import Note
from ogive.data.names import fold
from ogive.data.table import Source, Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.readers.binary.sandbox import confined
from ogive.readers.binary.sheets import Sheet, load_sheets
from ogive.readers.layout.grid import lay_out, stripped_rows, tabulate
from ogive.readers.layout.header import find_header
from ogive.readers.layout.profile import HEAD_ROWS
from ogive.readers.options import FileOptions

_MOST_LISTED = 30


def read_workbook(content: bytes, options: FileOptions, wanted: Wanted) -> Table:
    form, titles, sheets = confined(load_sheets, content, options.sheet)
    if not sheets:
        raise RequestError("no-data", "The sheet or workbook is empty.")
    readings: dict[str, Table | RequestError] = {}
    for sheet in sheets:
        try:
            source = Source(form, 0, sheet=sheet.title, sheets=titles)
            readings[sheet.title] = _tabulate(sheet, options, wanted, source)
        except RequestError as refusal:
            readings[sheet.title] = refusal
    fitting = [sheet.title for sheet in sheets if _holds(sheet, readings[sheet.title], wanted)]
    if len(fitting) > 1 and not wanted.numbers:
        fitting = [title for title in fitting if _has_values(readings[title])] or fitting
    if len(sheets) > 1 and len(fitting) != 1 and not wanted.any_sheet:
        cause = "Several sheets could be meant" if fitting else "No sheet has the named columns"
        listed = ", ".join(map(quoted, (fitting or titles)[:_MOST_LISTED]))
        kind = "ambiguous-file" if fitting else "unknown-column"
        raise RequestError(kind, f"{cause}. Choose with sheet= among {listed}.")  # type: ignore[arg-type]
    table = readings[fitting[0] if fitting else sheets[0].title]
    if isinstance(table, RequestError):
        raise table
    if len(fitting) > 1:
        message = f"This is the first of {len(fitting)} sheets with tables. Choose with sheet=."
        table.notes.append(Note("several_sheets", message))
    return table


def _tabulate(sheet: Sheet, options: FileOptions, wanted: Wanted, source: Source) -> Table:
    skip = options.skip_rows or 0
    is_filled = sheet.cells[skip:].select(pl.any_horizontal(pl.all().is_not_null())).to_series()
    rows = is_filled.arg_true().head(HEAD_ROWS).last()
    head = stripped_rows(sheet.cells.slice(skip, min(int(str(rows or 0)) + 1, 5 * HEAD_ROWS)))
    header = find_header(head, options, wanted)
    start = skip + header.start
    # A sheet's own numbers have no decimal mark, so say nothing of those that it holds as text.
    layout = lay_out(head, header, sheet.cells.width, options, wanted, delimiter="")
    return tabulate(sheet.cells[start:], layout, source, sheet.numbers[start:])[0]


def _holds(sheet: Sheet, reading: Table | RequestError, wanted: Wanted) -> bool:
    """A sheet that was refused may still be the one meant, if the names are near its top."""
    if isinstance(reading, RequestError):
        named = *wanted.numbers, *wanted.labels
        cells = {fold(cell) for row in stripped_rows(sheet.cells[:HEAD_ROWS]) for cell in row}
        return all(fold(name) in cells or name.startswith("column_") for name in named)
    return wanted.is_met_by(reading)


def _has_values(reading: Table | RequestError) -> bool:
    if isinstance(reading, RequestError):
        return reading.kind != "no-data"
    return any(column.kind in ("number", "boolean") for column in reading.columns)
