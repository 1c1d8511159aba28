"""Splitting JSON text into members without building them, and explaining what is wrong with it."""

import json
import re
from contextlib import suppress
from dataclasses import dataclass
from typing import Any

import msgspec
from stringzilla import find_first_of

from ogive.problems import RequestError
from ogive.readers.tally import tally
from ogive.settings import current_settings, enforce

FAULTS = (msgspec.DecodeError, UnicodeDecodeError, RecursionError)
WHITESPACE = b" \t\r\n"

_STRING = rb'"[^"\\\x00-\x1f]{0,200}"'
_key = re.compile(rb"[ \t\r\n]*(%b)[ \t\r\n]*:[ \t\r\n]*" % _STRING).match
_short_value = re.compile(rb"%b|[-+.\w]{1,40}|\[(?:%b|[ ,]){1,200}\]" % (_STRING, _STRING)).match
_separator = re.compile(rb"[ \t\r\n]*([,}])[ \t\r\n]*").match
_MOST_SCANNED = 64
_LONGEST_OPTION = 2**18
_raw_members = msgspec.json.Decoder(dict[str, msgspec.Raw])
_anything = msgspec.json.Decoder()


@dataclass(slots=True)
class Span:
    """One JSON value within a body, with no padding. It has not been validated."""

    body: bytes
    start: int
    stop: int

    @classmethod
    def of(cls, body: bytes) -> "Span":
        start, stop = len(body[:256]) - len(body[:256].lstrip(WHITESPACE)), len(body)
        stop -= len(body[-256:]) - len(body[-256:].rstrip(WHITESPACE))
        if body[start : start + 1].isspace() or body[stop - 1 : stop].isspace():
            body = body.strip(WHITESPACE)
            return cls(body, 0, len(body))
        return cls(body, start, stop)

    def __len__(self) -> int:
        return self.stop - self.start

    @property
    def view(self) -> memoryview:
        return memoryview(self.body)[self.start : self.stop]

    @property
    def opening(self) -> bytes:
        return self.body[self.start : self.start + 1]

    def holds(self, text: bytes) -> bool:
        return self.body.find(text, self.start + 1, self.stop) >= 0

    def holds_any(self, characters: bytes) -> bool:
        return bool(find_first_of(self.body, characters, self.start + 1, self.stop) >= 0)


def members(span: Span) -> dict[str, Span]:
    """The members of an object. Raises one of FAULTS if it cannot be split."""
    scanned = _scan(span.body, span.start, depth=2)
    if scanned and scanned[1] >= span.stop:
        return scanned[0]
    enforce_member_count(span)
    return {name: Span.of(bytes(raw)) for name, raw in _raw_members.decode(span.view).items()}


def _scan(body: bytes, start: int, depth: int) -> tuple[dict[str, Span], int] | None:
    """A simple object's members and its end, found without parsing its arrays."""
    found: dict[str, Span] = {}
    position = start + 1
    while len(found) < _MOST_SCANNED and (key := _key(body, position)):
        position = key.end()
        opening = body[position : position + 1]
        if value := _short_value(body, position):
            stop = value.end()
        elif opening == b"{" and depth > 1 and (inner := _scan(body, position, depth - 1)):
            stop = body.rfind(b"}", position, inner[1]) + 1
        else:
            stop = _end_of_flat_array(body, position) if opening == b"[" else 0
            stop = stop or (_end_of_option(body, position) if depth > 1 else 0)
        name, separator = key[1][1:-1].decode(), _separator(body, stop)
        if not stop or not separator or name in found:
            return None
        found[name] = Span(body, position, stop)
        position = separator.end()
        if separator[1] == b"}":
            return found, position
    return None


def _end_of_flat_array(body: bytes, start: int) -> int:
    """0 unless the first closing bracket is the array's own, not an inner one's or in text."""
    array = Span(body, start, body.find(b"]", start) + 1)
    if array.stop and array.holds_any(b'["'):
        return 0 if array.holds_any(b"[\\") or tally(array.view, b'"') % 2 else array.stop
    return array.stop


def _end_of_option(body: bytes, start: int) -> int:
    """Where a short, nested value ends, or 0. It spares a long body from being parsed whole."""
    if len(body) > 4 * _LONGEST_OPTION:
        with suppress(ValueError, RecursionError):
            text = body[start : start + _LONGEST_OPTION].decode("latin-1")
            return start + json.JSONDecoder().raw_decode(text)[1]
    return 0


def enforce_member_count(span: Span) -> None:
    """Refuse an object of millions of members before a dictionary is built for them."""
    if len(span) > 2**22:
        keys = tally(span.view, b":") / tally(span.view, b"{")
        # Colons stand in text too, as in times of day, so those after a key are counted as well.
        if keys > current_settings().max_columns:
            keys = (tally(span.view, b'":') + tally(span.view, b'" :')) / tally(span.view, b"{")
            enforce("max_columns", keys, "columns")


def enforce_size(span: Span) -> None:
    """Refuse text with too many values before any is built. Each takes two bytes at least."""
    if len(span) > 2 * current_settings().max_values:
        enforce("max_values", tally(span.view, b",") + 1, "values")


def parse(span: Span) -> Any:
    enforce_size(span)
    if len(span) > 2**22 and span.holds(b"["):
        inner = 10 * tally(span.view, b"[")
        enforce("max_values", inner, "values, counting ten for each array among them")
    try:
        value = _anything.decode(span.view)
    except FAULTS as fault:
        raise malformed(span, fault) from None
    if span.holds_any(b"[{"):
        enforce_depth([value], 1)
    return value


def enforce_depth(values: list[Any], depth: int) -> None:
    while values := [value for value in values if type(value) in (list, dict)]:
        enforce("max_json_depth", depth, "levels of nesting in the JSON")
        values = [v for each in values for v in (each.values() if type(each) is dict else each)]
        depth += 1


def malformed(span: Span, fault: Exception) -> RequestError:
    if isinstance(fault, RecursionError):
        enforce("max_json_depth", float("inf"), "levels of nesting in the JSON")
    cause = "it is not valid UTF-8" if isinstance(fault, UnicodeError) else str(fault)[:200]
    cause = cause.removeprefix("JSON is malformed: ").partition(" - at `")[0]
    advice = ""
    if place := re.search(r"\(byte (\d+)\)", cause):
        at = int(place[1])
        if re.search(rb"NaN|nan|Inf", span.view[max(at - 2, 0) : at + 4]):
            advice = " JSON has no NaN or Infinity: write null for a missing value."
        cause = cause.replace(place[0], f"(byte {span.start + at})")
    return RequestError("malformed-body", f"The JSON is malformed: {cause}.{advice}")
