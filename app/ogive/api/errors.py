"""Exception handlers, which answer every failure as an RFC 9457 problem."""

import asyncio
import logging
from collections.abc import Mapping
from dataclasses import dataclass
from http.client import responses as status_phrases
from inspect import isawaitable
from typing import Any

from fastapi import Request, Response
from fastapi.exceptions import RequestValidationError
from fastapi.routing import iter_route_contexts
from fastapi.utils import is_body_allowed_for_status_code
from starlette.exceptions import HTTPException
from starlette.routing import Match
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from ogive.formats.json_text import to_json
from ogive.problems import RequestError, suggestion

MEDIA_TYPE = "application/problem+json"

_HEADERS = {
    401: {"www-authenticate": "Bearer"},
    408: {"connection": "close"},
    415: {"accept-encoding": "gzip"},
    503: {"retry-after": "1"},
}
_log = logging.getLogger("ogive")


@dataclass
class Problem:
    """An RFC 9457 problem."""

    type: str
    """A stable name for the kind of fault."""
    title: str
    status: int
    detail: str
    """What is wrong, and how to mend the request."""


def problem_response(error: RequestError) -> Response:
    return _problem(error.kind, error.status, error.detail, _HEADERS.get(error.status))


def _problem(kind: str, status: int, detail: str, headers: Mapping[str, str] | None) -> Response:
    title = kind.replace("-", " ").capitalize()
    problem = Problem(f"urn:ogive:problem:{kind}", title, status, detail)
    return Response(to_json(problem), status, headers, MEDIA_TYPE)


async def _refused(_: Request, error: RequestError) -> Response:
    return problem_response(error)


async def _http_error(request: Request, error: HTTPException) -> Response:
    """From the router, or from a route that was added to the app."""
    status, headers = error.status_code, dict(error.headers or {})
    if not is_body_allowed_for_status_code(status):
        return Response(None, status, headers)
    phrase = status_phrases.get(status, "Error")
    detail = error.detail if isinstance(error.detail, str) else to_json(error.detail).decode()
    if status == 404 and detail == phrase:
        routes = iter_route_contexts(request.app.routes)
        paths = [each.path or "" for each in routes if getattr(each, "include_in_schema", False)]
        detail = f"There is no such path. {suggestion(request.url.path, dict.fromkeys(paths))}"
    elif status == 405 and detail == phrase:
        headers["Allow"] = ", ".join(_methods_of_path(request))
        detail = f"This path takes {headers['Allow']}."
    return _problem(phrase.lower().replace(" ", "-"), status, detail, headers)


def _methods_of_path(request: Request) -> list[str]:
    """Starlette's own `Allow` has the methods of only the first route with this path."""
    return [
        method
        for method in ("DELETE", "GET", "PATCH", "POST", "PUT")
        for scope in [{**request.scope, "method": method}]
        if any(route.matches(scope)[0] is Match.FULL for route in request.app.routes)
    ]


async def _invalid(_: Request, error: RequestValidationError) -> Response:
    first = error.errors()[0]
    place = ".".join(map(str, first["loc"]))[:200]
    return problem_response(RequestError("invalid-value", f"{place}: {first['msg']}."))


async def _failed(request: Request, error: Exception) -> Response:
    context = request.scope.get("ogive.context")
    extra = {"request_id": context.id.decode()} if context else None
    _log.error("A request failed.", exc_info=error, extra=extra)
    detail = "The service failed. This is a bug: report this answer's X-Request-ID."
    return problem_response(RequestError("internal-error", detail))


HANDLERS: dict[Any, Any] = {
    RequestError: _refused,
    HTTPException: _http_error,
    RequestValidationError: _invalid,
    Exception: _failed,
}


class FailureMiddleware:
    """Starlette runs the handler for `Exception` outside all middleware, so that a 500 would lack
    its CORS headers and request id. This runs it inside.
    """

    def __init__(self, app: ASGIApp) -> None:
        self._app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        may_answer = scope["type"] == "http"

        async def watched_send(message: Message) -> None:
            nonlocal may_answer
            may_answer = False
            await send(message)

        try:
            await self._app(scope, receive, watched_send)
        except (Exception, asyncio.CancelledError) as error:
            if not may_answer:
                raise
            if isinstance(error, Exception):
                response = scope["app"].exception_handlers[Exception](Request(scope), error)
                await (await response if isawaitable(response) else response)(scope, receive, send)
            else:  # The server is stopping, and has waited as long as it may.
                stopping = RequestError("overloaded", "The service is stopping. Try again.")
                await problem_response(stopping)(scope, receive, send)
