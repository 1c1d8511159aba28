"""The application: its routes, error handlers and docs."""

from functools import cache, partial

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from starlette.exceptions import HTTPException

from ogive import __version__
from ogive.problems import RequestError
from ogive.web.errors import problem_response
from ogive.web.openapi import document
from ogive.web.routes import OPERATIONS, endpoint


def create_app() -> FastAPI:
    app = FastAPIOffline(
        title="Ogive",
        version=__version__,
        summary="Statistical summaries and ready-to-draw points from an array or a file.",
        redoc_url=None,
        swagger_ui_parameters={"validatorUrl": None},
    )
    for declared in OPERATIONS:
        app.add_route(f"/v1/{declared.name}", endpoint(declared), ["POST"])

    @app.get("/healthz", operation_id="health", tags=["service"])
    async def health() -> dict[str, str]:
        """Answers while the service can take requests."""
        return {"status": "ok"}

    for error in (RequestError, HTTPException, Exception):
        app.add_exception_handler(error, problem_response)
    app.openapi = cache(partial(document, app))  # type: ignore[method-assign]
    return app
