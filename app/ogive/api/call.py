"""A request to a route that reads its own body.

FastAPI's parameters would build a Python object for every value sent. Such a route takes the
`Request`, and passes `answer` a plain function from a `Call` to a response.
"""

from collections.abc import Callable, Collection
from contextlib import suppress
from functools import partial
from typing import Any
from urllib.parse import parse_qsl

from fastapi import Request, Response

from ogive.api.access import unauthorized
from ogive.api.capacity import memory
from ogive.api.capacity.bodies import Bodies
from ogive.api.capacity.quick import is_few_numbers
from ogive.api.capacity.scheduler import EVENT_LOOP, LARGE, SMALL, Job
from ogive.api.context import context_of
from ogive.api.payload import Payload, unpack
from ogive.data.table import Table, Wanted
from ogive.datasets.options import DatasetOptions
from ogive.datasets.store import SHARE_PREFIX
from ogive.formats.json_text import to_json
from ogive.options import OptionModels, gather
from ogive.problems import RequestError
from ogive.readers import gzip
from ogive.readers.files import is_packed
from ogive.readers.options import FileOptions
from ogive.settings import MIB

_LARGE_BODY = MIB


class Call:
    def __init__(self, request: Request, body: bytes, job: Job) -> None:
        self.request, self.body, self.job = request, body, job
        self.context = context_of(request.scope)

    @property
    def owner(self) -> bytes:
        """The digest of the caller's API key; empty where the service has no keys."""
        if self.context.key is None:
            raise unauthorized()
        return self.context.key

    def parse(
        self, models: OptionModels, own_options: Collection[str] = ()
    ) -> tuple[dict[str, Any], Payload]:
        """The options of the query and the body, ready for `validate`, and the unread data."""
        text = self.request.scope["query_string"].decode(errors="replace")
        query = parse_qsl(text, keep_blank_values=True) if text else []
        if self.context.key is None:
            payload = self._unpack_without_key(query)
        else:
            content_type = self.context.header(b"content-type")
            payload = unpack(
                self._inflate(self.body), content_type, FileOptions in models, own_options
            )
        needs_body = FileOptions in models and DatasetOptions not in models
        if needs_body and payload.data is None and payload.file is None:
            payload = Payload([], self.body)  # An object without `data` is one line of JSON Lines.
        return gather(models, query, payload.options), payload

    def read(self, payload: Payload, options: FileOptions, wanted: Wanted) -> Table:
        if payload.file:
            payload = payload._replace(file=self._inflate(payload.file))
        return payload.read(options, wanted)

    def _inflate(self, content: bytes) -> bytes:
        """Also reserves the memory to read a packed file, which the body's size does not show."""
        if not is_packed(content):
            return content
        self.job.reserve(max(self.job.memory, memory.to_read(content)))
        if content.startswith(gzip.MAGIC):
            content = gzip.inflate(content)
            self.job.reserve(memory.to_read(content))
        return content

    def _unpack_without_key(self, query: list[tuple[str, str]]) -> Payload:
        """Only a request that names a shared dataset may go on."""
        with suppress(RequestError):
            payload = unpack(self.body, self.context.header(b"content-type"))
            for name, value in (*query, *payload.options):
                if name == "dataset" and str(value).startswith(SHARE_PREFIX):
                    return payload
        raise unauthorized()


async def answer(
    request: Request, work: Callable[[Call], Response], is_quick: bool = False
) -> Response:
    """Receives the body, and runs `work` on a thread, under the limits on time and memory.

    The scheduler may stop `work` and run it again. With `is_quick`, it starts on the event loop if
    the body is a few numbers, and must call `leave_event_loop` before anything that may take long.
    """
    state, context = request.app.state, context_of(request.scope)
    bodies: Bodies = state.bodies
    try:
        body = await bodies.receive(request)
        if is_quick and is_few_numbers(body, request.scope["query_string"]):
            job = Job(state.scheduler, request.receive, EVENT_LOOP, 0)
        else:
            lane = LARGE if len(body) > _LARGE_BODY else SMALL
            job = Job(state.scheduler, request.receive, lane, memory.to_read(body))
        try:
            return await job.run(partial(work, Call(request, body, job)))
        finally:
            context.queue_seconds = job.queue_seconds
    finally:
        bodies.release(context)


def json_response(value: object, status: int = 200, **headers: str) -> Response:
    """A short answer, with no check of the deadline: it may report a change that has been made.

    An underscore in a header's name stands for a hyphen.
    """
    named = {name.replace("_", "-"): text for name, text in headers.items()}
    return Response(to_json(value), status, named, "application/json")
