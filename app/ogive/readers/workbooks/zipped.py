"""xlsx and ods workbooks, by calamine."""

import io
import re
import zipfile
from xml.etree import ElementTree

from python_calamine import CalamineWorkbook, SheetTypeEnum, SheetVisibleEnum

from ogive.readers.archive import Archive
from ogive.readers.workbooks import markup
from ogive.readers.workbooks.sheets import SheetCells, enforce_size


class ZippedBook:
    def __init__(self, content: bytes) -> None:
        archive = Archive(content)
        # A damaged part is left empty, so that it spoils only its own sheet.
        parts = {name: archive.read(name) or b"" for name in archive.names}
        if "xl/workbook.xml" in parts:
            self.format, (changed, self._hidden_rows) = "xlsx", _xlsx_sheets(parts)
        else:
            self.format, (changed, self._hidden_rows) = "ods", _ods_sheets(parts)
        if parts | changed != parts:
            with zipfile.ZipFile(packed := io.BytesIO(), "w") as rewritten:
                for name, part in (parts | changed).items():
                    rewritten.writestr(name, part)
            content = packed.getvalue()
        self._book = CalamineWorkbook.from_filelike(io.BytesIO(content))
        sheets = [s for s in self._book.sheets_metadata if s.typ == SheetTypeEnum.WorkSheet]
        self.titles = self._book.sheet_names
        self.visible = [each.name for each in sheets if each.visible == SheetVisibleEnum.Visible]

    def read(self, title: str) -> SheetCells:
        sheet = self._book.get_sheet_by_name(title)
        top, left = sheet.start or (0, 0)
        enforce_size(top + sheet.height, sheet.width)
        rows = sheet.to_python(preserve_errors=True, empty_as_none=True)
        columns = [[None] * top + list(cells) for cells in zip(*rows, strict=True)]
        ranges = sheet.merged_cell_ranges if self.format == "xlsx" else []
        merged = [(column - left, first, last) for (first, column), (last, _) in ranges]
        for i, cells in enumerate(columns if self.format == "ods" else ()):
            for row in (row for row, cell in enumerate(cells) if cell == markup.MERGED and row):
                cells[row] = None
                merged.append((i, row - 1, row))
        return SheetCells(columns, merged, self._hidden_rows[self.titles.index(title)])


def _xlsx_sheets(parts: dict[str, bytes]) -> tuple[dict[str, bytes], list[int]]:
    """The rewritten parts, and the number of hidden rows in each sheet."""
    book = parts["xl/workbook.xml"]
    links = ElementTree.fromstring(parts["xl/_rels/workbook.xml.rels"])
    targets = {link.get("Id"): link.get("Target", "") for link in links}
    names = [
        "xl/" + targets[link].removeprefix("/").removeprefix("xl/")
        for sheet in ElementTree.fromstring(book).iterfind("{*}sheets/*")
        for key, link in sheet.items()
        if key.endswith("}id")
    ]
    styles = markup.cell_styles(parts.get("xl/styles.xml", b""))
    is_stale = bool(re.search(rb'fullCalcOnLoad="(?:1|true)', book))
    sheets = {name: parts.get(name, b"") for name in names}
    rewritten = {name: markup.rewrite_xlsx(xml, styles, is_stale) for name, xml in sheets.items()}
    return rewritten, [markup.count_hidden_rows(sheets[name]) for name in names]


def _ods_sheets(parts: dict[str, bytes]) -> tuple[dict[str, bytes], list[int]]:
    xml = parts["content.xml"]
    hidden = [*map(markup.count_hidden_rows, xml.split(b"<table:table ")[1:])]
    return {"content.xml": markup.rewrite_ods(xml)}, hidden
