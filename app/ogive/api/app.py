"""The application: its routers, middleware and exception handlers."""

import asyncio
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager, suppress
from functools import partial

from fastapi import FastAPI

from ogive import __version__
from ogive.api import errors
from ogive.api.access import LOCAL_ORIGIN, AccessMiddleware, BrowserCORSMiddleware
from ogive.api.capacity.bodies import Bodies
from ogive.api.capacity.scheduler import Scheduler
from ogive.api.context import ContextMiddleware
from ogive.api.negotiation import NegotiatedGZipMiddleware
from ogive.api.openapi.document import PROBLEMS, document
from ogive.api.routers import datasets, docs, service, sources, statistics
from ogive.datasets.sources.config import load_sources
from ogive.datasets.store import current_store
from ogive.playground.routes import playground
from ogive.problems import RequestError
from ogive.settings import Settings, use_settings

_SWEEP_SECONDS = 60
_PUBLIC_PATHS = "/", "/playground/*", "/docs", "/docs/*", "/openapi.json", "/healthz"


def create_app(settings: Settings | None = None) -> FastAPI:
    """An app to serve, mount, extend or wrap. Its settings default to the environment's."""
    settings = settings or Settings()
    app = FastAPI(
        title="Ogive",
        version=__version__,
        summary="Statistical summaries and ready-to-draw points from an array or a file.",
        docs_url=None,
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
        redirect_slashes=False,
        responses=PROBLEMS,
        exception_handlers=errors.HANDLERS,
        lifespan=partial(_lifespan, settings),
        # FastAPI's own would export paths and queries, which hold dataset ids.
        telemetry={"tracing": False, "metrics": False, "logs": False},
    )
    app.state.settings = settings
    app.state.scheduler = Scheduler(settings)
    app.state.sources = load_sources(settings)
    app.state.bodies = Bodies(settings)
    app.state.public_paths = set(_PUBLIC_PATHS)
    app.openapi = partial(document, app)  # type: ignore[method-assign]

    for router in (
        statistics.router,
        datasets.router,
        sources.router,
        service.router,
        docs.router,
        playground,
    ):
        app.include_router(router)

    # The last is the outermost, so refusals and failures get CORS headers and a log line too.
    app.add_middleware(AccessMiddleware, settings, app.state.public_paths, statistics.QUERY_PATHS)
    app.add_middleware(errors.FailureMiddleware)
    app.add_middleware(NegotiatedGZipMiddleware, settings.compress_from_bytes, compresslevel=1)
    app.add_middleware(
        BrowserCORSMiddleware,
        allow_origins=settings.cors_origins,
        allow_origin_regex=LOCAL_ORIGIN.pattern,
        allow_methods=["*"],
        allow_headers=["*"],
        expose_headers=["ETag", "Location", "Retry-After", "Server-Timing", "X-Request-ID"],
        max_age=7200,
    )
    app.add_middleware(ContextMiddleware, settings)
    return app


@asynccontextmanager
async def _lifespan(settings: Settings, _: FastAPI) -> AsyncIterator[None]:
    sweeping = asyncio.create_task(_remove_expired_datasets(settings))
    yield
    sweeping.cancel()


async def _remove_expired_datasets(settings: Settings) -> None:
    with use_settings(settings):
        while True:
            with suppress(RequestError):  # The store has logged it.
                await asyncio.to_thread(current_store().sweep)
            await asyncio.sleep(min(_SWEEP_SECONDS, settings.dataset_ttl_seconds))
