"""Storing, describing and deleting datasets."""

from fastapi import APIRouter, Request, Response

from ogive.api.call import Call, answer, json_response
from ogive.api.capacity import memory
from ogive.api.openapi.contract import EXAMPLE_TABLE, Contract
from ogive.api.tables import TABLE_OPTIONS, open_table
from ogive.data.table import Wanted
from ogive.datasets.description import DatasetInfo, dataset_info
from ogive.datasets.store import current_store
from ogive.options import validate
from ogive.readers.options import FileOptions
from ogive.settings import current_settings

router = APIRouter(prefix="/v1/datasets", tags=["datasets"])


@router.post("", status_code=201, summary="Store data, to ask about it many times.")
@Contract(DatasetInfo, "Upload", TABLE_OPTIONS, EXAMPLE_TABLE)
async def store_dataset(request: Request) -> Response:
    """Every statistic then takes `dataset=<id>`, by GET too, and answers as it would for the data
    itself. File options are fixed here.
    """

    def store(call: Call) -> Response:
        given, payload = call.parse(TABLE_OPTIONS)
        table = open_table(call, given, payload, Wanted(everything=True)).table
        call.job.reserve(memory.to_compute(table, [Wanted(everything=True)]))
        ttl, options = current_settings().dataset_ttl_seconds, validate(FileOptions, given)
        identifier, manifest = current_store().create(table, call.owner, ttl, options)
        location = f"{request.scope.get('root_path', '')}/v1/datasets/{identifier}"
        return json_response(dataset_info(identifier, manifest), 201, location=location)

    return await answer(request, store)


@router.get("/{id}", summary="A dataset's columns and expiry.")
@Contract(DatasetInfo)
async def get_dataset(id: str, request: Request) -> Response:
    def describe(call: Call) -> Response:
        manifest = current_store().manifest(id, call.owner)
        return json_response(dataset_info(id, manifest), cache_control="no-store")

    return await answer(request, describe)


@router.delete("/{id}", status_code=204, summary="Delete a dataset.")
async def delete_dataset(id: str, request: Request) -> Response:
    def delete(call: Call) -> Response:
        current_store().delete(id, call.owner)
        return Response(status_code=204)

    return await answer(request, delete)
