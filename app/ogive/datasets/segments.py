"""A segment: some rows of every column, in a file that never changes.

The file is a run of blocks and then their index, as JSON. Each block has a CRC-32, which is checked
whenever it is read. They are not memory-mapped, as a mapped file that shrinks kills the process.
"""

import io
import secrets
from collections.abc import Sequence
from pathlib import Path
from typing import Any, BinaryIO
from zlib import crc32

import msgspec
import numpy as np
import polars as pl
from numpy.typing import NDArray

from ogive.core.deadline import check_deadline
from ogive.core.results import Floats, Mask
from ogive.data.table import Column
from ogive.datasets.manifest import Block, ColumnRecord, DamageError, SegmentRecord

_SPELLABLE = {str(dtype): dtype for dtype in (pl.Float64, pl.Int64, pl.String)}
_SAMPLE_ROWS = 4096


class Piece(msgspec.Struct, omit_defaults=True):
    """One column's rows in a segment. With no blocks, they are all missing."""

    length: int
    numbers: Block | None = None
    """Little-endian float64."""
    unreadable: Block | None = None
    """A bit for each row."""
    cells: Block | None = None
    """Arrow IPC. Text that repeats is dictionary-encoded."""
    spelled_as: str | None = None
    """In place of `cells`, where they are just the numbers cast to this Polars type."""


class Segment:
    def __init__(self, record: SegmentRecord, place: Path | bytes) -> None:
        """`place` is the dataset's folder, or else the content of the file."""
        self.record = record
        self.place = place
        self._pieces: list[Piece] | None = None

    def piece(self, position: int) -> Piece:
        if self._pieces is None:
            self._pieces = msgspec.json.decode(self._read(self.record.index).data, type=list[Piece])
        return self._pieces[position]

    def read_numbers(self, position: int, into: Floats) -> None:
        if block := self.piece(position).numbers:
            self._read(block, into.view(np.uint8))
        else:
            into.fill(np.nan)

    def unreadable(self, position: int) -> Mask:
        piece = self.piece(position)
        if piece.unreadable is None:
            return np.zeros(piece.length, np.bool_)
        return np.unpackbits(self._read(piece.unreadable), count=piece.length).view(np.bool_)

    def cells(self, position: int) -> pl.Series:
        """Text that repeats comes as an Enum."""
        piece = self.piece(position)
        if piece.cells:
            return pl.read_ipc(self._read(piece.cells).tobytes()).to_series()
        values = np.empty(piece.length)
        self.read_numbers(position, values)
        return spell(values, piece.spelled_as or "Float64")

    def _read(self, block: Block, into: NDArray[np.uint8] | None = None) -> NDArray[np.uint8]:
        content = np.empty(block.size, np.uint8) if into is None else into
        with self._open() as file:
            file.seek(block.offset)
            size = file.readinto(content.data)
        if size != block.size or crc32(content.data) != block.checksum:
            raise DamageError(self.record.file)
        return content

    def _open(self) -> io.BufferedIOBase:
        if isinstance(self.place, bytes):
            return io.BytesIO(self.place)
        try:
            return (self.place / self.record.file).open("rb")
        except FileNotFoundError:
            raise DamageError(self.record.file) from None


def encode_segment(records: Sequence[ColumnRecord], columns: Sequence[Column]) -> Segment:
    """A new segment, in memory. Each column is stored as its record's type needs."""
    file = io.BytesIO()
    pieces = [_write_column(file, *pair) for pair in zip(records, columns, strict=True)]
    index = _write_block(file, msgspec.json.encode(pieces))
    return Segment(SegmentRecord(f"{secrets.token_hex(8)}.segment", index), file.getvalue())


def _write_column(file: BinaryIO, record: ColumnRecord, column: Column) -> Piece:
    check_deadline()
    piece = Piece(len(column))
    if record.cells_refusal or not piece.length:
        return piece
    cells = column.cells
    # The numbers among labels are seldom wanted, and slow to find.
    if (record.type != "label" or column.has_codes) and not record.numbers_refusal:
        numbers = column.numbers
        piece.numbers = _write_block(file, np.ascontiguousarray(numbers.values, "<f8").data)
        if numbers.unreadable is not None:
            piece.unreadable = _write_block(file, np.packbits(numbers.unreadable).data)
        if not _repeats(cells) and _is_spelled(cells, numbers.values):
            piece.spelled_as = str(cells.dtype)
            return piece
    if _repeats(cells):
        cells = cells.cast(pl.Enum(cells.drop_nulls().unique(maintain_order=True)))
    arrow = cells.alias("cells").to_frame().write_ipc(None, compression="lz4")
    piece.cells = _write_block(file, arrow.getbuffer())
    return piece


def _write_block(file: BinaryIO, content: Any) -> Block:
    return Block(file.tell(), file.write(content), crc32(content))


def _repeats(cells: pl.Series) -> bool:
    """Whether this is text with few enough distinct cells to gain from a dictionary."""
    if cells.dtype != pl.String or len(cells) < _SAMPLE_ROWS:
        return False
    sample = cells.gather_every(len(cells) // _SAMPLE_ROWS)
    return 2 * sample.n_unique() < len(sample)


def _is_spelled(cells: pl.Series, values: Floats) -> bool:
    """Whether `spell` gives these cells back. The first rows are tried first, to fail early."""
    dtype = str(cells.dtype)
    return dtype in _SPELLABLE and all(
        spell(values[:rows], dtype).equals(cells[:rows]) for rows in (100, None)
    )


def spell(values: Floats, dtype: str) -> pl.Series:
    """Numbers as the cells in which they are most simply written."""
    cells = pl.Series(values, nan_to_null=True).cast(_SPELLABLE[dtype], strict=False)
    return cells.str.strip_suffix(".0") if cells.dtype == pl.String else cells
