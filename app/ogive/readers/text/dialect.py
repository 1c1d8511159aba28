"""What separates the cells of a text file."""

import re
from typing import NamedTuple

from ogive.problems import RequestError
from ogive.readers.cells.spelling import UNIT, cell_type
from ogive.readers.options import FileOptions

_DELIMITERS = "\t;|,"
_SAMPLE_LINES = 24
_SAMPLE_CHARACTERS = 4000
_MOST_TITLES = 5
_quoted = re.compile(r'(?<![^\s,;|])"[^"]*(?:""[^"]*)*"')
_declared = re.compile(r'"?sep=([\t -/:-@|])"?[,;]*\r?\n', re.I).match
_in_apostrophes = re.compile(r"(?:^|[\t;|,])'[^'\n]*'(?:[\t;|,]|$)").search
_has_escaped_quote = re.compile(r'\\"[^\t,;|\r\n"]').search
_has_spaced_numbers = re.compile(r"[0-9]  +-?[0-9]").search
_ends_in_number = re.compile(r"(?:^|\s)[-+]?[0-9.]+$").search
_ends_in_unit = re.compile(rf"[^,]+, (?:{UNIT}|[kcm]m|[km]g|m[ls]|°[CF]|кг|см|мм)\s*").fullmatch
# No number has a comma before a letter, nor one on each side of a point. This is quick to see.
_parts_cells = re.compile(r",(?:[^0-9]|[0-9]+\.[0-9]+,)").search
_is_list_of_names = re.compile(r"[^\W\d][^\d\t;|,]*(?:[\t;|,][^\W\d][^\t;|,]*)+").fullmatch
_is_comma_decimal = re.compile(r"-?[0-9]+(?:,[0-9]+)?").fullmatch


class Dialect(NamedTuple):
    delimiter: str
    """A space stands for any run of blanks, and empty text for a single column."""
    quote: str = '"'
    escapes: bool = False
    """Whether a backslash stands before a quotation mark within a cell."""


def find_dialect(opening: str, options: FileOptions) -> Dialect:
    """`opening` is the first lines of the file."""
    escapes = '\\"' in opening and bool(_has_escaped_quote(opening))
    unquoted = opening.replace('\\"', "") if escapes else opening
    unquoted = _quoted.sub("q", unquoted) if '"' in unquoted else unquoted
    every = [line for line in unquoted.replace("\r", "").split("\n") if line.strip(" \t,;|")]
    lines = [line for line in every if line[0] != "#"] or every
    lines = _without_bare_keys(lines)
    sample = lines[-_SAMPLE_LINES:]
    quote = '"'
    if "'" in opening and quote not in opening and all(map(_in_apostrophes, sample[1:] or [""])):
        quote = "'"
    if options.delimiter is not None:
        return Dialect(options.delimiter, quote, escapes)
    if declared := _declared(opening):
        return Dialect(declared[1], quote, escapes)
    candidates = [each for each in _DELIMITERS if each in unquoted and _recurs(each, sample)]
    if candidates == [","] and _are_commas_in_numbers(every, options):
        candidates = []
    if candidates == ["\t"] and _are_tabs_padding(sample, lines[0]):
        candidates = []
    candidates = [
        each
        for each in candidates
        if not any(_fits_header_better(rival, each, lines) for rival in candidates if rival != each)
    ]
    if "\t" in candidates and _is_tabbed(sample):
        candidates = ["\t"]
    if len(candidates) > 1:
        candidates = [_most_consistent(candidates, [*lines[:1], *sample], quote)]
    if not candidates:
        candidates = [" " if lines and _is_aligned(lines[0], sample) else ""]
    if candidates == [" "] and len(lines) <= _MOST_TITLES and _is_list_of_names(lines[-1]):
        # An export with no rows. The year in its title is no data.
        candidates = [max(_DELIMITERS, key=lines[-1].count)]
    return Dialect(candidates[0], quote, escapes)


def _without_bare_keys(lines: list[str]) -> list[str]:
    """An instrument that stops early leaves rows with only their first cell. They show nothing."""
    end = len(lines)
    while end and not any(each in lines[end - 1].strip() for each in _DELIMITERS):
        end -= 1
    counts = {tuple(map(line.count, "\t;,")) for line in lines[max(end - 4, 0) : end]}
    is_table = end > 3 and len(counts) == 1 and max(max(counts)) > 1
    return lines[:end] if is_table else lines


def _recurs(delimiter: str, lines: list[str]) -> bool:
    """A delimiter is in line after line, where a comma in a title or a label is not."""
    having = [i for i, line in enumerate(lines) if delimiter in line.strip(" ")]
    if len(having) < min(2, len(lines)) or not having:
        return False
    if len(having) < len(lines) and all(map(_has_spaced_numbers, lines)):
        return False
    figures = sum(delimiter not in line and bool(_ends_in_number(line)) for line in lines)
    return 2 * len(having) > having[-1] - having[0] and len(having) > figures


def _fits_header_better(rival: str, delimiter: str, lines: list[str]) -> bool:
    """A character in the labels is missing from the header, which the true delimiter parts too."""
    first = next(i for i, line in enumerate(lines) if delimiter in line)
    counts = {line.count(rival) for line in lines if delimiter in line}
    return first > 0 and counts == {lines[first - 1].count(rival)} and min(counts) > 1


def _is_tabbed(lines: list[str]) -> bool:
    """Labels hold commas, but never the same number of tabs each, unless as padding."""
    counts = {line.strip().count("\t") for line in lines} - {0}
    return len(counts) == 1 and not re.search("[,;|]\t|\t[,;|]", lines[-1])


def _are_tabs_padding(lines: list[str], first: str) -> bool:
    """They are if blanks part numbers too, or if it takes one or two to reach the next column."""
    lines = [line.strip() for line in lines]
    gaps = {len(re.findall("\t+", line)) for line in (first.strip(), *lines)}
    is_uneven = len(gaps) == 1 < len({line.count("\t") for line in lines}) and "\t\t" in first
    return is_uneven or all(map(_has_spaced_numbers, lines[1:] or lines))


def _are_commas_in_numbers(lines: list[str], options: FileOptions) -> bool:
    """Whether 1,5 is one number. If it were two, the header would hold a comma as well."""
    if not any(map(_has_numeric_commas, [line for line in lines if "," in line][-_SAMPLE_LINES:])):
        return False
    having = [i for i, line in enumerate(lines) if "," in line]
    numeric = [i for i in having if _has_numeric_commas(lines[i])]
    first, last = numeric[0], numeric[-1]
    if len(numeric) < sum(first <= i <= last for i in having):
        return False
    if options.decimal == ",":
        return True
    above = [line for line in lines[:first] if cell_type(line.strip()) not in ("number", "missing")]
    if above and "," in above[-1]:
        return _is_name_with_unit(above[-1], lines[lines.index(above[-1]) + 1 :])
    if first or any(cell_type(line) == "number" for line in lines if "," not in line):
        return True
    if len(lines[0].split()) > 1:
        return True
    raise _one_or_several()


def _is_name_with_unit(header: str, rows: list[str]) -> bool:
    """Whether a header such as "Weight, kg" stands over one column with decimal commas."""
    if not _ends_in_unit(header) or not all(_is_comma_decimal(row.strip()) for row in rows):
        return False
    if all("," in row for row in rows):
        raise _one_or_several()
    return True


def _one_or_several() -> RequestError:
    return RequestError(
        "ambiguous-file",
        "Each line could be one number with a comma in it, or several numbers. Send "
        "delimiter=comma for several columns, or delimiter=none for one.",
    )


def _has_numeric_commas(line: str) -> bool:
    if _parts_cells(line):
        return False
    return all(cell_type(word) == "number" for word in line.split() if "," in word)


def _is_aligned(first: str, sample: list[str]) -> bool:
    """Whether blanks separate cells, rather than the parts of one such as 1 234 or New York."""
    split = [line.split() for line in sample]
    figures = [words for words in split if "number" in map(cell_type, words)]
    if 2 * sum(len(words) > 1 for words in figures) <= len(figures):
        return False
    is_named = len(first.split()) == len(figures[-1]) and cell_type(first.strip()) == "word"
    is_whole = all(cell_type(" ".join(words)) != "word" for words in figures[1:] or figures)
    if is_whole and not any("  " in line.strip() for line in sample):
        return is_named and len({len(words) for words in figures}) == 1
    if [*map(cell_type, figures[-1])].count("number") > 1:
        return True
    return len(first.split()) > 1 or len(split) < 2 or "number" not in map(cell_type, split[1])


def _most_consistent(candidates: list[str], lines: list[str], quote: str) -> str:
    """By CleverCSV's measure of regular rows and recognisable cells (van den Burg et al., 2019)."""
    from clevercsv.consistency import ConsistencyDetector
    from clevercsv.dialect import SimpleDialect

    each = max(_SAMPLE_CHARACTERS // len(lines), 200)
    sample = "\n".join(lines if max(map(len, lines)) <= each else [lines[-1][:_SAMPLE_CHARACTERS]])
    sample = sample.replace("\0", "")
    dialects = [SimpleDialect(delimiter, quote, "") for delimiter in candidates]
    scores = ConsistencyDetector(skip=False).compute_consistency_scores(sample, dialects)
    return str(max(dialects, key=lambda dialect: scores[dialect].Q or 0).delimiter)
