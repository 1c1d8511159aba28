"""A request's body, in any of its forms, split into options and data."""

from typing import Any, NamedTuple

from starlette.requests import Request

from ogive.problems import RequestError
from ogive.readers.files import read_file
from ogive.readers.json_text import Text, read_json, split_request
from ogive.readers.options import FileOptions
from ogive.readers.table import Table, Wanted
from ogive.settings import enforce
from ogive.web.multipart import split_form


class Payload(NamedTuple):
    options: list[tuple[str, Any]]
    file: bytes | None = None
    data: Text | None = None
    """The `data` of a request object."""

    def read(self, options: FileOptions, wanted: Wanted) -> Table:
        if self.data is not None:
            return read_json(self.data)
        if self.file:
            return read_file(self.file, options, wanted)
        raise RequestError(
            "no-data",
            'The request holds no data. Send {"data": [...]}, a form with a file, or a file as '
            "the body.",
        )


async def receive_body(request: Request) -> bytes:
    chunks, size = [], 0
    async for chunk in request.stream():
        size += len(chunk)
        enforce("max_body_bytes", size, "bytes in the body")
        chunks.append(chunk)
    return b"".join(chunks)


def unpack(body: bytes, content_type: str, needs_data: bool = True) -> Payload:
    if content_type.lower().startswith("multipart/form-data"):
        return Payload(*split_form(body, content_type))
    if request := split_request(body, needs_data):
        options, data = request
        return Payload(list(options.items()), data=data)
    return Payload([], body)
