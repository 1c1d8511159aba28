"""Space-aligned text, rewritten with a tab between its cells."""

from collections import Counter

import numpy as np
import polars as pl

from ogive.problems import RequestError
from ogive.readers.layout.row_profile import HEAD_ROWS
from ogive.readers.tally import tally
from ogive.settings import enforce

_WORD = r'"[^"\t]*"|[^ \t]+'
_PHRASE = r'"[^"\t]*"|[^ \t]+(?: [^ \t]+)*'
_NUMBER = r"[-+]?[.,]?[0-9][-+0-9.,eE]*"
_WIDEST_FIXED = 4000


def to_tabs(text: bytes, footer: int = 0) -> bytes:
    """Cells are words if a row has the right number; or else gaps or fixed places part them.

    The last `footer` filled lines are to be left out, so their shape does not matter.
    """
    enforce("max_values", tally(text, b" ") - tally(text, b"  ") + tally(text, b"\t"), "values")
    enforce("max_values", tally(text, b"\n"), "values")
    lines = _lines(text).str.strip_chars_end()
    is_comment = lines.str.contains(r"^#|^\s*#[^\w\s]|^\s*# \pL.*\d")
    is_data = lines.str.contains(rf"(?:^|\s){_NUMBER}(?:\s|$)") & ~is_comment
    if footer:
        is_data &= (lines != "").cum_sum(reverse=True) > footer
    is_row, header = _find_rows(lines, is_data)
    sample = lines.filter(is_row if is_row.any() else lines != "").head(HEAD_ROWS).tail(50)
    width = _width(header, sample)
    enforce("max_columns", width, "columns")
    enforce("max_values", width * len(lines), "values")

    tabbed = _lines(_squeezed(text)).str.strip_chars_end()
    is_odd = tabbed.str.count_matches("\t", literal=True) != width - 1
    is_odd |= is_comment | lines.str.contains('"', literal=True)
    tabbed.scatter(is_odd.arg_true(), _split(lines.filter(is_odd), width))
    is_split = tabbed.is_not_null() & is_row
    is_ragged = (is_row & ~is_split).any()
    places = (
        _places(sample, "".join(header))
        if is_ragged or _needs_places(header, sample, width)
        else []
    )
    if places and (is_ragged or len(places) == width):
        enforce("max_values", len(places) * len(lines), "values")
        cut = _cut(lines, places)
        # The places must part the rows that were already split in just the same way.
        agrees = cut.str.replace_all("\t+", "\t").str.strip_chars() == tabbed
        if agrees.filter(is_split).all():
            tabbed = cut.zip_with(cut.is_not_null() & agrees.fill_null(True), tabbed)
    is_whole = tabbed.is_null()
    _refuse_ragged(lines, is_data & is_whole, is_split)
    tabbed.scatter(is_whole.arg_true(), _unsplit(lines.filter(is_whole), width, sample))
    return str(tabbed.str.join("\n").item()).encode()


def _find_rows(lines: pl.Series, is_data: pl.Series) -> tuple[pl.Series, pl.Series]:
    """The lines with numbers below the header, and the header. Titles hold fewer numbers."""
    early = is_data.arg_true().head(HEAD_ROWS)
    words = lines.gather(early).str.extract_all(r"\S+")
    counts = words.list.eval(pl.element().str.contains(f"^{_NUMBER}$")).list.sum()
    first = next(iter(early.filter(counts >= (counts.tail(50).median() or 0))), 0)
    above = lines.head(first).str.strip_chars_end("-= ")
    places = ((above != "") & ~is_data.head(first)).arg_true().tail(1)
    is_row = is_data.clone().scatter(early.filter(early < (places.first() or 0)), False)
    return is_row, above.gather(places)


def _lines(text: bytes) -> pl.Series:
    return pl.Series("line", [text.decode()]).str.split("\n").explode()


def _squeezed(text: bytes) -> bytes:
    """With one tab for each run of blanks, and none at the start of a line."""
    codes = np.frombuffer(b"\n" + text.replace(b" ", b"\t"), np.uint8)
    is_tab = codes == ord("\t")
    follows_gap = is_tab[:-1] | (codes[:-1] == ord("\n"))
    return bytes(codes[1:][~(is_tab[1:] & follows_gap)].data)


def _width(header: pl.Series, rows: pl.Series) -> int:
    """The usual number of words in a row, or of phrases if more rows share that number."""
    sample = pl.concat([header, rows])
    in_words, in_phrases = (
        sample.str.count_matches(cell).to_list() or [1] for cell in (_WORD, _PHRASE)
    )
    (words, by_words), (phrases, by_phrases) = (
        Counter(counts[::-1]).most_common(1)[0] for counts in (in_words, in_phrases)
    )
    has_text = sample.tail(-1).str.contains(r"\pL{2}|:").any()
    width = phrases if phrases > 1 and by_phrases > by_words and has_text else words
    # Most rows may have empty cells, but one that matches the header shows how many there are.
    is_named = len(header) and in_phrases[0] != width and in_words[0] in in_words[1:]
    return int(max(width, in_words[0]) if is_named else width)


def _needs_places(header: pl.Series, rows: pl.Series, width: int) -> bool:
    """Whether a header has too few or too many words, over rows that are padded to line up."""
    return bool(len(header) and _split(header, width).has_nulls() and rows.str.contains("  ").any())


def _split(lines: pl.Series, width: int) -> pl.Series:
    """Null for a line that has neither `width` words nor `width` phrases."""
    line = pl.col("line").str.strip_prefix("#")
    sign = pl.when(pl.col("line").str.starts_with("#")).then(pl.lit("#")).otherwise(pl.lit(""))
    ways = (
        pl.when(line.str.count_matches(cell) == width).then(
            line.str.extract_all(cell).list.join("\t")
        )
        for cell in (_WORD, _PHRASE)
    )
    return lines.to_frame().select(sign + pl.coalesce(ways)).to_series()


def _unsplit(lines: pl.Series, width: int, rows: pl.Series) -> pl.Series:
    """A title stays one cell. A header one name short, as R writes it, gains a blank first name."""
    line = pl.col("line")
    # Where rows are padded to line up, the header must leave room for their names.
    first_words = rows.filter(rows.str.contains("  ")).str.extract(r"^(\s*\S+)").to_list()
    indent = " " * min(map(len, filter(None, first_words)), default=1)
    is_short = line.str.count_matches(_WORD) == width - 1
    is_short &= line.str.starts_with(indent) | line.str.starts_with('"')
    cornered = "\t" + line.str.extract_all(_WORD).list.join("\t")
    whole = pl.when(is_short).then(cornered).otherwise(line.str.replace_all(r'[\t"]', " "))
    return lines.to_frame().select(whole).to_series()


def _refuse_ragged(lines: pl.Series, is_ragged: pl.Series, is_split: pl.Series) -> None:
    """A line with a number is no title or note if it has no word, or stands with the rows."""
    if not is_ragged.any():
        return
    is_inside = is_split.cum_max() & is_split.cum_max(reverse=True)
    adjoins = is_split.shift(1, fill_value=False) | is_split.shift(-1, fill_value=False)
    is_inside |= adjoins & lines.str.contains(r"^[^:]*\s[-+]?[0-9.,]+$")
    rows = (is_ragged & (is_inside | ~lines.str.contains(r"\pL{2}"))).arg_true()
    if len(rows):
        raise RequestError(
            "ambiguous-file",
            f"Line {rows[0] + 1} has more or fewer cells than the other lines, and they are not "
            "aligned. Write NA in empty cells, save the table with a delimiter, or pass over "
            "notes with skip_rows or skip_footer.",
        )


def _places(sample: pl.Series, header: str) -> list[int]:
    """Where cells start, if blank gaps run down the sample. The header settles where in a gap."""
    rows = sample.str.head(_WIDEST_FIXED).to_list()
    length = max(map(len, rows))
    is_used = np.array([any(row[i : i + 1].strip() for row in rows) for i in range(length)])
    starts = (is_used[1:] & ~is_used[:-1]).nonzero()[0] + 1
    ends = (is_used[:-1] & ~is_used[1:]).nonzero()[0] + 1
    places = []
    for end, start in zip(ends.tolist(), starts[starts > is_used.argmax()].tolist(), strict=False):
        free = [i for i in range(end, start) if header[i : i + 1] in ("", " ")]
        if free or start > end + 1:  # One blank under a name lies within a label.
            places.append(free[-1] if free else end)
    return [0, *places] if places else []


def _cut(lines: pl.Series, places: list[int]) -> pl.Series:
    """Null for a line that has text between two columns."""
    line = pl.col("line")
    lengths = [*np.diff(places).tolist(), None]
    cells = [line.str.slice(at, n).str.strip_chars() for at, n in zip(places, lengths, strict=True)]
    is_clear = pl.all_horizontal(line.str.slice(at, 1).is_in(["", " "]) for at in places[1:])
    cut = pl.when(is_clear).then(pl.concat_str(cells, separator="\t"))
    return lines.to_frame().select(cut).to_series()
