"""The page, its files and its sample. Their links are relative, so any root path serves them."""

from importlib.resources import files
from pathlib import PurePath

from fastapi import APIRouter, HTTPException, Response

from ogive.playground.trips import trips_csv

_MEDIA_TYPES = {
    ".html": "text/html",
    ".css": "text/css",
    ".js": "text/javascript",
    ".svg": "image/svg+xml",
}
_FILES = {each.name: each for each in files("ogive.playground").joinpath("static").iterdir()}
_HEADERS = {
    # Trusted Types make the browser refuse any attempt to take a string for markup.
    "Content-Security-Policy": (
        "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self' blob:; "
        "connect-src 'self' blob:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'; "
        "require-trusted-types-for 'script'"
    ),
    "Cache-Control": "no-cache",
}

playground = APIRouter(include_in_schema=False)


@playground.get("/")
async def page() -> Response:
    return await static_file("index.html")


@playground.get("/playground/trips.csv")
async def sample() -> Response:
    return Response(trips_csv(), media_type="text/csv")


@playground.get("/playground/{name}")
async def static_file(name: str) -> Response:
    if name not in _FILES:
        raise HTTPException(404)
    media_type = _MEDIA_TYPES.get(PurePath(name).suffix)
    return Response(_FILES[name].read_bytes(), headers=_HEADERS, media_type=media_type)
