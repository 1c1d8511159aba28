"""Listing the operator's sources."""

from fastapi import APIRouter, Request, Response

from ogive.api.call import Call, answer, json_response
from ogive.api.openapi.contract import Contract
from ogive.api.tables import visible_sources
from ogive.datasets.description import SourceList, list_sources

router = APIRouter(prefix="/v1/sources", tags=["datasets"])


@router.get("", summary="The read-only tables that the operator has named, with their columns.")
@Contract(SourceList)
async def get_sources(request: Request) -> Response:
    """Every statistic takes one as `dataset=<name>`."""

    def describe(call: Call) -> Response:
        if sources := visible_sources(call):
            call.job.use_lane("source list", "max_source_seconds")  # It must not wait for scans.
        return json_response(list_sources(sources.values()), cache_control="no-store")

    return await answer(request, describe)
