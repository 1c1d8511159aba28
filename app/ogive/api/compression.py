"""Gzip for large replies, by ISA-L: zlib would cost more than most statistics do."""

import asyncio
import re

from isal import isal_zlib

from ogive.api.call import Call, Reply
from ogive.settings import MIB

_ACCEPTS_GZIP = re.compile(rb"(?:^|,)\s*gzip\s*(?:,|$|;\s*q=(?:1|0\.0*[1-9]))", re.IGNORECASE)
_GZIP_CONTAINER = 31


async def compress(call: Call, reply: Reply) -> Reply:
    if (
        reply.status == 206
        or (b"content-type", b"image/png") in reply.headers
        or not _ACCEPTS_GZIP.search(call.headers.get(b"accept-encoding", b""))
    ):
        return reply
    body = (
        _gzip(reply.body) if len(reply.body) < MIB else await asyncio.to_thread(_gzip, reply.body)
    )
    return Reply(reply.status, body, [*reply.headers, (b"content-encoding", b"gzip")])


def _gzip(body: bytes) -> bytes:
    return isal_zlib.compress(body, 1, _GZIP_CONTAINER)
