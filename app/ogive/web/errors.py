"""Every failure as an RFC 9457 problem."""

from dataclasses import dataclass
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.requests import Request
from starlette.responses import Response

from ogive.formats.json_text import to_json
from ogive.problems import RequestError

MEDIA_TYPE = "application/problem+json"


@dataclass
class Problem:
    """An RFC 9457 problem."""

    type: str
    """A stable name for the kind of fault."""
    title: str
    status: int
    detail: str
    """What is wrong, and how to mend the request."""


async def problem_response(request: Request, error: Exception) -> Response:
    headers = None
    if isinstance(error, HTTPException):
        headers = error.headers
        error = (
            RequestError("method-not-allowed", "This path does not take that method. See /docs.")
            if error.status_code == HTTPStatus.METHOD_NOT_ALLOWED
            else RequestError("not-found", "There is no such path. See /docs.")
        )
    if not isinstance(error, RequestError):
        error = RequestError("internal-error", "The service failed. The fault is its own.")
    title = error.kind.replace("-", " ").capitalize()
    problem = Problem(f"urn:ogive:problem:{error.kind}", title, error.status, error.detail)
    return Response(to_json(problem), error.status, headers, MEDIA_TYPE)
