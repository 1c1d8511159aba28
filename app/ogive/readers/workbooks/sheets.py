"""The cells of a workbook's sheets, within the limits. This runs in the sandbox."""

from typing import Any, NamedTuple

import polars as pl

from ogive.problems import RequestError
from ogive.readers.choice import find_title
from ogive.readers.workbooks.number_formats import DURATION_MARK
from ogive.settings import enforce

_SIZE = "values in the sheets, counting blank cells"


class SheetCells(NamedTuple):
    """A sheet as its library gives it."""

    columns: list[list[Any]]
    merged: list[tuple[int, int, int]]
    """The column, first row and last row of each merged cell."""
    hidden_rows: int


class Sheet(NamedTuple):
    cells: pl.DataFrame
    """Every cell as text."""
    numbers: pl.DataFrame
    """The values of the cells that are stored as numbers."""
    durations: set[int]
    """The columns that have cells in the format of a duration."""
    hidden_rows: int


class Workbook(NamedTuple):
    format: str
    titles: list[str]
    sheets: dict[str, Sheet | None]
    """The chosen one, or else all that are visible and have cells. None if it is damaged."""


def load_sheets(content: bytes, chosen: str | None) -> Workbook:
    # The server itself never needs these libraries.

    from ogive.readers.workbooks.xls import XlsBook
    from ogive.readers.workbooks.zipped import ZippedBook

    book = ZippedBook(content) if content.startswith(b"PK") else XlsBook(content)
    enforce("max_columns", len(book.titles), "sheets")
    sheets: dict[str, Sheet | None] = {}
    values = text_bytes = 0
    for title in book.visible if chosen is None else [find_title(book.titles, chosen)]:
        try:
            columns, merged, hidden_rows = book.read(title)
        except (RequestError, MemoryError):
            raise
        except Exception:  # The libraries raise many things.
            sheets[title] = None
            continue
        _fill_merged_keys(columns, merged)
        values += sum(map(len, columns))
        enforce("max_values", values, _SIZE)
        text_bytes += sum(len(cell) for cells in columns for cell in cells if type(cell) is str)
        enforce("max_body_bytes", text_bytes, "bytes of text after unpacking")
        if columns:
            sheets[title] = _to_sheet(columns, hidden_rows)
    return Workbook(book.format, book.titles, sheets)


def enforce_size(height: int, width: int) -> None:
    enforce("max_columns", width, "columns")
    enforce("max_values", height * width, _SIZE)


def _fill_merged_keys(columns: list[list[Any]], merged: list[tuple[int, int, int]]) -> None:
    """A key that spans rows belongs to each of them, but an amount must not count twice.

    A number is a key if it stands in the first column, or is a year.
    """
    for i, first, last in sorted(merged):
        if 0 <= i < len(columns) and first < len(cells := columns[i]):
            key = cells[first]
            if type(key) not in (int, float) or i == 0 or (key % 1 == 0 and 1900 <= key <= 2100):
                stop = min(last + 1, len(cells))
                cells[first:stop] = [key] * (stop - first)


def _to_sheet(columns: list[list[Any]], hidden_rows: int) -> Sheet:
    texts, numbers, durations = {}, {}, set()
    for i, cells in enumerate(columns):
        stored = [cell if type(cell) in (float, int) else None for cell in cells]
        numbers[f"c{i}"] = number = pl.Series(stored, dtype=pl.Float64)
        others = [None if type(cell) in (float, int) else _text(cell) for cell in cells]
        text = pl.Series(others, dtype=pl.String)
        if text.str.starts_with(DURATION_MARK).any():
            durations.add(i)
            text = text.str.strip_prefix(DURATION_MARK)
        texts[f"c{i}"] = text.fill_null(number.cast(pl.String).str.strip_suffix(".0"))
    return Sheet(pl.DataFrame(texts), pl.DataFrame(numbers), durations, hidden_rows)


def _text(cell: Any) -> str | None:
    """Dates and times are written as ISO has them, and an error as the sheet shows it."""
    if cell is None or type(cell) is str:
        return cell
    return str(cell).lower() if type(cell) is bool else str(getattr(cell, "value", cell))
