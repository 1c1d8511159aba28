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
_LONGEST_DURATION = 416  # Days, whose hours have four digits. More is a date shown as a time.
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
        self._sheet = self._book.sheet_by_name(title)
        self._book.unload_sheet(title)
        # Cells that have a format and no value do not widen or lengthen the table.
        used: set[int] = set()
        self._height = 0
        for row in range(self._sheet.nrows):
            if filled := [i for i, value in enumerate(self._sheet.row_values(row)) if value != ""]:
                used.update(filled)
                self._height = row + 1
        self._columns = range(min(used, default=0), max(used, default=-1) + 1)
        return self._height, len(self._columns), not self._sheet.visibility

    def cells(self) -> pl.DataFrame:
        return self._frame(self._text, pl.String)

    def with_numbers(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        return cells, self._frame(self._number, pl.Float64)

    def _frame(self, read: Callable[[Cell], object], dtype: type[pl.DataType]) -> pl.DataFrame:
        sheet = self._sheet
        lengths = [*map(sheet.row_len, range(self._height))]

        def column_at(i: int) -> pl.Series:
            cells = (sheet.cell(row, i) if i < n else None for row, n in enumerate(lengths))
            values = [read(cell) if cell and cell.value != "" else None for cell in cells]
            return pl.Series(f"c{i}", values, dtype)

        return pl.DataFrame([*map(column_at, self._columns)])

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
        if value < (_LONGEST_DURATION if is_clock else 1):
            minutes, seconds = divmod(round(value * 86_400, 3), 60)
            clock = f"{minutes // 60:02.0f}:{minutes % 60:02.0f}:{seconds:06.3f}"
            return clock.removesuffix(".000")
        return str(xlrd.xldate_as_datetime(value, self._book.datemode))
