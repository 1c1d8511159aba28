"""A request's body, in any of its forms, split into options and data."""

import re
from collections.abc import Collection
from typing import Any, NamedTuple
from urllib.parse import parse_qsl

from ogive.api.multipart import split_form
from ogive.data.table import Table, Wanted
from ogive.problems import RequestError
from ogive.readers.decoding import with_charset
from ogive.readers.files import read_file
from ogive.readers.json.document import read_json, split_request
from ogive.readers.json.syntax import Span
from ogive.readers.options import FileOptions

_LONGEST_FORM = 2**16
_is_form = re.compile(rb"[a-z_]+=[^\r\n]*").fullmatch


class Payload(NamedTuple):
    options: list[tuple[str, Any]]
    file: bytes | None = None
    data: Span | None = None
    """The `data` of a request object."""
    content_type: str = ""
    """The file's own, which in a form differs from the request's."""

    def read(self, options: FileOptions, wanted: Wanted) -> Table:
        if self.data is not None:
            return read_json(self.data, options, wanted)
        if self.file:
            return read_file(self.file, with_charset(options, self.content_type), wanted)
        raise RequestError(
            "no-data",
            'The request holds no data. Send {"data": [...]}, a form with a file (curl -F '
            "file=@data.csv), or a file as the body (curl --data-binary @data.csv) with its "
            "options in the query.",
        )


def unpack(
    body: bytes, content_type: str, needs_data: bool = True, own_options: Collection[str] = ()
) -> Payload:
    if request := split_request(body, needs_data, own_options):
        options, data = request
        return Payload(list(options.items()), data=data)
    media_type = content_type.lower()
    if media_type.startswith("multipart/form-data"):
        given, file, file_type = split_form(body, content_type)
        return Payload([*given], file, content_type=file_type)
    # curl gives this type to every body, so it is believed only of what looks like name=value.
    if "x-www-form-urlencoded" in media_type and len(body) < _LONGEST_FORM and _is_form(body):
        fields = parse_qsl(body.decode(errors="replace"), keep_blank_values=True)
        data_field = next((text.encode() for name, text in fields if name == "data"), None)
        return Payload([field for field in fields if field[0] != "data"], data_field)
    return Payload([], body, content_type=content_type)
