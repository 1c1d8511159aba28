"""Entity tags and conditional requests (RFC 9110, 13)."""

from collections.abc import Callable
from hashlib import blake2b

from fastapi import Response

from ogive import __version__
from ogive.api.call import Call

UNKNOWN_VERSION = object()
"""The version of a source, which may change at any time."""


def unless_cached(
    call: Call, question: object, version: object, respond: Callable[[], Response]
) -> Response:
    """Gives a GET its ETag, or a 304. The question and the data's version decide the answer."""
    if version is UNKNOWN_VERSION:
        response = respond()
        response.headers["cache-control"] = "no-store"
        return response
    if call.request.method == "POST" or call.body:
        return respond()
    digest = blake2b(repr((__version__, question, version)).encode(), digest_size=16)
    tag, known = f'"{digest.hexdigest()}"', call.context.header(b"if-none-match")
    # Checked on every use, so that a deleted dataset stops answering at once.
    headers = {"etag": f"W/{tag}", "cache-control": "private, no-cache"}
    if tag in known:
        return Response(None, 304, headers)
    response = respond()
    if known == "*":  # It matches any answer, but only computing shows that there is one.
        return Response(None, 304, headers)
    response.headers.update(headers)
    return response
