"""Every path of the API, and the handler of each of its methods."""

import asyncio
from functools import partial

from ogive.datasets.store import current_store
from ogive.datasets.upload import Upload, dataset_info
from ogive.formats.json_text import to_json
from ogive.statistics.base import Operation
from ogive.statistics.inspect import Inspect
from ogive.statistics.registry import STATISTICS
from ogive.statistics.summary import Summary
from ogive.web.call import JSON, Call, Handler, Reply
from ogive.web.metrics import scrape
from ogive.web.pipeline import answer

OPERATIONS: list[type[Operation]] = [*STATISTICS.values(), Summary, Inspect]

_DATASETS = "/v1/datasets/"
ONE_DATASET = _DATASETS + "{id}"


async def _health(_: Call) -> Reply:
    return Reply(200, b'{"status":"ok"}', [JSON])


async def _describe_dataset(call: Call) -> Reply:
    identifier = call.path.removeprefix(_DATASETS)
    info = dataset_info(identifier, current_store().open(identifier, call.owner).manifest)
    return Reply(200, to_json(info), [JSON, (b"cache-control", b"no-store")])


async def _delete_dataset(call: Call) -> Reply:
    await asyncio.to_thread(current_store().delete, call.path.removeprefix(_DATASETS), call.owner)
    return Reply(204, b"")


ROUTES: dict[str, dict[str, Handler]] = {
    **{
        f"/v1/{declared.name}": dict.fromkeys(("GET", "POST"), partial(answer, declared))
        for declared in OPERATIONS
    },
    "/v1/datasets": {"POST": partial(answer, Upload)},
    ONE_DATASET: {"GET": _describe_dataset, "DELETE": _delete_dataset},
    "/healthz": {"GET": _health},
    "/metrics": {"GET": scrape},
}
PUBLIC = {"/healthz"}


def route_of(path: str) -> str | None:
    return path if path in ROUTES else ONE_DATASET if path.startswith(_DATASETS) else None
