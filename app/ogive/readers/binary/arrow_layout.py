"""A check of an Arrow file's metadata, so that a plain file can be read in place.

Polars allocates whatever the metadata claims. A file is plain if it is flat and uncompressed and
claims nothing beyond its own bytes. The slots are those of File.fbs, Message.fbs and Schema.fbs
in the Arrow columnar format.
"""

import struct
from typing import NamedTuple

# Int, FloatingPoint, Utf8, Bool, Date, Timestamp, LargeUtf8 and Utf8View.
_PLAIN_TYPES = {2, 3, 5, 6, 8, 10, 20, 24}
_RECORD_BATCH = 3
_MOST_ITEMS = 20_000


class _Flatbuffer(NamedTuple):
    """A table within a FlatBuffer."""

    content: bytes
    at: int

    def read(self, layout: str, at: int) -> int:
        if at < 0:
            raise struct.error
        return int(struct.unpack_from(layout, self.content, at)[0])

    def slot(self, index: int) -> int:
        """Where a field is; 0 if it is absent."""
        slots = self.at - self.read("<i", self.at)
        offset = (
            self.read("<H", slots + 4 + 2 * index) if 6 + 2 * index <= self.read("<H", slots) else 0
        )
        return offset and self.at + offset

    def scalar(self, index: int, layout: str) -> int:
        return self.slot(index) and self.read(layout, self.slot(index))

    def follow(self, pointer: int) -> "_Flatbuffer":
        return _Flatbuffer(self.content, pointer + self.read("<I", pointer))

    def vector(self, index: int, size: int) -> range:
        """Where each item is."""
        if not self.slot(index):
            return range(0)
        start = self.follow(self.slot(index)).at
        count = self.read("<I", start)
        if count > _MOST_ITEMS:
            raise struct.error
        return range(start + 4, start + 4 + count * size, size)

    def structs(self, index: int, layout: str) -> list[tuple[int, ...]]:
        places = self.vector(index, struct.calcsize(layout))
        return [struct.unpack_from(layout, self.content, at) for at in places]


def is_plain_arrow(content: bytes) -> bool:
    whole = _Flatbuffer(content, 0)
    try:
        schema, messages = _file(whole) if content.startswith(b"ARROW1") else _stream(whole)
        fields = [schema.follow(at) for at in schema.vector(1, 4)]
        if not all(map(_is_plain_field, fields)) or len(messages) * len(fields) > _MOST_ITEMS:
            return False
        claimed = [_claimed_bytes(message) for message in messages]
    except struct.error:
        return False
    return sum(claimed) <= len(content)


def _file(whole: _Flatbuffer) -> tuple[_Flatbuffer, list[_Flatbuffer]]:
    end = len(whole.content) - 10
    footer = whole.follow(end - whole.read("<I", end))
    blocks = footer.structs(3, "<QI4xQ")
    if footer.vector(2, 24) or sum(meta + body for _, meta, body in blocks) > end:
        raise struct.error
    return footer.follow(footer.slot(1)), [_message(whole, offset) for offset, _, _ in blocks]


def _stream(whole: _Flatbuffer) -> tuple[_Flatbuffer, list[_Flatbuffer]]:
    messages: list[_Flatbuffer] = []
    at = 0
    while at < len(whole.content) and (size := whole.read("<I", at + 4)):
        messages.append(_message(whole, at))
        at += 8 + size + messages[-1].scalar(3, "<Q")
        if at > len(whole.content) or len(messages) > _MOST_ITEMS:
            raise struct.error
    if not messages or messages[0].scalar(1, "<B") != 1:
        raise struct.error
    return messages[0].follow(messages[0].slot(2)), messages[1:]


def _message(whole: _Flatbuffer, at: int) -> _Flatbuffer:
    room = len(whole.content) - at
    if room < 8 or whole.read("<i", at) != -1 or whole.read("<I", at + 4) > room:
        raise struct.error
    return whole.follow(at + 8)


def _is_plain_field(field: _Flatbuffer) -> bool:
    is_flat = not field.slot(4) and not field.vector(5, 4)  # No dictionary, and no children.
    return is_flat and field.scalar(2, "<B") in _PLAIN_TYPES


def _claimed_bytes(message: _Flatbuffer) -> int:
    """The size of a record batch's body, in which all its buffers must lie."""
    size = message.scalar(3, "<Q")
    batch = message.follow(message.slot(2))
    rows, buffers = batch.scalar(0, "<Q"), batch.structs(2, "<QQ")
    if (
        message.scalar(1, "<B") != _RECORD_BATCH
        or batch.slot(3)  # Compression.
        or rows > 8 * size
        or any(length != rows or nulls > rows for length, nulls in batch.structs(1, "<QQ"))
        or any(offset + length > size for offset, length in buffers)
        or sum(length for _, length in buffers) > size
        or any(count > len(buffers) for (count,) in batch.structs(4, "<Q"))
    ):
        raise struct.error
    return size
