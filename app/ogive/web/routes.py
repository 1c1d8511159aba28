"""A request's whole way: unpack, validate, read, compute, render."""

from collections.abc import Awaitable, Callable
from urllib.parse import parse_qsl

from starlette.concurrency import run_in_threadpool
from starlette.requests import Request
from starlette.responses import Response

from ogive.formats.registry import choose_format
from ogive.options import parse_options
from ogive.readers.table import Source, Table
from ogive.statistics.base import DataOperation, Operation
from ogive.statistics.inspect import Inspect
from ogive.statistics.registry import STATISTICS
from ogive.statistics.summary import Summary
from ogive.web.payload import receive_body, unpack

OPERATIONS: list[type[Operation]] = [*STATISTICS.values(), Summary, Inspect]

_INLINE_BYTES = 2**20


def endpoint(declared: type[Operation]) -> Callable[[Request], Awaitable[Response]]:
    def answer(request: Request, body: bytes) -> Response:
        content_type = request.headers.get("content-type", "")
        payload = unpack(body, content_type, issubclass(declared, DataOperation))
        query = parse_qsl(request.scope["query_string"].decode(errors="replace"))
        operation = parse_options(declared, query, payload.options)
        if isinstance(operation, DataOperation):
            table = payload.read(operation, operation.wanted())
        else:
            table = Table([], Source("none", 0))
        form = choose_format(operation, request.headers.get("accept", ""))
        return Response(form.render(operation.report(table), operation), media_type=form.media_type)

    async def handle(request: Request) -> Response:
        body = await receive_body(request)
        if len(body) < _INLINE_BYTES:
            return answer(request, body)
        return await run_in_threadpool(answer, request, body)

    return handle
