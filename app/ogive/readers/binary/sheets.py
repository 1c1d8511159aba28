"""The cells of a workbook's sheets, within the limits. This runs in the sandbox."""

from typing import NamedTuple

import polars as pl

from ogive.data.names import fold
from ogive.problems import RequestError, quoted, suggestion
from ogive.settings import enforce


class Sheet(NamedTuple):
    title: str
    cells: pl.DataFrame
    """Every cell as text."""
    numbers: pl.DataFrame
    """The exact values of the cells that are stored as numbers."""


def load_sheets(content: bytes, chosen: str | None) -> tuple[str, list[str], list[Sheet]]:
    """The format, every sheet's title, and the chosen sheet or else all that have cells."""
    # The server itself never needs these libraries.
    from ogive.readers.binary.xls import XlsBook
    from ogive.readers.binary.xlsx import ZippedBook

    book = ZippedBook(content) if content.startswith(b"PK") else XlsBook(content)
    enforce("max_columns", len(book.titles), "sheets")
    sheets = []
    values = text = 0
    for title in book.titles if chosen is None else [_find_sheet(book.titles, chosen)]:
        height, width, is_visible = book.open(title)
        values += height * width
        enforce("max_columns", width, "columns")
        enforce("max_values", values, "values in the sheets, counting blank cells")
        if not width or (chosen is None and not is_visible):
            continue
        cells = book.cells()
        text += sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in cells)
        enforce("max_body_bytes", text, "bytes of text after unpacking")
        cells, numbers = book.with_numbers(cells)
        sheets.append(Sheet(title, pl.DataFrame([*map(_without_midnights, cells)]), numbers))
    return book.format, book.titles, sheets


def _find_sheet(titles: list[str], chosen: str) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    known = numbered | {fold(title): title for title in titles}
    if fold(chosen) not in known:
        raise RequestError(
            "invalid-option", f"There is no sheet {quoted(chosen)}. {suggestion(chosen, titles)}"
        )
    return known[fold(chosen)]


def _without_midnights(text: pl.Series) -> pl.Series:
    """A sheet holds a date as a moment. If all are at midnight, they are days."""
    if text.str.contains(r"^[0-9-]{10} (?:[^0]|0[^0]|00:[0:]*[1-9])").any():
        return text
    return text.str.replace(r"^([0-9-]{10}) 00:00:00$", "$1")
