"""Choosing a media type and a content coding (RFC 9110, 12.5)."""

import re
from collections.abc import Sequence

from starlette.middleware.gzip import GZipMiddleware
from starlette.types import Receive, Scope, Send

from ogive.api.context import context_of
from ogive.problems import RequestError

_QUALITY = re.compile(r";q=([01]?\.[0-9]+|[01]\.?)(?:;|$)")
_LONGEST_HEADER = 4096


def preferred_type(accept: str, offered: Sequence[str]) -> str:
    """The type of highest quality. Each takes the quality of the narrowest range that covers it.

    Among equals, one that is named wins, then the earliest range, then the first offered. If none
    is acceptable the header is ignored, as the RFC allows, unless it rules out the first offered.
    """
    ranges = _qualities(accept)
    order, scores = list(ranges), {}
    for media_type in offered:
        covering = media_type, f"{media_type.partition('/')[0]}/*", "*/*"
        for breadth, name in enumerate(covering):
            if name in ranges:
                scores[media_type] = ranges[name], -breadth, -order.index(name)
                break
    best = max(scores, key=scores.__getitem__, default=None)
    if best and scores[best][0]:
        return best
    if offered[0] in scores:
        detail = f"Accept rules out every format. Choose from {', '.join(offered)}."
        raise RequestError("not-acceptable", detail)
    return offered[0]


def _qualities(header: str) -> dict[str, float]:
    qualities: dict[str, float] = {}
    for item in "".join(header[:_LONGEST_HEADER].lower().split()).split(","):
        quality = _QUALITY.search(item)
        qualities.setdefault(item.partition(";")[0], float(quality[1]) if quality else 1)
    return qualities


class NegotiatedGZipMiddleware(GZipMiddleware):
    """Starlette's own would take `gzip;q=0`, which forbids gzip, as asking for it."""

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        accepted = scope["type"] == "http" and context_of(scope).header(b"accept-encoding")
        if accepted and _qualities(accepted).get("gzip"):
            await super().__call__(scope, receive, send)
        else:
            await self.app(scope, receive, send)
