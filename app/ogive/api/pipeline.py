"""A statistic's whole way: receive, unpack, read, compute, render."""

from collections.abc import Callable
from functools import cache
from hashlib import blake2b
from time import perf_counter
from typing import Any
from urllib.parse import parse_qsl

from ogive import __version__
from ogive.api.call import JSON, Call, Header, Reply
from ogive.api.capacity import costs
from ogive.api.capacity.admission import Turn
from ogive.api.capacity.bodies import receive_body, release_body
from ogive.api.formats import FormatOptions, Output, choose_format
from ogive.api.payload import Payload, unpack
from ogive.data.table import Source, Table, Wanted
from ogive.datasets.description import dataset_info
from ogive.datasets.options import DatasetOptions
from ogive.datasets.store import current_store
from ogive.formats.json_text import to_json
from ogive.options import Options, gather, validate
from ogive.problems import RequestError
from ogive.readers.options import FileOptions
from ogive.settings import current_settings
from ogive.statistics.base import Analysis
from ogive.statistics.distribution import Distribution
from ogive.statistics.inspect import inspect_table
from ogive.statistics.variables import TwoVariables

# An SVG opened by itself is a page of this origin.
_INERT = b"content-security-policy", b"default-src 'none'; style-src 'unsafe-inline'; sandbox"
Models = tuple[type[Options], ...]


async def answer(models: Models, call: Call) -> Reply:
    """A statistic, whose options are the first of the models."""
    turn = Turn(call)
    try:
        given, payload = await _receive(call, turn, models)
        asked, options = validate(models[0], given), validate(FormatOptions, given)
        form = choose_format(options, call.header(b"accept"))
        table, wanted = Table([], Source("none", 0)), Wanted()
        if isinstance(asked, Analysis):
            wanted = asked.wanted()
            table = await _table(call, turn, given, payload, wanted)

        def respond() -> Reply:
            started = perf_counter()
            assert isinstance(asked, Analysis | Distribution)
            report = asked.report(table) if isinstance(asked, Analysis) else asked.report()
            computed = perf_counter()
            headers = [(b"content-type", form.media_type.encode())]
            if form.media_type.startswith("image/svg"):
                headers.append(_INERT)
            content = form.render(Output(report, asked, options))
            call.compute, call.render = computed - started, perf_counter() - computed
            return Reply(200, content, headers)

        cost = costs.of_answer(table, wanted, not given.keys() - {"x", "y", "dataset"})
        cost = cost._replace(seconds=cost.seconds + form.seconds)
        return await _unless_cached(call, turn, cost, (models[0], form.media_type, given), respond)
    finally:
        turn.end()
        release_body(call)


async def inspect_data(call: Call) -> Reply:
    turn, wanted = Turn(call), Wanted(everything=True, any_sheet=True)
    try:
        given, payload = await _receive(call, turn, (DatasetOptions, FileOptions))
        table = await _table(call, turn, given, payload, wanted)
        cost = costs.of_answer(table, wanted, False)
        return await _unless_cached(
            call, turn, cost, given, lambda: Reply(200, to_json(inspect_table(table)), [JSON])
        )
    finally:
        turn.end()
        release_body(call)


async def store_data(call: Call) -> Reply:
    turn, wanted = Turn(call), Wanted(everything=True)
    try:
        given, payload = await _receive(call, turn, (DatasetOptions, FileOptions))
        table = await _table(call, turn, given, payload, wanted)
        cost = costs.of_answer(table, wanted, False)
        return await turn.run(cost, _store, call, table, validate(FileOptions, given))
    finally:
        turn.end()
        release_body(call)


async def _receive(call: Call, turn: Turn, models: Models) -> tuple[dict[str, Any], Payload]:
    body = await receive_body(call)
    cost = costs.of_body(body, call.header(b"content-type"))
    return await turn.run(cost, _parse, models, call, body)


def _parse(models: Models, call: Call, body: bytes) -> tuple[dict[str, Any], Payload]:
    needs_data = FileOptions in models
    payload = unpack(body, call.header(b"content-type"), needs_data, _own_options(models))
    query = call.scope["query_string"]
    given = parse_qsl(query.decode(errors="replace"), keep_blank_values=True) if query else []
    return gather(models, given, payload.options), payload


@cache
def _own_options(models: Models) -> set[str]:
    own = models[0].model_fields.keys() if issubclass(models[0], Analysis) else set()
    return own - TwoVariables.model_fields.keys()


async def _table(
    call: Call, turn: Turn, given: dict[str, Any], payload: Payload, wanted: Wanted
) -> Table:
    options, dataset = validate(FileOptions, given), validate(DatasetOptions, given).dataset
    if dataset is None:
        return await turn.run(costs.of_payload(payload), payload.read, options, wanted)
    if payload.data is not None or payload.file:
        raise RequestError("invalid-option", "Send data or name a dataset, not both.")
    if fixed := options.model_fields_set:
        detail = f"A dataset's '{min(fixed)}' is fixed when it is stored. Leave it out here."
        raise RequestError("invalid-option", detail)
    return current_store().table(dataset, call.owner)


async def _unless_cached(
    call: Call, turn: Turn, cost: costs.Cost, request: object, respond: Callable[[], Reply]
) -> Reply:
    call.read = perf_counter() - call.started - call.queue
    caching: list[Header] = []
    if call.method != "POST" and not call.body_bytes:
        # A dataset never changes, so the request alone decides the answer.
        digest = blake2b(repr((__version__, request)).encode(), digest_size=16)
        tag = b'"%b"' % digest.hexdigest().encode()
        # Checked on every use, so that a deleted dataset stops answering at once.
        caching = [(b"etag", b"W/" + tag), (b"cache-control", b"private, no-cache")]
        known = call.headers.get(b"if-none-match", b"")
        if tag in known or known == b"*":
            return Reply(304, b"", caching)
    status, content, headers = await turn.run(cost, respond)
    return Reply(status, content, [*headers, *caching, _server_timing(call)])


def _store(call: Call, table: Table, options: FileOptions) -> Reply:
    ttl = current_settings().dataset_ttl_seconds
    identifier, manifest = current_store().create(table, call.owner, ttl, options)
    location = f"{call.scope.get('root_path', '')}/v1/datasets/{identifier}"
    info = dataset_info(identifier, manifest)
    return Reply(201, to_json(info), [JSON, (b"location", location.encode())])


def _server_timing(call: Call) -> Header:
    milliseconds = call.read * 1e3, call.compute * 1e3, call.render * 1e3
    timing = b"read;dur=%.3f, compute;dur=%.3f, render;dur=%.3f" % milliseconds
    if call.queue:
        timing += b", queue;dur=%.3f" % (call.queue * 1e3)
    return b"server-timing", timing
