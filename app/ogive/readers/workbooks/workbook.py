"""Choosing a workbook's sheet, and laying it out as a table."""

from collections.abc import Sequence
from functools import partial

import polars as pl

from ogive.core.results import Note
from ogive.data.names import fold
from ogive.data.table import Column, Source, Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.readers.cells.declared import RefusedColumn
from ogive.readers.cells.numerals import Notation
from ogive.readers.cells.written import TextColumn
from ogive.readers.choice import Readings, choose_table
from ogive.readers.layout.body import Body, Selection, stripped_rows
from ogive.readers.layout.header import Header
from ogive.readers.layout.profile import HEAD_ROWS, Row, reach
from ogive.readers.layout.table import read_table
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
            readings[title] = read_table(partial(_SheetPage, sheet, source), options, wanted)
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


class _SheetPage:
    def __init__(self, sheet: Sheet, source: Source, skip: int) -> None:
        self._sheet, self._skip, self.source = sheet, skip, source
        is_filled = sheet.cells[skip:].select(pl.any_horizontal(pl.all().is_not_null()))
        last = max(is_filled.to_series().arg_true().head(HEAD_ROWS), default=0)
        self.head = stripped_rows(sheet.cells.slice(skip, min(last + 1, 5 * HEAD_ROWS)))

    def line_of(self, row: int) -> int:
        return row

    def fit(self, header: Header, head: Sequence[Row]) -> tuple[Header, int]:
        is_whole = len(head) == len(self.head) >= HEAD_ROWS
        return header, self._sheet.cells.width if is_whole else max(map(reach, head))

    def body(self, header: Header, names: list[str], wanted: Wanted, notation: Notation) -> Body:
        return _SheetBody(self._sheet, self._skip + header.start)


class _SheetBody(Body):
    def __init__(self, sheet: Sheet, start: int) -> None:
        self._cells, self._numbers = sheet.cells[start:], sheet.numbers[start:]
        self._durations = sheet.durations

    def __len__(self) -> int:
        return len(self._cells)

    def text(self, i: int) -> pl.Series:
        return self._cells.to_series(i)

    def take(self, rows: Selection) -> pl.DataFrame:
        return self._cells[rows]

    def column(self, i: int, rows: Selection, name: str, notation: Notation) -> Column:
        text, stored = self.text(i)[rows], self._numbers.to_series(i)[rows]
        if (text == UNCALCULATED).any():
            reason = (
                f"Column {quoted(name)} has formulas that were never calculated. Recalculate the "
                "workbook in Excel or LibreOffice, and save it."
            )
            return RefusedColumn(name, len(text), reason)
        return TextColumn(
            name, text, notation, stored, "duration" if i in self._durations else None
        )
