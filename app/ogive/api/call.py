"""One request as the service sees it, and its reply."""

import random
import re
from collections.abc import Awaitable, Callable, Sequence
from time import perf_counter
from typing import NamedTuple

from starlette.types import Receive, Scope

Header = tuple[bytes, bytes]

HAS_ARRIVED = "ogive.has_arrived"
"""A key of the scope, set once the server holds the whole body."""

_SAFE_ID = re.compile(rb"[\w.-]{1,64}")


class Call:
    """Lighter than Starlette's Request: on a thousand values, fixed costs rule."""

    def __init__(self, scope: Scope, receive: Receive) -> None:
        self.started = perf_counter()
        self.scope = scope
        self.receive = receive
        self.method: str = scope["method"]
        self.headers: dict[bytes, bytes] = dict(scope["headers"])
        given = self.headers.get(b"x-request-id")
        self.id = given if given and _SAFE_ID.fullmatch(given) else b"%x" % random.getrandbits(96)
        self.route = "other"
        """The path's pattern. Unlike the path, it is safe in logs and metrics."""
        self.owner = b""
        """The digest of the caller's API key."""
        self.reply: Reply | None = None
        """Left by a handler of the API, for the gateway to finish and send."""
        self.body_bytes = 0
        self.queue = self.read = self.compute = self.render = 0.0
        """Seconds spent."""

    def header(self, name: bytes) -> str:
        return self.headers.get(name, b"").decode("latin-1")


class Reply(NamedTuple):
    status: int
    body: bytes
    headers: Sequence[Header] = ()


Handler = Callable[[Call], Awaitable[Reply]]
JSON: Header = b"content-type", b"application/json"
