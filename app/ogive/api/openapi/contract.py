"""What FastAPI cannot see of a route that reads its own body and writes its own answer."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, TypeVar

from ogive.options import OptionModels

Endpoint = TypeVar("Endpoint", bound=Callable[..., Any])

EXAMPLE_TABLE = {"data": {"city": ["Oslo", "Lima"], "price": [410, 95.5]}}


@dataclass(frozen=True)
class Contract:
    """Decorates the endpoint. Schemas take long to build, so they wait for the document."""

    answer: type
    """The dataclass of the answer, or the statistic that gives it."""
    title: str = ""
    """The JSON body's schema is named `<title>Request`."""
    options: OptionModels = ()
    """With `FileOptions` among them, the route takes data in any form."""
    example: dict[str, Any] | None = None

    def __call__(self, endpoint: Endpoint) -> Endpoint:
        endpoint.contract = self  # type: ignore[attr-defined]
        return endpoint
