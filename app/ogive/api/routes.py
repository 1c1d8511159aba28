"""Every path of the API, and the handler of each of its methods."""

import asyncio
from dataclasses import dataclass
from functools import partial
from http import HTTPStatus

from starlette.exceptions import HTTPException
from starlette.types import Receive, Scope, Send

from ogive.api.access import identify
from ogive.api.call import JSON, Call, Handler, Reply
from ogive.api.errors import problem_reply
from ogive.api.formats import FormatOptions
from ogive.api.metrics import scrape
from ogive.api.pipeline import Models, answer, inspect_data, store_data
from ogive.datasets.description import dataset_info
from ogive.datasets.options import DatasetOptions
from ogive.datasets.store import current_store
from ogive.formats.json_text import to_json
from ogive.problems import RequestError, suggestion
from ogive.readers.options import FileOptions
from ogive.statistics.base import Analysis
from ogive.statistics.distribution import Distribution
from ogive.statistics.registry import STATISTICS
from ogive.statistics.summary import Summary

Declared = type[Analysis] | type[Distribution]
OPERATIONS: list[Declared] = [*STATISTICS.values(), Summary]


def option_models(declared: Declared) -> Models:
    if declared is Distribution:
        return declared, FormatOptions
    return declared, FormatOptions, DatasetOptions, FileOptions


ONE_DATASET = "/v1/datasets/{id}"


async def _health(_: Call) -> Reply:
    return Reply(200, b'{"status":"ok"}', [JSON])


async def _describe_dataset(call: Call) -> Reply:
    identifier = call.scope["path_params"]["id"]
    info = dataset_info(identifier, current_store().manifest(identifier, call.owner))
    return Reply(200, to_json(info), [JSON, (b"cache-control", b"no-store")])


async def _delete_dataset(call: Call) -> Reply:
    await asyncio.to_thread(current_store().delete, call.scope["path_params"]["id"], call.owner)
    return Reply(204, b"")


ROUTES: dict[str, dict[str, Handler]] = {
    **{
        f"/v1/{declared.name}": dict.fromkeys(
            ("GET", "POST"), partial(answer, option_models(declared))
        )
        for declared in OPERATIONS
    },
    "/v1/inspect": dict.fromkeys(("GET", "POST"), inspect_data),
    "/v1/datasets": {"POST": store_data},
    ONE_DATASET: {"GET": _describe_dataset, "DELETE": _delete_dataset},
    "/healthz": {"GET": _health},
    "/metrics": {"GET": scrape},
}
_PUBLIC = {"/healthz"}


@dataclass
class Endpoint:
    """A route's handlers as an ASGI application.

    They read their own bodies and validate their own options: FastAPI's parameter injection would
    build a Python object for every value sent.
    """

    path: str
    handlers: dict[str, Handler]

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        call: Call = scope["ogive.call"]
        call.route, call.scope = self.path, scope
        if self.path not in _PUBLIC:
            call.owner = identify(call)
        call.reply = await self.handlers[scope["method"]](call)


def unrouted(path: str, error: HTTPException) -> Reply:
    """The router's own refusals, as problems."""
    if error.status_code != HTTPStatus.METHOD_NOT_ALLOWED:
        hint = suggestion(path, ROUTES)
        return problem_reply(RequestError("not-found", f"There is no such path. {hint}"))
    allowed = ", ".join(sorted(set((error.headers or {})["Allow"].split(", ")) - {"HEAD"}))
    refusal = RequestError("method-not-allowed", f"This path takes {allowed}.")
    return problem_reply(refusal, (b"allow", allowed.encode()))
