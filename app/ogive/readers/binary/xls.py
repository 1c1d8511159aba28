"""xls workbooks, by xlrd. Unlike fastexcel, it shows which cells are percentages or errors."""

import re
import sys
from collections.abc import Callable

import polars as pl
import xlrd
from xlrd.sheet import Cell

from ogive.readers.binary.percentages import is_percent_format, percent_text

_decoration = re.compile(r'"[^"]*"|[\\_*].|\[(?![hms]+\])[^]]*\]')
_is_clock = re.compile(r"[^dy#]*(?:h|ss|:s|\[[ms]+\])[^dy#]*").fullmatch
_CALENDAR_DAYS = 2_958_466  # To the end of 9999.


class XlsBook:
    """With the methods of ZippedBook."""

    format = "xls"

    def __init__(self, content: bytes) -> None:
        self._book = xlrd.open_workbook(
            file_contents=content,
            logfile=sys.stderr,  # The standard output carries the answer.
            formatting_info=True,
            on_demand=True,
            ragged_rows=True,
            ignore_workbook_corruption=True,  # Exporters write a container that Excel accepts.
        )
        self.titles = self._book.sheet_names()
        codes = {key: each.format_str or "" for key, each in self._book.format_map.items()}
        styles = [codes.get(style.format_key, "") for style in self._book.xf_list]
        self._percentages = {i for i, code in enumerate(styles) if is_percent_format(code)}
        bare = (_decoration.sub("", code.lower()) for code in styles)
        self._clocks = {i for i, code in enumerate(bare) if _is_clock(code)}
        self._dressed = self._percentages | self._clocks

    def open(self, title: str) -> tuple[int, int, bool]:
        sheet = self._book.sheet_by_name(title)
        self._filled = [
            (row, column, cell)
            for row in range(sheet.nrows)
            for column, cell in enumerate(sheet.row(row))
            if cell.value != ""
        ]
        self._book.unload_sheet(title)
        columns = {column for _, column, _ in self._filled}
        self._columns = range(min(columns, default=0), max(columns, default=-1) + 1)
        self._height = self._filled[-1][0] + 1 if columns else 0
        return self._height, len(self._columns), not sheet.visibility

    def cells(self) -> pl.DataFrame:
        return self._frame(self._text, pl.String)

    def with_numbers(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        return cells, self._frame(self._number, pl.Float64)

    def _frame(self, read: Callable[[Cell], object], dtype: type[pl.DataType]) -> pl.DataFrame:
        grid: dict[int, list[object]] = {i: [None] * self._height for i in self._columns}
        for row, column, cell in self._filled:
            grid[column][row] = read(cell)
        return pl.DataFrame([pl.Series(f"c{i}", cells, dtype) for i, cells in grid.items()])

    def _number(self, cell: Cell) -> object:
        is_plain = cell.ctype == xlrd.XL_CELL_NUMBER and cell.xf_index not in self._dressed
        return cell.value if is_plain else None

    def _text(self, cell: Cell) -> str:
        match cell.ctype:
            case xlrd.XL_CELL_TEXT:
                return str(cell.value)
            case xlrd.XL_CELL_BOOLEAN:
                return "true" if cell.value else "false"
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code.get(int(cell.value), "#VALUE!")
        value = float(cell.value)
        if cell.xf_index in self._percentages:
            return percent_text(value)
        is_clock = cell.xf_index in self._clocks
        if not (is_clock or cell.ctype == xlrd.XL_CELL_DATE) or not 0 <= value < _CALENDAR_DAYS:
            return repr(value).removesuffix(".0")
        if is_clock or value < 1:
            minutes, seconds = divmod(round(value * 86_400, 3), 60)
            clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
            return clock.removesuffix(".000")
        return str(xlrd.xldate_as_datetime(value, self._book.datemode))
