"""The sources that the operator has named, on the command line or in a TOML file."""

import math
import re
import tomllib
from dataclasses import dataclass, field
from importlib.util import find_spec
from pathlib import Path
from typing import Annotated, Any
from urllib.parse import parse_qsl, unquote, urlsplit

from pydantic import (
    BaseModel,
    ConfigDict,
    Field,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    ValidationError,
)

from ogive.settings import Settings, key_digest

is_source_name = re.compile(r"(?!share-)[A-Za-z][A-Za-z0-9_.-]{0,30}").fullmatch
"""A name is shorter than the id of a stored dataset, so it cannot hide one."""

_DRIVERS = {"postgresql": "psycopg", "clickhouse": "clickhouse_connect", "trino": "trino"}
_URL_OPTIONS = {
    "s3": {"endpoint", "region", "anonymous"},
    "clickhouse": {"table", "secure"},
    "trino": {"table", "secure"},
}


class SourceConfigError(ValueError):
    """Its message quotes no location, as that may hold a password."""


@dataclass(frozen=True)
class Location:
    scheme: str
    """`file` for a path on disk."""
    path: str
    host: str = ""
    port: int | None = None
    user: str | None = field(default=None, repr=False)
    password: str | None = field(default=None, repr=False)
    options: dict[str, str] = field(default_factory=dict, repr=False)

    def is_set(self, option: str) -> bool:
        return self.options.get(option, "").lower() in ("true", "1")


@dataclass(frozen=True)
class NamedSource:
    name: str
    location: Location
    max_seconds: float
    max_values: int
    owners: frozenset[bytes] | None
    """The digests of the keys that may use it, or None for all."""

    def admits(self, owner: bytes) -> bool:
        return self.owners is None or owner in self.owners


class _Entry(BaseModel):
    model_config = ConfigDict(extra="forbid")

    location: SecretStr
    keys: Annotated[list[SecretStr], Field(min_length=1)] | None = None
    max_seconds: PositiveFloat | None = None
    max_values: PositiveInt | None = None


def engine_bytes(settings: Settings) -> int:
    """The memory that a request sets aside for the embedded engine, and for cells."""
    return settings.work_bytes // 4


def load_sources(settings: Settings) -> dict[str, NamedSource]:
    entries: dict[str, Any] = {}
    if settings.sources:
        try:
            entries = tomllib.loads(settings.sources.read_text(encoding="utf-8"))
        except (OSError, ValueError) as error:
            raise SourceConfigError(f"OGIVE_SOURCES cannot be read: {error}") from None
    for name, location in settings.source.items():
        if entries.setdefault(name, entry := {"location": location}) is not entry:
            raise SourceConfigError(f"Source '{name}' is named twice.")
    return {name: _source(name, entry, settings) for name, entry in entries.items()}


def _source(name: str, given: Any, settings: Settings) -> NamedSource:
    if not is_source_name(name):
        raise SourceConfigError(
            "A source's name is a letter, then up to 30 letters, digits, dots, dashes or "
            "underscores. It may not start with 'share-'."
        )
    try:
        entry = _Entry.model_validate(given)
        location = _location(entry.location.get_secret_value())
        if entry.keys and not set(entry.keys) <= set(settings.api_keys):
            raise SourceConfigError("each of its keys must be in OGIVE_API_KEYS")
    except ValidationError as error:
        first = error.errors()[0]
        place = ".".join(map(str, first["loc"]))
        raise SourceConfigError(f"Source '{name}', {place}: {first['msg']}.") from None
    except SourceConfigError as error:
        raise SourceConfigError(f"Source '{name}': {error}.") from None
    return NamedSource(
        name,
        location,
        min(entry.max_seconds or math.inf, settings.max_source_seconds),
        min(entry.max_values or settings.max_values, settings.max_values),
        frozenset(map(key_digest, entry.keys)) if entry.keys else None,
    )


def _location(text: str) -> Location:
    if "://" not in text:
        if not text:
            raise SourceConfigError("its location is empty")
        return Location("file", str(Path(text).expanduser().absolute()))
    try:
        url = urlsplit(text)
        port = url.port
    except ValueError:
        raise SourceConfigError(
            "its URL is malformed. Percent-encode any /, @ or ? in its password"
        ) from None
    scheme = "postgresql" if url.scheme == "postgres" else url.scheme
    options = dict(parse_qsl(url.query))
    if scheme != "s3" and scheme not in _DRIVERS:
        raise SourceConfigError("a URL must start with s3, postgresql, clickhouse or trino")
    if (known := _URL_OPTIONS.get(scheme)) and not options.keys() <= known:
        raise SourceConfigError(f"its URL takes only {', '.join(sorted(known))} after the ?")
    if scheme in _DRIVERS and "table" not in options:
        raise SourceConfigError("its URL needs a table, as in ?table=requests")
    if scheme in _DRIVERS and not find_spec(_DRIVERS[scheme]):
        raise SourceConfigError(
            f"it needs a driver. In the checkout, run pip install '.[{scheme}]'"
        )
    user, password = (each and unquote(each) for each in (url.username, url.password))
    path = unquote(url.path).strip("/")
    return Location(scheme, path, url.hostname or "", port, user, password, options)
