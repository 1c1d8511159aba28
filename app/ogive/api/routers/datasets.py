"""Storing datasets, appending to them, sharing them and deleting them."""

from typing import Annotated

from fastapi import APIRouter, Header, Request, Response

from ogive.api.call import Call, answer, json_response
from ogive.api.capacity import memory
from ogive.api.openapi.contract import EXAMPLE_TABLE, Contract
from ogive.api.tables import TABLE_OPTIONS, open_table
from ogive.data.table import Wanted
from ogive.datasets.description import DatasetInfo, Share, dataset_info
from ogive.datasets.options import LifetimeOptions
from ogive.datasets.store import SHARE_PREFIX, current_store
from ogive.options import OptionModels, validate
from ogive.problems import RequestError
from ogive.readers.options import FileOptions

_EVERYTHING = Wanted(everything=True)
_STORE_OPTIONS: OptionModels = *TABLE_OPTIONS, LifetimeOptions

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])


@router.post("", status_code=201, summary="Store data, to ask about it many times.")
@Contract(DatasetInfo, "Upload", _STORE_OPTIONS, EXAMPLE_TABLE)
async def store_dataset(request: Request) -> Response:
    """Every statistic then takes `dataset=<id>`, by GET too, and answers as it would for the data
    itself. File options are fixed here.
    """

    def store(call: Call) -> Response:
        given, payload = call.parse(_STORE_OPTIONS)
        if str(given.get("dataset")).startswith(SHARE_PREFIX):
            raise RequestError("forbidden", "A share can be queried, but not copied.")
        ttl, options = validate(LifetimeOptions, given).seconds(), validate(FileOptions, given)
        with open_table(call, given, payload, _EVERYTHING, fetch_all=True) as (table, _):
            call.job.reserve(memory.to_compute(table, [_EVERYTHING]))
            identifier, manifest = current_store().create(table, call.owner, ttl, options)
        location = f"{request.scope.get('root_path', '')}/v1/datasets/{identifier}"
        return json_response(dataset_info(identifier, manifest), 201, location=location)

    return await answer(request, store)


@router.get("/{id}", summary="A dataset's version, columns and expiry.")
@Contract(DatasetInfo)
async def get_dataset(id: str, request: Request) -> Response:
    def describe(call: Call) -> Response:
        manifest = current_store().manifest(id, call.owner)
        return json_response(dataset_info(id, manifest), cache_control="no-store")

    return await answer(request, describe)


@router.delete("/{id}", status_code=204, summary="Delete a dataset, and its shares.")
async def delete_dataset(id: str, request: Request) -> Response:
    def delete(call: Call) -> Response:
        current_store().delete(id, call.owner)
        return Response(status_code=204)

    return await answer(request, delete)


@router.post("/{id}/rows", summary="Append rows, all of them or none.")
@Contract(DatasetInfo, "Append", (FileOptions,), EXAMPLE_TABLE)
async def append_rows(
    id: str, request: Request, idempotency_key: Annotated[str | None, Header()] = None
) -> Response:
    """Columns match by name, and must keep their type and unit. A request that is repeated with
    the same `Idempotency-Key` appends once.
    """

    def append(call: Call) -> Response:
        store = current_store()
        given, payload = call.parse((FileOptions,))
        options = validate(FileOptions, store.manifest(id, call.owner).notation | given)
        table = call.read(payload, options, _EVERYTHING)
        call.job.reserve(memory.to_compute(table, [_EVERYTHING]))
        manifest = store.append(id, call.owner, table, idempotency_key or None)
        return json_response(dataset_info(id, manifest))

    return await answer(request, append)


@router.post("/{id}/shares", status_code=201, summary="Make an id that can only query.")
@Contract(Share)
async def share_dataset(id: str, request: Request) -> Response:
    """It needs no API key, so a public page or an image can use it."""

    def share(call: Call) -> Response:
        made = current_store().share(id, call.owner)
        location = f"{request.scope.get('root_path', '')}/v1/datasets/{id}/shares/{made}"
        return json_response(Share(made), 201, location=location)

    return await answer(request, share)


@router.delete("/{id}/shares/{share}", status_code=204, summary="Revoke a share.")
async def revoke_share(id: str, share: str, request: Request) -> Response:
    return await answer(request, lambda call: _revoke(call, id, share))


@router.delete("/{id}/shares", status_code=204, summary="Revoke all of a dataset's shares.")
async def revoke_shares(id: str, request: Request) -> Response:
    return await answer(request, lambda call: _revoke(call, id, None))


def _revoke(call: Call, identifier: str, share: str | None) -> Response:
    current_store().revoke(identifier, call.owner, share)
    return Response(status_code=204)
