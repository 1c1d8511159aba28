"""Every failure as an RFC 9457 problem."""

from dataclasses import dataclass

from ogive.api.call import Header, Reply
from ogive.formats.json_text import to_json
from ogive.problems import RequestError

MEDIA_TYPE = "application/problem+json"

_HEADERS: dict[int, list[Header]] = {
    401: [(b"www-authenticate", b"Bearer")],
    408: [(b"connection", b"close")],
    503: [(b"retry-after", b"1")],
}


@dataclass
class Problem:
    """An RFC 9457 problem."""

    type: str
    """A stable name for the kind of fault."""
    title: str
    status: int
    detail: str
    """What is wrong, and how to mend the request."""


def problem_reply(error: RequestError, *headers: Header) -> Reply:
    title = error.kind.replace("-", " ").capitalize()
    problem = Problem(f"urn:ogive:problem:{error.kind}", title, error.status, error.detail)
    content_type = b"content-type", MEDIA_TYPE.encode()
    return Reply(
        error.status, to_json(problem), [content_type, *_HEADERS.get(error.status, ()), *headers]
    )
