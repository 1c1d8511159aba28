"""The cells of a workbook's sheets, by fastexcel. This runs in the sandbox."""

from functools import cache
from typing import TYPE_CHECKING, NamedTuple

import polars as pl

from ogive.problems import RequestError, quoted, suggestion
from ogive.readers.binary.archive import open_archive
from ogive.readers.names import fold
from ogive.settings import enforce

if TYPE_CHECKING:
    from fastexcel import DType, ExcelReader

# Spreadsheets hold a time of day as a moment on the day before their calendar starts.
_NO_DATE = r"^1899-12-3[01] "


class Sheet(NamedTuple):
    title: str
    cells: pl.DataFrame
    """Every cell as text."""
    numbers: pl.DataFrame
    """The exact values of the cells that are stored as numbers."""


def load_sheets(content: bytes, chosen: str | None) -> tuple[str, list[str], list[Sheet]]:
    """The format, every sheet's title, and the chosen sheet or else all that have cells."""
    import fastexcel

    form, content = open_archive(content) if content.startswith(b"PK") else ("xls", content)
    book = fastexcel.read_excel(content)
    titles = book.sheet_names
    enforce("max_columns", len(titles), "sheets")
    sheets = []
    values = text = 0
    for title in titles if chosen is None else [_find_sheet(titles, chosen)]:
        sheet = book.load_sheet(title, header_row=None, skip_rows=0, dtypes="string")
        values += sheet.height * sheet.width
        enforce("max_columns", sheet.width, "columns")
        enforce("max_values", values, "values in the sheets, counting blank cells")
        if not sheet.width or (chosen is None and sheet.visible != "visible"):
            continue
        cells = sheet.to_polars()
        del sheet
        text += sum(int(column.str.len_bytes().cast(pl.Int64).sum()) for column in cells)
        enforce("max_body_bytes", text, "bytes of text after unpacking")
        sheets.append(_with_numbers(book, title, cells))
    return form, titles, sheets


def _find_sheet(titles: list[str], chosen: str) -> str:
    numbered = {str(number): title for number, title in enumerate(titles, 1)}
    known = numbered | {fold(title): title for title in titles}
    if fold(chosen) not in known:
        raise RequestError(
            "invalid-option", f"There is no sheet {quoted(chosen)}. {suggestion(chosen, titles)}"
        )
    return known[fold(chosen)]


def _with_numbers(book: "ExcelReader", title: str, cells: pl.DataFrame) -> Sheet:
    """As text, fastexcel rounds numbers to nine places; as floats, it parses text cells too."""

    @cache
    def load(dtype: "DType") -> pl.DataFrame:
        return book.load_sheet(title, header_row=None, skip_rows=0, dtypes=dtype).to_polars()

    texts, numbers = [], []
    for text, value, flag in zip(cells, load("float"), load("boolean"), strict=True):
        rounded = text.cast(pl.Float64, strict=False)
        number = value.set(flag.is_null() | rounded.is_null(), None)
        text = number.cast(pl.String).zip_with((number != rounded).fill_null(False), text)
        if text.str.contains("^1900-.* ").any():
            text = _with_durations(text, load("duration")[text.name])
        text = text.str.replace(_NO_DATE, "")
        if not text.str.contains(r"^[0-9-]{10} (?:[^0]|0[^0]|00:[0:]*[1-9])").any():
            text = text.str.replace(r"^([0-9-]{10}) 00:00:00$", "$1")
        texts.append(text)
        numbers.append(number)
    return Sheet(title, pl.DataFrame(texts), pl.DataFrame(numbers))


def _with_durations(text: pl.Series, durations: pl.Series) -> pl.Series:
    """A duration of 30 hours is held as 6:00 on the calendar's first day, 1 January 1900."""
    hours = durations.dt.total_hours()
    # Real dates in 1900 have no time of day, or stand beside later ones.
    if (hours > 366 * 24).any() or not (hours % 24 > 0).any():
        return text
    is_long = ((hours >= 24) & text.str.starts_with("1900-")).fill_null(False)
    return (hours.cast(pl.String) + text.str.slice(13)).zip_with(is_long, text)
