"""The application: the API behind its gateway, the docs, and the chores of a worker."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import cache, partial

from fastapi import FastAPI
from fastapi.middleware.asyncexitstack import AsyncExitStackMiddleware
from fastapi_offline import FastAPIOffline
from starlette.routing import Route

from ogive import __version__
from ogive.api.gateway import Gateway
from ogive.api.openapi import document
from ogive.api.routes import ROUTES, Endpoint
from ogive.datasets.store import current_store
from ogive.playground.routes import playground
from ogive.problems import RequestError
from ogive.server.tuning import return_freed_memory
from ogive.settings import settings

_SWEEP_SECONDS = 60


def create_app() -> FastAPI:
    app = FastAPIOffline(
        title="Ogive",
        version=__version__,
        summary="Statistical summaries and ready-to-draw points from an array or a file.",
        redoc_url=None,
        redirect_slashes=False,
        swagger_ui_parameters={
            "validatorUrl": None,
            "defaultModelsExpandDepth": 0,
            "tryItOutEnabled": True,
        },
        lifespan=_lifespan,
        # FastAPI's own would export paths and queries, which hold dataset ids.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    # The router tries each route in turn, so the API's go before the docs.
    app.routes[:0] = [Route(path, Endpoint(path, by), methods=by) for path, by in ROUTES.items()]
    app.include_router(playground)
    # In place of add_middleware, whose further layers would repeat Ogive's errors and limits.
    app.middleware_stack = Gateway(AsyncExitStackMiddleware(app.router))
    app.openapi = cache(partial(document, app))  # type: ignore[method-assign]
    return app


@asynccontextmanager
async def _lifespan(_: FastAPI) -> AsyncIterator[None]:
    sweeping = asyncio.create_task(_sweep_for_ever())
    yield
    sweeping.cancel()


async def _sweep_for_ever() -> None:
    while True:
        with suppress(RequestError):  # The store has logged it.
            await asyncio.to_thread(current_store().sweep)
        await asyncio.to_thread(return_freed_memory)
        await asyncio.sleep(min(_SWEEP_SECONDS, settings.dataset_ttl_seconds))
