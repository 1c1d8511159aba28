"""A statistic's whole way: receive, unpack, read, compute, render."""

from functools import cache
from hashlib import blake2b
from time import perf_counter
from urllib.parse import parse_qsl

from ogive import __version__
from ogive.api.call import JSON, Call, Header, Reply
from ogive.api.capacity import costs
from ogive.api.capacity.admission import Turn
from ogive.api.capacity.bodies import receive_body, release_body
from ogive.api.payload import Payload, unpack
from ogive.data.table import Source, Table, Wanted
from ogive.datasets.layout import Draft
from ogive.datasets.store import current_store
from ogive.datasets.stored import StoredTable
from ogive.datasets.upload import dataset_info
from ogive.formats.json_text import to_json
from ogive.formats.registry import Format, choose_format
from ogive.options import parse_options
from ogive.problems import RequestError
from ogive.readers.options import FileOptions
from ogive.statistics.base import DataOperation, Operation
from ogive.statistics.variables import TwoVariables

# An SVG opened by itself is a page of this origin.
_INERT = b"content-security-policy", b"default-src 'none'; style-src 'unsafe-inline'; sandbox"


async def answer(declared: type[Operation], call: Call) -> Reply:
    """Each step runs on the event loop if it is light, and otherwise waits for a thread."""
    turn = Turn(call)
    try:
        body = await receive_body(call)
        cost = costs.of_body(body, call.header(b"content-type"))
        operation, payload = await turn.run(cost, _parse, declared, call, body)
        del body  # A form's file is a copy.
        form = choose_format(operation, call.header(b"accept"))
        wanted = operation.wanted() if isinstance(operation, DataOperation) else Wanted()
        if not isinstance(operation, DataOperation):
            table = Table([], Source("none", 0))
        elif operation.dataset is not None:
            _refuse_other_data(operation, payload)
            table = StoredTable(current_store().open(operation.dataset, call.owner))
        else:
            table = await turn.run(costs.of_payload(payload), payload.read, operation, wanted)
        call.read = perf_counter() - call.started - call.queue
        caching: list[Header] = []
        if call.method != "POST" and not call.body_bytes:
            tag = _entity_tag(operation, form)
            # Checked on every use, so that a deleted dataset stops answering at once.
            caching = [(b"etag", b"W/" + tag), (b"cache-control", b"private, no-cache")]
            known = call.headers.get(b"if-none-match", b"")
            if tag in known or known == b"*":
                return Reply(304, b"", caching)
        cost = costs.of_answer(operation, table, wanted, form)
        status, content, headers = await turn.run(cost, _report, call, operation, table, form)
        return Reply(status, content, [*headers, *caching, _server_timing(call)])
    finally:
        turn.end()
        release_body(call)


def _parse(declared: type[Operation], call: Call, body: bytes) -> tuple[Operation, Payload]:
    needs_data = issubclass(declared, DataOperation)
    payload = unpack(body, call.header(b"content-type"), needs_data, _own_options(declared))
    query = call.scope["query_string"]
    given = parse_qsl(query.decode(errors="replace"), keep_blank_values=True) if query else []
    return parse_options(declared, given, payload.options), payload


@cache
def _own_options(declared: type[Operation]) -> set[str]:
    return declared.model_fields.keys() - TwoVariables.model_fields.keys()


def _refuse_other_data(operation: DataOperation, payload: Payload) -> None:
    if payload.data is not None or payload.file:
        raise RequestError("invalid-option", "Send data or name a dataset, not both.")
    if fixed := operation.model_fields_set & FileOptions.model_fields.keys():
        detail = f"A dataset's '{min(fixed)}' is fixed when it is stored. Leave it out here."
        raise RequestError("invalid-option", detail)


def _entity_tag(operation: Operation, form: Format) -> bytes:
    """A dataset never changes, so the request alone decides the answer."""
    options = operation.model_dump(exclude_unset=True)
    request = repr((__version__, operation.name, form.media_type, options))
    return b'"%b"' % blake2b(request.encode(), digest_size=16).hexdigest().encode()


def _report(call: Call, operation: Operation, table: Table, form: Format) -> Reply:
    started = perf_counter()
    report = operation.report(table)
    computed = perf_counter()
    if isinstance(report, Draft):
        reply = _store(call, report)
    else:
        headers = [(b"content-type", form.media_type.encode())]
        if form.media_type.startswith("image/svg"):
            headers.append(_INERT)
        reply = Reply(200, form.render(report, operation), headers)
    call.compute, call.render = computed - started, perf_counter() - computed
    return reply


def _store(call: Call, draft: Draft) -> Reply:
    identifier = current_store().save(draft, call.owner)
    location = f"{call.scope.get('root_path', '')}/v1/datasets/{identifier}"
    info = dataset_info(identifier, draft.manifest)
    return Reply(201, to_json(info), [JSON, (b"location", location.encode())])


def _server_timing(call: Call) -> Header:
    milliseconds = call.read * 1e3, call.compute * 1e3, call.render * 1e3
    timing = b"read;dur=%.3f, compute;dur=%.3f, render;dur=%.3f" % milliseconds
    if call.queue:
        timing += b", queue;dur=%.3f" % (call.queue * 1e3)
    return b"server-timing", timing
