"""Reading format version 1, which Ogive 0.1 wrote, in order to convert it.

manifest.json    the expiry time, source, notes and columns
numbers.arrow    every column's numbers, end to end
cells-*.arrow    the cells of columns whose numbers do not spell them, and unreadable rows
"""

from pathlib import Path

import msgspec
import polars as pl

from ogive.core.results import Floats, Note
from ogive.data.table import Column, Numbers, Source, Table
from ogive.data.types import UNITS, ColumnType, Kind
from ogive.datasets.manifest import MANIFEST, DamageError
from ogive.datasets.segments import spell
from ogive.problems import ProblemKind, RequestError

_NUMBERS = "numbers.arrow"
_COLUMNS_IN_A_FILE = 64
_HAS_OFFSET = r"(?i):[0-9.]+\s?(?:[ap]m)?\s?(?:z|utc|gmt|[-+][0-9]{2})"


class _Record(msgspec.Struct):
    name: str
    kind: Kind
    length: int
    start: int
    """Where its numbers start in the file of numbers."""
    unit: str | None = None
    refusal: tuple[ProblemKind, str] | None = None
    spelled_as: str | None = None
    has_unreadable: bool = False


class _Manifest(msgspec.Struct):
    source: Source
    notes: list[Note]
    columns: list[_Record]


def read_format1(folder: Path, text: bytes) -> Table:
    try:
        manifest = msgspec.json.decode(text, type=_Manifest)
    except msgspec.DecodeError:
        raise DamageError(MANIFEST) from None
    numbers = _read_arrow(folder / _NUMBERS, "numbers").to_numpy()
    columns = [_Column(folder, i, record, numbers) for i, record in enumerate(manifest.columns)]
    return Table(columns, manifest.source, manifest.notes)


class _Column(Column):
    def __init__(self, folder: Path, position: int, record: _Record, numbers: Floats) -> None:
        super().__init__(record.name)
        self._record, self._number = record, position + 1
        self._values = numbers[record.start : record.start + record.length]
        self._file = folder / f"cells-{position // _COLUMNS_IN_A_FILE}-{record.length}.arrow"

    def __len__(self) -> int:
        return self._record.length

    @property
    def type(self) -> ColumnType:
        """The format has only the kind and the unit. An offset shows in the cells."""
        kind, unit = self._record.kind, self._record.unit
        if unit == UNITS["instant"]:
            first = self.cells.drop_nulls().head(1000).cast(pl.String)
            return "instant" if first.str.contains(_HAS_OFFSET).any() else "datetime"
        temporal = (each for each in UNITS if UNITS[each] == unit)
        return next(temporal, "label" if kind == "text" else kind)

    @property
    def numbers(self) -> Numbers:
        if self._record.refusal:
            raise RequestError(*self._record.refusal)
        unreadable = self._read("unreadable").to_numpy() if self._record.has_unreadable else None
        return Numbers(self._values, unreadable, self._record.unit)

    @property
    def cells(self) -> pl.Series:
        dtype = self._record.spelled_as
        return spell(self._values, dtype) if dtype else self._read("cells")

    def _read(self, part: str) -> pl.Series:
        return _read_arrow(self._file, f"{part} {self._number}")


def _read_arrow(path: Path, column: str) -> pl.Series:
    try:
        with path.open("rb") as file:
            return pl.read_ipc(file, columns=[column]).to_series()
    except (OSError, pl.exceptions.PolarsError, pl.exceptions.PanicException):
        raise DamageError(path.name) from None
