"""A multipart form, parsed in memory so that no upload touches the disk."""

from dataclasses import dataclass, field

from python_multipart.exceptions import FormParserError
from python_multipart.multipart import MultipartParser, parse_options_header

from ogive.problems import RequestError

_MAX_PARTS = 10_000


@dataclass
class _Part:
    headers: bytes = b""
    chunks: list[memoryview] = field(default_factory=list)


def split_form(body: bytes, content_type: str) -> tuple[list[tuple[str, str]], bytes | None, str]:
    """The form's fields, its one file, and that file's content type."""
    fields, files = [], []
    for part in _parts(body, parse_options_header(content_type)[1].get(b"boundary", b"")):
        lines = (line.partition(b":") for line in part.headers.split(b"\n"))
        headers = {name.lower(): value for name, _, value in lines}
        parameters = parse_options_header(headers.get(b"content-disposition", b""))[1]
        name = parameters.get(b"name", b"").decode(errors="replace")
        content = b"".join(part.chunks)
        if name in ("file", "data") or b"filename" in parameters:
            if content:  # A browser sends an unused input as empty.
                files.append((content, headers.get(b"content-type", b"").decode("latin-1")))
        else:
            fields.append((name, content.decode(errors="replace")))
    if len(files) > 1:
        raise RequestError("invalid-option", "Send one file in a request.")
    return (fields, *files[0]) if files else (fields, None, "")


def _parts(body: bytes, boundary: bytes) -> list[_Part]:
    parts: list[_Part] = []
    ended: list[bool] = []

    def begin() -> None:
        if len(parts) == _MAX_PARTS:
            raise RequestError("limit-exceeded", f"A form may have {_MAX_PARTS:,} fields.")
        parts.append(_Part())

    def add_header(text: bytes) -> None:
        parts[-1].headers += text

    try:
        MultipartParser(
            boundary,
            {
                "on_part_begin": begin,
                "on_header_field": lambda data, start, end: add_header(data[start:end] + b":"),
                "on_header_value": lambda data, start, end: add_header(data[start:end] + b"\n"),
                "on_part_data": lambda data, start, end: parts[-1].chunks.append(
                    memoryview(data)[start:end]
                ),
                "on_end": lambda: ended.append(True),
            },
        ).write(body)
    except FormParserError:
        raise RequestError("malformed-body", "The multipart form is malformed.") from None
    if not ended:
        raise RequestError("malformed-body", "The upload was cut off before its closing boundary.")
    return parts
