"""Receiving bodies within their limits of size and time, and of the memory that they share.

A body is charged for the bytes that have arrived, not for those it declares, so a client that
stalls holds no more than it has sent. When memory runs short, it loses even that.
"""

import asyncio
import io
from dataclasses import dataclass

from ogive.api.call import HAS_ARRIVED, Call
from ogive.api.capacity.admission import overloaded
from ogive.problems import RequestError
from ogive.settings import MIB, enforce, settings

_SMALL_BYTES = MIB // 2
"""A body no larger is taken however full the worker is."""
_STRIDE_BYTES, _STRIDE_SECONDS = MIB // 4, 1.0
"""An upload that moves slower than this gives way when memory is short."""


@dataclass
class _Arrival:
    deadline: asyncio.Timeout
    last_stride: float
    evicted: bool = False


_held: dict[Call, int] = {}
_arriving: dict[Call, _Arrival] = {}


async def receive_body(call: Call) -> bytes:
    """The body, which counts against the worker's memory until `release_body`."""
    declared = int(call.headers.get(b"content-length", 0))
    if declared > min(_SMALL_BYTES, settings.max_body_bytes):
        enforce("max_body_bytes", declared, "bytes in the body")
        _make_room(call, declared)
    elif HAS_ARRIVED in call.scope:  # As most small ones have, which need no timer.
        return (await _next_chunk(call))[0]
    now = asyncio.get_running_loop().time()
    patience = min(settings.max_stall_seconds, settings.max_body_seconds)
    arrival = _Arrival(asyncio.timeout_at(now + patience), now)
    try:
        async with arrival.deadline:
            chunk, more = await _next_chunk(call)
            return await _receive_rest(call, chunk, arrival) if more else chunk
    except TimeoutError:
        raise overloaded("QUEUE_BYTES") if arrival.evicted else _too_slow() from None


async def _next_chunk(call: Call) -> tuple[bytes, bool]:
    message = await call.receive()
    if message["type"] != "http.request":
        raise RequestError("client-gone", "The client hung up.")
    chunk = message.get("body", b"")
    call.body_bytes += len(chunk)
    enforce("max_body_bytes", call.body_bytes, "bytes in the body")
    return chunk, message.get("more_body", False)


async def _receive_rest(call: Call, chunk: bytes, arrival: _Arrival) -> bytes:
    clock = asyncio.get_running_loop().time
    last_moment = arrival.last_stride + settings.max_body_seconds
    strides, more = 0, True
    _arriving[call] = arrival
    try:
        # Unlike joining chunks, this never holds the body twice.
        with io.BytesIO() as body:
            body.write(chunk)
            while more:
                arrival.deadline.reschedule(min(clock() + settings.max_stall_seconds, last_moment))
                chunk, more = await _next_chunk(call)
                if arrival.evicted:
                    raise TimeoutError
                if call.body_bytes // _STRIDE_BYTES > strides:
                    strides, arrival.last_stride = call.body_bytes // _STRIDE_BYTES, clock()
                    if call.body_bytes > _SMALL_BYTES:
                        _make_room(call, call.body_bytes)
                        _held[call] = call.body_bytes
                body.write(chunk)
            return body.getvalue()
    finally:
        del _arriving[call]


def release_body(call: Call) -> None:
    _held.pop(call, None)


def _make_room(call: Call, size: int) -> None:
    """Evicts stalled uploads until `size` bytes fit, or refuses. A body alone always fits."""
    others = sum(_held.values()) - _held.get(call, 0)
    excess = min(others + size - settings.queue_bytes, others)
    if excess <= 0:
        return
    now = asyncio.get_running_loop().time()
    for other, arrival in _arriving.items():
        if other in _held and now - arrival.last_stride > _STRIDE_SECONDS:
            excess -= _held.pop(other)
            arrival.evicted = True
            if not arrival.deadline.expired():
                arrival.deadline.reschedule(now)
            if excess <= 0:
                return
    raise overloaded("QUEUE_BYTES")


def _too_slow() -> RequestError:
    return RequestError(
        "body-too-slow",
        f"The body must arrive within {settings.max_body_seconds:g} seconds "
        f"(OGIVE_MAX_BODY_SECONDS), with no pause over {settings.max_stall_seconds:g} "
        "(OGIVE_MAX_STALL_SECONDS).",
    )
