"""A column of text as numbers, whichever way they are written."""

import re
from collections.abc import Set
from dataclasses import dataclass

import numpy as np
import polars as pl

from ogive.core.lazy import lazy
from ogive.data.table import Numbers
from ogive.problems import RequestError, quoted
from ogive.readers.cells.spelling import (
    ANY_NUMBER,
    CURRENCY,
    FLAG,
    MINUSES,
    MISSING,
    OTHER_MARK,
    UNIT,
    number_pattern,
    shown_marks,
)
from ogive.readers.options import FileOptions, Mark

_SAMPLE = 32
_affixed = re.compile(rf"({UNIT}\s?)?-?[0-9.,]+(\s?{UNIT})?").fullmatch
# An accounting format shows 0 as a dash beside the currency.
_ZERO_AMOUNT = rf"^(?:({CURRENCY})\s*-|-\s*({CURRENCY}))$"
_THREE_PLACES = r"^[^0-9.,]*[1-9][0-9]{0,2}[.,][0-9]{3}[^0-9.,]*$"


@dataclass(frozen=True)
class Notation:
    """What the caller and the rest of the file say about how values are written."""

    options: FileOptions
    delimiter: str = ","
    sample: Set[str] = frozenset()
    """Some cells from each of the file's columns of values."""

    @lazy
    def marks(self) -> set[Mark]:
        """The decimal marks that those cells show."""
        return set(shown_marks(self.sample))

    @property
    def is_plain(self) -> bool:
        """Whether 1.234 is sure to be a little more than 1."""
        if self.options.decimal:
            return self.options.decimal == "."
        if self.delimiter == ",":
            return "," not in "".join(self.sample) or "," not in self.marks
        return self.marks == {"."}


def read_numerals(name: str, cells: pl.Series, notation: Notation) -> Numbers:
    """Plain numbers take one cast; only the other cells meet a pattern."""
    affixed = _affixed(cells[0] or "") if len(cells) else None
    before, after = affixed.groups("") if affixed else ("", "")
    unit = (before or after).strip() or None
    plain = cells.cast(pl.Float64, strict=False) if notation.is_plain and not unit else None
    if plain is not None and plain.null_count() == cells.null_count():
        return Numbers(plain.to_numpy())
    mark = notation.options.decimal or _decimal_mark(name, cells, notation)
    if plain is None or mark == ",":
        plain = _cast(cells, mark, before, "" if before else after)
    if plain.null_count() == cells.null_count():
        return Numbers(plain.to_numpy(), None, unit)

    is_left = plain.is_null() & cells.is_not_null()
    rows, rest = is_left.arg_true().to_numpy(), cells.filter(is_left).str.strip_chars()
    if rest.str.contains(f"[0-9%]{FLAG}$|{_ZERO_AMOUNT}").any():
        rest = rest.str.replace(f"([0-9%]){FLAG}$", "$1").str.replace(_ZERO_AMOUNT, "${1}0${2}")
    unit = unit or _first_unit(rest.head(_SAMPLE)) or _first_unit(rest)
    parsed = _parse_formatted(rest, mark, unit)
    values = plain.to_numpy(writable=True)
    values[rows] = parsed.to_numpy()
    is_odd = parsed.is_null()
    odd = rest.filter(is_odd)
    if unit and odd.str.contains(f"^{number_pattern(mark)}$").any():
        raise RequestError(
            "ambiguous-file",
            f"Column {quoted(name)} mixes currencies or units. Convert them to one first.",
        )
    unreadable = np.zeros(len(cells), bool)
    unreadable[rows[is_odd.to_numpy()]] = ~odd.str.contains(f"^{MISSING}$").to_numpy()
    return Numbers(values, unreadable if unreadable.any() else None, unit)


def _cast(cells: pl.Series, mark: Mark, before: str, after: str) -> pl.Series:
    """The cells that are plain numbers, but for their mark and a unit placed as in the first."""
    text = pl.first().str.strip_prefix(before) if before else pl.first()
    text = text.str.strip_suffix(after) if after else text
    if mark == ",":
        text = pl.when(~text.cast(pl.Binary).bin.contains(b".")).then(
            text.str.replace_all(",", ".", literal=True)
        )
    return cells.to_frame().lazy().select(text.cast(pl.Float64, strict=False)).collect().to_series()


def _parse_formatted(cells: pl.Series, mark: Mark, unit: str | None) -> pl.Series:
    """The values of the cells that are numbers in this unit or in none."""
    is_number = cells.str.contains(f"^{number_pattern(mark, re.escape(unit or '%'))}$")
    if is_number.all():
        return _bare_values(cells, mark, unit)
    # Polars reads a few that the pattern does not, such as a padded "inf".
    values = (
        cells.cast(pl.Float64, strict=False)
        if mark == "."
        else pl.Series(dtype=pl.Float64).clear(len(cells))
    )
    if is_number.any():
        values.scatter(is_number.arg_true(), _bare_values(cells.filter(is_number), mark, unit))
    return values


def _bare_values(numerals: pl.Series, mark: Mark, unit: str | None) -> pl.Series:
    """Joined into one text, a column loses its signs of unit and grouping in a single pass."""
    text: bytes = numerals.str.join("\n").cast(pl.Binary).item() + b"\n"
    if unit and "E" in unit:  # The E of EUR is no exponent.
        text = text.replace(unit.encode(), b"")
    for minus in MINUSES[1:]:
        text = text.replace(minus.encode(), b"-")
    ignored = bytes(set(range(256)) - set(b"0123456789eE(-\n" + mark.encode()))
    text = text.translate(bytes.maketrans(b"(,", b"-."), ignored)
    if b"-" in text and b"-\n" in text:
        text = re.sub(rb"(?m)^(.+)-$", rb"-\1", text)
    return (
        pl.scan_csv(text, has_header=False, schema={"x": pl.Float64}, ignore_errors=True)
        .collect()
        .to_series()
    )


def _first_unit(cells: pl.Series) -> str | None:
    cells = cells.filter(cells.str.contains(UNIT))
    if len(cells):
        for cell in cells.filter(cells.str.contains(f"^{ANY_NUMBER}$")).head(1):
            return next(iter(re.findall(UNIT, cell)), None)
    return None


def _decimal_mark(name: str, cells: pl.Series, notation: Notation) -> Mark:
    """The mark that most of the column's numbers show, if any of them shows one."""
    shown = shown_marks(filter(None, cells.head(_SAMPLE).to_list()))
    if not shown:
        marked = cells.filter(cells.str.contains("[.,]")).str.strip_chars()
        if len(marked):
            marked = marked.filter(marked.str.contains(f"^{ANY_NUMBER}$"))
        if not len(marked):
            return "."
        shown = shown_marks(marked.filter(~marked.str.contains(_THREE_PLACES)).head(_SAMPLE))
        if not shown:
            return _settle(name, cells, marked, notation)
    return max(OTHER_MARK, key=lambda mark: shown[mark])


def _settle(name: str, cells: pl.Series, marked: pl.Series, notation: Notation) -> Mark:
    """The decimal mark of a column in which every mark has three digits after it, as in 1,234."""
    has_comma, has_point = (marked.str.contains(mark, literal=True).any() for mark in ",.")
    if not has_comma and notation.is_plain:
        return "."
    if len(notation.marks) == 1 and (has_comma or notation.delimiter != ","):
        return next(iter(notation.marks))

    def has_whole(digits: str) -> bool:
        return cells.str.contains(f"^[^0-9.,]*[1-9][0-9]{{{digits}}}[^0-9.,]*$").any()

    if has_comma != has_point and not notation.marks:
        if has_comma or notation.delimiter == ";":
            # Whoever writes 987 beside 1,234, and never 1234, is grouping thousands.
            if has_whole("0,2") and not has_whole("3,"):
                return "." if has_comma else ","
        elif not has_whole("2") and _first_unit(marked) in (None, "%"):
            return "."
    raise RequestError(
        "ambiguous-file",
        f"Column {quoted(name)} reads in two ways: a mark with three digits after it may "
        "separate thousands or decimals, and nothing in the file settles which. Send decimal=. if "
        "decimals follow a point, or decimal=, if they follow a comma.",
    )
