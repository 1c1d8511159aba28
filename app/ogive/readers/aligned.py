"""Space-aligned text, rewritten with a tab between its cells."""

from collections import Counter

import numpy as np
import polars as pl

from ogive.problems import RequestError
from ogive.readers.profile import HEAD_ROWS
from ogive.readers.spelling import cell_type
from ogive.settings import enforce

_WORD = r'"[^"\t]*"|[^ \t]+'
_PHRASE = r'"[^"\t]*"|[^ \t]+(?: [^ \t]+)*'
_NUMBER = r"(?:^|\s)[-+]?[.,]?[0-9][-+0-9.,eE]*(?:\s|$)"


def to_tabs(text: bytes) -> bytes:
    """Cells are words if every row has as many; or else wider gaps, or fixed places, part them."""
    lines = pl.Series("line", [text.decode()]).str.split("\n").explode().str.strip_chars_end()
    is_comment = lines.str.starts_with("#")
    is_data = lines.str.contains(_NUMBER) & ~is_comment
    sample = lines.filter(is_data).head(HEAD_ROWS).tail(50)
    if not len(sample):
        sample = lines.filter(lines != "").head(50)
    counts = Counter(sample.str.count_matches(_WORD).to_list() or [1])
    width = counts.most_common(1)[0][0]
    phrases = Counter(sample.str.count_matches(_PHRASE).to_list() or [1]).most_common(1)[0]
    if phrases[0] > 1 and phrases[1] > counts[width] and _has_wordy_cells(sample):
        width = phrases[0]
    enforce("max_columns", width, "columns")
    enforce("max_values", width * len(lines), "values")

    line = pl.col("line").str.strip_prefix("#")
    has_phrases = pl.col("line").str.count_matches(_PHRASE) == width
    has_words = line.str.count_matches(_WORD) == width
    split = (
        pl.when(has_words)
        .then(line.str.extract_all(_WORD).list.join("\t"))
        .when(has_phrases)
        .then(line.str.extract_all(_PHRASE).list.join("\t"))
    )
    tabbed = lines.to_frame().lazy().select(split).collect().to_series()
    is_split = tabbed.is_not_null() & is_data
    inside = is_split.cum_max() & is_split.cum_max(reverse=True) if is_split.any() else is_data
    if (ragged := is_data & tabbed.is_null()).any() and (places := _places(lines, sample, is_data)):
        tabbed = _cut(lines, places)
        ragged = is_data & tabbed.is_null()
    if (ragged := ragged & (inside | _is_all_figures(lines, ragged))).any():
        raise RequestError(
            "ambiguous-file",
            f"Line {ragged.arg_true()[0] + 1} has more or fewer cells than the other lines, and "
            "they are not aligned. Write NA in empty cells, or save the table with a delimiter.",
        )
    tabbed = tabbed.fill_null(_whole(lines, width))
    restored = pl.select(
        pl.when(is_comment).then("#" + tabbed.str.strip_prefix("#")).otherwise(tabbed)
    )
    return str(restored.to_series().str.join("\n").item()).encode()


def _has_wordy_cells(sample: pl.Series) -> bool:
    return any(cell_type(word) == "word" for word in sample[-1].split())


def _is_all_figures(lines: pl.Series, among: pl.Series) -> pl.Series:
    """A line with no word in it is no title or note, wherever it stands."""
    return among & ~lines.str.contains(r"\pL{2}") if among.any() else among


def _whole(lines: pl.Series, width: int) -> pl.Series:
    """A title stays one cell. A header one name short, as R and pandas write it, gains a corner."""
    line = pl.col("line")
    is_short = (line.str.count_matches(_WORD) == width - 1) & line.str.contains(r'^[ "]')
    cornered = "\t" + line.str.extract_all(_WORD).list.join("\t")
    whole = pl.when(is_short).then(cornered).otherwise(line.str.replace_all(r'[\t"]', " "))
    return lines.to_frame().select(whole).to_series()


def _places(lines: pl.Series, sample: pl.Series, is_data: pl.Series) -> list[int]:
    """Where cells start, if gutters run down the sample and the header above it."""
    rows = [row[:4000] for row in sample]
    length = max(map(len, rows))
    ink = np.array([any(row[i : i + 1].strip() for row in rows) for i in range(length)])
    starts = (ink[1:] & ~ink[:-1]).nonzero()[0] + 1
    ends = (ink[:-1] & ~ink[1:]).nonzero()[0] + 1
    above = lines.head(is_data.arg_true()[0]).str.strip_chars_end("-= ")
    header = (above.filter(above != "").last() or "") if len(above) else ""
    gutters = zip(ends.tolist(), starts[starts > ink.argmax()].tolist(), strict=True)
    places = []
    for end, start in gutters:
        free = [i for i in range(end, start) if str(header)[i : i + 1] in ("", " ")]
        places.append(free[-1] if free else end)
    return [0, *places] if places else []


def _cut(lines: pl.Series, places: list[int]) -> pl.Series:
    """Null for a line that has ink in a gutter."""
    line = pl.col("line")
    lengths = [*np.diff(places).tolist(), None]
    cells = [line.str.slice(at, n).str.strip_chars() for at, n in zip(places, lengths, strict=True)]
    is_clear = pl.all_horizontal(line.str.slice(at, 1).is_in(["", " "]) for at in places[1:])
    cut = pl.when(is_clear).then(pl.concat_str(cells, separator="\t"))
    return lines.to_frame().select(cut).to_series()
