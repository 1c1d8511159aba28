"""HTTP: routers, request bodies, middleware, errors and the OpenAPI document."""

from ogive.api.app import create_app

__all__ = ["create_app"]
