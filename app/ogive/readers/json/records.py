"""Records, in an array or one to a line, as lists of items by key."""

from collections.abc import Iterator
from contextlib import suppress
from itertools import chain
from operator import attrgetter
from typing import Any

import msgspec

from ogive.problems import RequestError
from ogive.readers.json.syntax import (
    FAULTS,
    Span,
    enforce_depth,
    enforce_member_count,
    malformed,
    parse,
)
from ogive.readers.tally import tally
from ogive.settings import current_settings, enforce

Items = list[tuple[str, list[Any]]]

_LEAST_BYTES_FOR_STRUCTS = 100_000


def read_records(span: Span, lines: bool) -> Items:
    enforce_member_count(span)
    if len(span) > 2 * current_settings().max_values:
        enforce("max_values", max(tally(span.view, byte) for byte in (b":", b"{")), "values")
    if len(span) > _LEAST_BYTES_FOR_STRUCTS and (items := _uniform(span, lines)):
        return list(flatten(items, depth=2))
    try:
        records = msgspec.json.Decoder().decode_lines(span.view) if lines else parse(span)
    except FAULTS as fault:
        raise malformed(span, fault) from None
    for row, record in enumerate(records, 1):
        if type(record) is not dict:
            raise RequestError(
                "invalid-value", f"Row {row} is not a record, as the first is: make each an object."
            )
    return list(flatten(by_key(records), depth=2))


def read_rows(headings: list[Any], rows: list[Any]) -> Items:
    """A heading is a name, or an object that has one."""
    names = [str(each.get("name", "") if type(each) is dict else each) for each in headings]
    if any(type(row) is not list or len(row) != len(names) for row in rows):
        raise RequestError("invalid-value", "Each row must be an array as long as the names.")
    return [(name, [row[i] for row in rows]) for i, name in enumerate(names)]


def read_numbered(span: Span) -> Items | None:
    """An object of objects, as pandas writes it. The rows are the side with numbered keys."""
    enforce_member_count(span)
    outer = parse(span)
    inner = dict.fromkeys(chain.from_iterable(outer.values()))
    is_by_row, is_by_column = (all(map(str.isdecimal, keys)) for keys in (outer, inner))
    if is_by_row == is_by_column:
        return None
    if is_by_row:
        return by_key(list(outer.values()))
    enforce("max_values", len(inner) * len(outer), "values")
    return [(name, [*map(column.get, inner)]) for name, column in outer.items()]


def _uniform(span: Span, lines: bool) -> Items | None:
    """Records with no keys but the first one's decode into structs, far faster than into dicts."""
    start = span.body.find(b"{", span.start)
    with suppress(*FAULTS, ValueError):
        keys = msgspec.json.decode(span.body[start : span.body.find(b"}", start) + 1])
        enforce("max_columns", len(keys), "columns")
        if len(keys) * (len(span)) > 2 * current_settings().max_values:
            enforce("max_values", len(keys) * tally(span.view, b"{"), "values")
        fields = {f"f{i}": key for i, key in enumerate(keys)}
        record: Any = msgspec.defstruct(
            "Record",
            [(field, Any, None) for field in fields],
            rename=fields,
            forbid_unknown_fields=True,
            gc=False,
        )
        if lines:
            records = msgspec.json.Decoder(record).decode_lines(span.view)
        else:
            records = msgspec.json.decode(span.view, type=list[record])
        return [(key, list(map(attrgetter(field), records))) for field, key in fields.items()]
    return None


def by_key(records: list[dict[str, Any]]) -> Items:
    keys = dict.fromkeys(chain.from_iterable(records))
    enforce("max_columns", len(keys), "columns")
    enforce("max_values", len(keys) * len(records), "values")
    return [(key, [record.get(key) for record in records]) for key in keys]


def flatten(columns: Items, depth: int) -> Iterator[tuple[str, list[Any]]]:
    """A key that holds objects becomes the columns `key.inner`."""
    count = 0
    for key, items in columns:
        first = next((item for item in items if item is not None), None)
        inner: Items = []
        if type(first) is dict and all(item is None or type(item) is dict for item in items):
            enforce_depth([first], depth + 1)
            nested = flatten(by_key([item or {} for item in items]), depth + 1)
            inner = [(f"{key}.{name}", values) for name, values in nested]
        count += len(inner) or 1
        enforce("max_values", count * len(items), "values")
        yield from inner or [(key, items)]
