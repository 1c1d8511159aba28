"""Choosing a workbook's sheet, and laying it out as a table."""

from functools import partial

import polars as pl

from ogive.core.results import Ints, Note
from ogive.data.names import fold
from ogive.data.table import Column, Source, Table, Wanted
from ogive.data.types import ColumnType
from ogive.problems import RequestError, quoted
from ogive.readers.cells.declared import RefusedColumn
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.written import TextColumn
from ogive.readers.choice import Readings, choose_table
from ogive.readers.layout.body import Body, stripped_rows
from ogive.readers.layout.find_table import read_table
from ogive.readers.layout.header import find_header
from ogive.readers.layout.row_profile import HEAD_ROWS, reach
from ogive.readers.options import FileOptions
from ogive.readers.sandbox import confined
from ogive.readers.workbooks.markup import UNCALCULATED
from ogive.readers.workbooks.sheets import Sheet, load_sheets


def read_workbook(content: bytes, options: FileOptions, wanted: Wanted) -> Table:
    form, titles, sheets = confined(load_sheets, content, options.sheet)
    if not sheets:
        raise RequestError("no-data", "The sheet or workbook is empty.")
    readings: Readings = {}
    for title, sheet in sheets.items():
        if sheet is None:
            continue
        source = Source(form, 0, sheet=title, sheets=titles)
        try:
            body_at = partial(_SheetBody, sheet, source, options, wanted)
            readings[title] = read_table(body_at, options, wanted)
        except RequestError as refusal:
            if len(sheets) == 1 or _mentions(sheet, wanted):
                readings[title] = refusal
    damaged = ", ".join([quoted(title) for title in sheets if sheets[title] is None][:10])
    message = f"These sheets are damaged, and cannot be read: {damaged}."
    if damaged and not any(_fits(each, wanted) for each in readings.values()):
        raise RequestError("unreadable-file", message)
    if not readings:
        raise wanted.unknown_column([])
    table = choose_table(readings, wanted)
    if damaged:
        table.notes.append(Note("damaged_sheets", message))
    if (sheet := sheets[table.source.sheet or ""]) and sheet.hidden_rows:
        message = (
            f"Rows that are hidden, by a filter or by hand, were read too: {sheet.hidden_rows:,}."
        )
        table.notes.append(Note("hidden_rows", f"{message} To filter rows, send where."))
    return table


def _fits(reading: Table | RequestError, wanted: Wanted) -> bool:
    return isinstance(reading, RequestError) or wanted.is_met_by(reading.names)


def _mentions(sheet: Sheet, wanted: Wanted) -> bool:
    """A sheet that was refused may still be the one meant, if the names are near its top."""
    cells = {fold(cell) for row in stripped_rows(sheet.cells[:HEAD_ROWS]) for cell in row}
    return all(fold(name) in cells or name.startswith("column_") for name in wanted.numbers)


class _SheetBody(Body):
    def __init__(
        self, sheet: Sheet, source: Source, options: FileOptions, wanted: Wanted, skip: int
    ) -> None:
        is_filled = sheet.cells[skip:].select(pl.any_horizontal(pl.all().is_not_null()))
        last = max(is_filled.to_series().arg_true().head(HEAD_ROWS), default=0)
        head = stripped_rows(sheet.cells.slice(skip, min(last + 1, 5 * HEAD_ROWS)))
        header = find_header(head, options, wanted)
        is_whole = len(header.head) == len(head) >= HEAD_ROWS
        width = sheet.cells.width if is_whole else max(map(reach, header.head))
        super().__init__(source, header, width, wanted)
        self._notation = Notation(options, "", self.profile.values)
        start, self._durations = skip + header.start, sheet.durations
        self._cells, self._numbers = sheet.cells[start:], sheet.numbers[start:]

    def __len__(self) -> int:
        return len(self._cells)

    def keep(self, rows: Ints) -> None:
        self._cells, self._numbers = self._cells[rows], self._numbers[rows]

    def text(self, i: int) -> pl.Series:
        return self._cells.to_series(i)

    def take(self, rows: Ints) -> pl.DataFrame:
        return self._cells[rows]

    def column(self, i: int) -> Column:
        name, text, stored = self.names[i], self.text(i), self._numbers.to_series(i)
        if (text == UNCALCULATED).any():
            reason = (
                f"Column {quoted(name)} has formulas that were never calculated. Recalculate the "
                "workbook in Excel or LibreOffice, and save it."
            )
            return RefusedColumn(name, len(text), reason)
        declared: ColumnType | None = "duration" if i in self._durations else None
        return TextColumn(name, text, self._notation, stored, declared)
