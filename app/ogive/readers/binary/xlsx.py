"""xlsx and ods workbooks, by fastexcel."""

from functools import cache, partial

import fastexcel
import polars as pl

from ogive.readers.binary.archive import open_archive

# Spreadsheets hold a time of day as a moment on the day before their calendar starts.
_NO_DATE = r"^1899-12-3[01] "


class ZippedBook:
    def __init__(self, content: bytes) -> None:
        self.format, content = open_archive(content)
        self._book = fastexcel.read_excel(content)
        self.titles = self._book.sheet_names

    def open(self, title: str) -> tuple[int, int, bool]:
        """Turns to a sheet, and gives its height, its width and whether it is visible."""
        self._load = partial(self._book.load_sheet, title, header_row=None, skip_rows=0)
        self._sheet = self._load(dtypes="string")
        return self._sheet.height, self._sheet.width, self._sheet.visible == "visible"

    def cells(self) -> pl.DataFrame:
        cells = self._sheet.to_polars()
        del self._sheet
        return cells

    def with_numbers(self, cells: pl.DataFrame) -> tuple[pl.DataFrame, pl.DataFrame]:
        """As text, fastexcel rounds numbers to nine places; as floats, it parses text cells too."""
        load = cache(lambda dtype: self._load(dtypes=dtype).to_polars())
        texts, numbers = [], []
        for text, value, flag in zip(cells, load("float"), load("boolean"), strict=True):
            rounded = text.cast(pl.Float64, strict=False)
            number = value.set(flag.is_null() | rounded.is_null(), None)
            text = number.cast(pl.String).zip_with((number != rounded).fill_null(False), text)
            if text.str.contains("^190[04]-.* ").any():
                text = _with_durations(text, load("duration")[text.name])
            texts.append(text.str.replace(_NO_DATE, ""))
            numbers.append(number)
        return pl.DataFrame(texts), pl.DataFrame(numbers)


def _with_durations(text: pl.Series, durations: pl.Series) -> pl.Series:
    """A duration of 30 hours is held as 6:00 early in the calendar's first year, 1900 or 1904."""
    hours = durations.dt.total_hours()
    # Real dates in that year have no time of day, or stand beside later ones.
    if (hours > 366 * 24).any() or not (hours % 24 > 0).any():
        return text
    is_duration = (hours.is_not_null() & text.str.contains("^190[04]-")).fill_null(False)
    return (hours.cast(pl.String) + text.str.slice(13)).zip_with(is_duration, text)
