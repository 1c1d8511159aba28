"""Health and metrics."""

from typing import Literal

from fastapi import APIRouter
from fastapi.responses import PlainTextResponse
from pydantic import BaseModel

from ogive.api.metrics import MEDIA_TYPE, exposition

router = APIRouter(tags=["service"])


class Health(BaseModel):
    status: Literal["ok"]


@router.get("/healthz", summary="Whether the service is up.")
async def health() -> Health:
    return Health(status="ok")


@router.get("/metrics", summary="Prometheus metrics.", response_class=PlainTextResponse)
def metrics() -> PlainTextResponse:
    """The totals of all workers."""
    return PlainTextResponse(exposition(), media_type=MEDIA_TYPE)
