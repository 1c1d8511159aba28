"""xls workbooks, by xlrd. Unlike calamine, it gives each cell's format."""

import sys

import xlrd
from xlrd.sheet import Cell

from ogive.readers.workbooks.number_formats import shown, style_of
from ogive.readers.workbooks.sheets import SheetCells, enforce_size

_CALENDAR_DAYS = 2_958_466  # To the end of 9999.


class XlsBook:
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
        is_hidden = vars(self._book)["_sheet_visibility"]  # Else known only of a loaded sheet.
        self.visible = [title for i, title in enumerate(self.titles) if not is_hidden[i]]
        codes = {key: each.format_str or "" for key, each in self._book.format_map.items()}
        self._styles = [style_of(codes.get(style.format_key, "")) for style in self._book.xf_list]

    def read(self, title: str) -> SheetCells:
        sheet = self._book.sheet_by_name(title)
        self._book.unload_sheet(title)
        # Cells that have a format and no value do not widen or lengthen the table.
        filled = {
            (row, column): self._value(cell)
            for row in range(sheet.nrows)
            for column, cell in enumerate(sheet.row(row))
            if cell.value != ""
        }
        rows, columns = zip(*filled, strict=True) if filled else ((-1,), (0,))
        left, height = min(columns), max(rows) + 1
        places = range(left, max(columns) + bool(filled))
        enforce_size(height, len(places))
        return SheetCells(
            [[filled.get((row, column)) for row in range(height)] for column in places],
            [(column - left, first, stop - 1) for first, stop, column, _ in sheet.merged_cells],
            sum(bool(each.hidden) for row, each in sheet.rowinfo_map.items() if row < height),
        )

    def _value(self, cell: Cell) -> object:
        match cell.ctype:
            case xlrd.XL_CELL_TEXT:
                return cell.value
            case xlrd.XL_CELL_BOOLEAN:
                return bool(cell.value)
            case xlrd.XL_CELL_ERROR:
                return xlrd.error_text_from_code.get(int(cell.value), "#VALUE!")
        value, style = float(cell.value), self._styles[cell.xf_index or 0]
        if style and (text := shown(value, style)):
            return text
        if (style or cell.ctype == xlrd.XL_CELL_DATE) and 0 <= value < _CALENDAR_DAYS:
            return shown(value, "time") if value < 1 else self._moment(value)
        return value

    def _moment(self, value: float) -> object:
        moment = xlrd.xldate_as_datetime(value, self._book.datemode)
        return moment if value % 1 else moment.date()
