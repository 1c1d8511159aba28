"""JSON text to a table: an array of values, an object of columns or an array of records."""

import struct
from functools import cached_property
from typing import Any

import msgspec
import numpy as np
import orjson
import polars as pl

from ogive.core.results import Floats
from ogive.problems import RequestError
from ogive.readers.columns import SeriesColumn
from ogive.readers.table import Column, Kind, Numbers, Source, Table

Text = bytes | msgspec.Raw

_POLARS_PAYS_FROM = 400_000
_members = msgspec.json.Decoder(dict[str, msgspec.Raw])
_numbers = msgspec.json.Decoder(list[float])


def split_request(body: bytes, needs_data: bool) -> tuple[dict[str, Any], Text | None] | None:
    """The options and the unparsed `data` of a request object; None for any other body."""
    if not body[:64].lstrip().startswith(b"{"):
        return None
    try:
        members = _members.decode(body)
    except (msgspec.DecodeError, RecursionError) as error:
        raise RequestError("malformed-body", f"The body is not valid JSON: {error}.") from None
    if needs_data and "data" not in members and "dataset" not in members:
        return None
    data = members.pop("data", None)
    return {name: orjson.loads(memoryview(raw)) for name, raw in members.items()}, data


def read_json(text: Text) -> Table:
    view = memoryview(text)
    columns: list[Column]
    if bytes(view[:1]) == b"{":
        columns = [_JsonColumn(name, raw) for name, raw in _members.decode(text).items()]
    elif bytes(view[1:64]).lstrip().startswith(b"{"):
        frame = pl.DataFrame(orjson.loads(view), infer_schema_length=None)
        columns = [SeriesColumn(series.name, series) for series in frame]
    else:
        columns = [_JsonColumn("x", text)]
    return Table(columns, Source("json", max(map(len, columns), default=0)))


class _JsonColumn(Column):
    def __init__(self, name: str, text: Text) -> None:
        super().__init__(name)
        self._text = text
        self._plain = _plain_numbers(text)

    @cached_property
    def _general(self) -> Column:
        items = orjson.loads(memoryview(self._text))
        return SeriesColumn(self.name, pl.Series(items, strict=False))

    def __len__(self) -> int:
        return len(self._general if self._plain is None else self._plain)

    @property
    def kind(self) -> Kind:
        return self._general.kind if self._plain is None else "number"

    @cached_property
    def numbers(self) -> Numbers:
        return self._general.numbers if self._plain is None else Numbers(self._plain)

    @property
    def cells(self) -> pl.Series:
        return self._general.cells


def _plain_numbers(text: Text) -> Floats | None:
    """The values of a valid JSON array that holds only numbers; None if it holds anything else."""
    try:
        if len(text) < _POLARS_PAYS_FROM:
            items = _numbers.decode(text)
            return np.frombuffer(struct.pack(f"{len(items)}d", *items))
        # The inside of the array is a one-column CSV whose line end is a comma.
        frame = pl.read_csv(
            bytes(memoryview(text)[1:-1]),
            has_header=False,
            eol_char=",",
            separator="\x1f",
            quote_char=None,
            null_values="null",
            schema={"x": pl.Float64},
        )
    except (msgspec.ValidationError, pl.exceptions.PolarsError):
        return None
    return frame.to_series().to_numpy()
