"""The options that say how to read a file."""

import codecs
from typing import Annotated, Literal

from pydantic import AfterValidator, Field

from ogive.options import Options

Mark = Literal[".", ","]
DateOrder = Literal["dmy", "mdy", "ymd"]
RowCount = Annotated[int, Field(ge=0, le=10**9)]

_DELIMITER_NAMES = {"tab": "\t", "\\t": "\t", "space": " ", "comma": ",", "semicolon": ";"}


def _delimiter(text: str) -> str:
    character = _DELIMITER_NAMES.get(text.lower(), text)
    if text.lower() == "none":
        return ""
    if len(character) != 1 or not character.isascii() or character in '"\r\n\0':
        raise ValueError("should be one ASCII character, or tab, space, comma, semicolon or none")
    return character


def _encoding(name: str) -> str:
    try:
        return codecs.lookup(name).name.removesuffix("-sig")
    except (LookupError, ValueError):
        raise ValueError("should name an encoding, such as utf-8, cp1251 or shift_jis") from None


class FileOptions(Options):
    sheet: str | None = None
    """A workbook's sheet, by name or by number from 1, or one of a JSON file's tables. Default:
    the one with the named columns."""
    na: Annotated[list[str], Field(max_length=100)] | None = None
    """More spellings of a missing value, such as `-99.99`."""
    keep_na: bool = False
    """Whether `NA`, `N/A`, `NaN` and `null` are labels like any other, and not missing."""
    delimiter: Annotated[str, AfterValidator(_delimiter)] | None = None
    """The character between cells, or `tab`, `space` (aligned text) or `none` (one column)."""
    decimal: Mark | None = None
    """The decimal mark. The other of the two then separates thousands."""
    date_order: DateOrder | None = None
    """The order of day, month and year in a date such as 01/02/2024."""
    first_year: Annotated[int, Field(ge=1000, le=9900)] | None = None
    """The first of the hundred years that a year of two digits stands for."""
    clock: Literal["h:mm", "m:ss"] | None = None
    """Whether a time such as 17:41 is hours and minutes, or minutes and seconds."""
    encoding: Annotated[str, Field(max_length=40), AfterValidator(_encoding)] | None = None
    """The encoding of a text file that is not in Unicode or Windows-1252."""
    header: bool | None = None
    """Whether the table's first row holds the names of its columns."""
    skip_rows: RowCount | None = None
    """Lines of text, or rows of a sheet, to leave out at the top."""
    totals: Literal["keep", "drop"] | None = None
    """`keep` reads totals and other summary rows as data. `drop` leaves out doubtful ones too."""
    skip_footer: RowCount | None = None
    """Filled rows to leave out at the bottom, in place of the notes found there. 0 keeps all."""
