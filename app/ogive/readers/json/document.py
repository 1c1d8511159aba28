"""JSON text to a table: an array of values, an object of columns, or records."""

import re
from collections.abc import Collection
from functools import partial
from typing import Any

from ogive.core.results import Note
from ogive.data.names import unique_names
from ogive.data.table import Column, Source, Table, Wanted
from ogive.problems import RequestError, quoted
from ogive.readers.cells.typed import DeferredColumn
from ogive.readers.choice import Readings, choose_table, find_title
from ogive.readers.decoding import decode
from ogive.readers.json.arrays import expand_arrays
from ogive.readers.json.columns import array_column, items_column
from ogive.readers.json.records import Items, read_numbered, read_records, read_rows
from ogive.readers.json.syntax import FAULTS, Span, enforce_size, malformed, members, parse
from ogive.readers.options import FileOptions
from ogive.readers.tally import tally
from ogive.settings import current_settings, enforce

_NO_OPTIONS = FileOptions()
_NOTHING = Wanted()
_FORMS = "Send an array of values, an object of such arrays, or an array of records."

# In any Unicode encoding, an object opens after a BOM, blanks and NULs.
opens_object = re.compile(rb"[\s\x00\xef\xbb\xbf\xfe\xff]{0,4095}\{").match
_opens_records = re.compile(rb"\[\s*\{").match
_is_heading = re.compile(r"(?:.*\.)?(?:columns|column_names|fields|headers?)").fullmatch
_opens_rows = re.compile(rb"\[\s*\[").match
_opens_names = re.compile(rb'\[\s*\[(?:\s*"[^"\d][^"]*"\s*,?)+\]').match
_holds_array = re.compile(rb'\{[^\[]*"\s*:\s*\[').match
is_json = re.compile(
    rb"\s*(?:(?://|```).*\s+)?(?:\{\s*[\"'}/]|\{\s*\w+\s*:|\{\s*$"
    rb"|\[\s*(?:[-+.\d\"'\[\]{]|true|false|null|NaN|Infinity|$))"
).match


def split_request(
    body: bytes, needs_data: bool, own_options: Collection[str] = ()
) -> tuple[dict[str, Any], Span | None] | None:
    """The options and the unparsed `data` of a request object; None for any other body."""
    if not opens_object(body):
        return None
    whole = Span.of(body if body.isascii() else decode(body).utf8)
    try:
        found = members(whole) if whole.opening == b"{" else None
    except FAULTS as fault:
        if needs_data:
            return None  # It may be JSON Lines; if not, reading it as a file names the fault.
        raise malformed(whole, fault) from None
    if found is None:
        return None
    if needs_data and not _is_request(found):
        _refuse_options_among_columns(found, own_options)
        return None
    data = found.pop("data", None)
    if data is not None and len(data) == 4 and bytes(data.view) == b"null":
        data = None
    for value in found.values():
        if len(value) > current_settings().max_response_points:
            enforce("max_response_points", tally(value.view, b","), "values in an option")
    return {name: parse(value) for name, value in found.items()}, data


def _is_request(found: dict[str, Span]) -> bool:
    """Options sent without data make a request too, so that its refusal can say what is missing."""
    if "data" in found or "dataset" in found:
        return len(found) == 1 or found.keys() - {"index"} != {*_names_and_rows(found)}
    names_column = any(found[name].opening == b'"' for name in ("x", "y", "by") if name in found)
    return names_column or all(value.opening not in b"[{" for value in found.values())


def _refuse_options_among_columns(found: dict[str, Span], options: Collection[str]) -> None:
    """A member with an option's name is a column only if it is as long as one."""
    if not (suspects := [name for name in found if name in options]):
        return
    arrays = {name: value for name, value in found.items() if value.opening == b"["}
    if any(_opens_records(value.view) for value in arrays.values()):
        return
    lengths = {name: len(parse(value)) for name, value in arrays.items()}
    for name in suspects:
        if lengths.get(name) != max(lengths.values(), default=None):
            raise RequestError(
                "no-data",
                f"The option {quoted(name)} stands among the columns. Put those under data: "
                f'{{"data": {{"x": [...]}}, "{name}": ...}}.',
            )


def read_json(span: Span, options: FileOptions = _NO_OPTIONS, wanted: Wanted = _NOTHING) -> Table:
    """The `data` of a request object, or a whole document."""
    enforce_size(span)
    if _opens_records(span.view):
        return _records(span, options, wanted, "json")
    if _opens_rows(span.view):
        parse(span)
        raise RequestError("invalid-value", f"The data is an array of arrays. {_FORMS}")
    if span.opening == b"[":
        return _table([array_column("x", span, options)], "json")
    if span.opening != b"{":
        parse(span)
        raise RequestError("invalid-value", f"The data is a single value. {_FORMS}")
    return _columns(_members(span), options)


def read_json_file(text: bytes, options: FileOptions, wanted: Wanted) -> Table:
    """A file may also be JSON Lines, or an object that holds its table beside other things."""
    span = Span.of(text)
    if span.opening not in (b"{", b"["):
        parse(span)
    if span.opening != b"{" and not _opens_names(span.view):
        return read_json(span, options, wanted)
    enforce_size(span)
    if span.opening == b"[":
        names, *rows = parse(span)
        return _items_table(read_rows(names, rows), options, "json")
    if _has_second_line(span):
        return _records(span, options, wanted, "jsonl")
    found = _members(span)
    arrays = [name for name, value in found.items() if value.opening == b"["]
    wrappers = [name for name, value in found.items() if not arrays and _holds_array(value.view)]
    if len(wrappers) == 1:  # An API wraps its table in an object, beside a status or units.
        found |= {f"{wrappers[0]}.{k}": v for k, v in _members(found.pop(wrappers[0])).items()}
        arrays = [name for name, value in found.items() if value.opening == b"["]
    if found and not arrays and any(value.opening != b"{" for value in found.values()):
        return _records(span, options, wanted, "jsonl")
    if not arrays and (numbered := read_numbered(span)):
        return _items_table(numbered, options, "json")
    tables = [name for name in arrays if _opens_records(found[name].view)]
    if (chosen := _names_and_rows(found)) and {*tables} <= {*chosen}:
        table = _items_table(read_rows(*(parse(found[name]) for name in chosen)), options, "json")
    elif len(tables) == 1 or (tables and tables == arrays):
        name, table = _choose({name: found[name] for name in tables}, options, wanted)
        chosen = [name]
    elif list(found) == ["data"]:
        chosen, table = ["data"], read_json(found["data"], options, wanted)
    else:
        chosen = arrays or list(found)
        table = _columns({name: found[name] for name in chosen}, options)
    if others := [name for name in found if name not in chosen]:
        for name in others:
            parse(found[name])
        listed = ", ".join(map(quoted, others[:10]))
        table.notes.append(Note("skipped_members", f"Left out as not part of the table: {listed}."))
    return table


def _choose(tables: dict[str, Span], options: FileOptions, wanted: Wanted) -> tuple[str, Table]:
    """Several arrays of records are chosen among as a workbook's sheets are."""
    enforce("max_columns", len(tables), "tables")
    readings: Readings = {}
    values = 0
    for name in tables if options.sheet is None else [find_title(list(tables), options.sheet)]:
        readings[name] = table = read_json(tables[name], options, wanted)
        values += sum(map(len, table.columns))
        enforce("max_values", values, "values")
    table = choose_table(readings, wanted)
    return next(name for name in readings if readings[name] is table), table


def _names_and_rows(found: dict[str, Span]) -> list[str]:
    """The member that names the columns and the one that has the rows, if there are such."""
    headings = [name for name in found if _is_heading(name) and found[name].opening == b"["]
    grids = [name for name in found if headings and _opens_rows(found[name].view)]
    return [headings[0], *grids] if len(grids) == 1 and headings[0] not in grids else []


def _has_second_line(span: Span) -> bool:
    """Whether one object ends the first line and another starts the next, with no comma between."""
    end = span.body.find(b"\n" if span.holds(b"\n") else b"\r", span.start, span.stop)
    before, after = span.body[max(end - 256, 0) : end], span.body[end : end + 256]
    return end > 0 and before.rstrip().endswith(b"}") and after.lstrip().startswith(b"{")


def _members(span: Span) -> dict[str, Span]:
    try:
        return members(span)
    except FAULTS as fault:
        raise malformed(span, fault) from None


def _columns(arrays: dict[str, Span], options: FileOptions) -> Table:
    columns = []
    for name, array in zip(unique_names(list(arrays)), arrays.values(), strict=True):
        if array.opening != b"[":
            parse(array)
            raise RequestError("invalid-value", f"Column {quoted(name)} is not an array. {_FORMS}")
        columns.append(array_column(name, array, options))
    return _table(columns, "json")


def _records(span: Span, options: FileOptions, wanted: Wanted, form: str) -> Table:
    items, expanded = expand_arrays(read_records(span, lines=form == "jsonl"), wanted)
    table = _items_table(items, options, form)
    if expanded and any(not name.startswith(expanded) for name in wanted.numbers):
        message = f"Each element of {quoted(expanded)} is a row, which repeats the other columns."
        table.notes.append(Note("expanded_array", message))
    return table


def _items_table(by_key: Items, options: FileOptions, form: str) -> Table:
    # As in text, a column is interpreted only if it is used.
    named = zip(unique_names([key for key, _ in by_key]), by_key, strict=True)
    columns: list[Column] = [
        DeferredColumn(name, len(items), partial(items_column, name, items, options))
        for name, (_, items) in named
    ]
    return _table(columns, form)


def _table(columns: list[Column], form: str) -> Table:
    lengths = [len(column) for column in columns]
    enforce("max_values", sum(lengths), "values")
    return Table(columns, Source(form, max(lengths, default=0)))
