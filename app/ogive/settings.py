"""Settings, given to `create_app` or read from `OGIVE_*` environment variables."""

from collections.abc import Iterator
from contextlib import contextmanager
from contextvars import ContextVar
from functools import cache
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from platformdirs import user_data_path
from pydantic import (
    BeforeValidator,
    Field,
    NonNegativeInt,
    PositiveFloat,
    PositiveInt,
    SecretStr,
    StringConstraints,
)
from pydantic_settings import BaseSettings, NoDecode, SettingsConfigDict

from ogive.problems import RequestError

MIB = 2**20
_USE_A_SOURCE = (
    " For larger data, the operator can name Parquet files or a database as a source: "
    "ogive serve --source NAME=LOCATION."
)


def _split(value: Any) -> Any:
    return [item.strip() for item in value.split(",")] if isinstance(value, str) else value


_CommaSeparated = BeforeValidator(_split)
_Key = Annotated[SecretStr, Field(min_length=1)]
_Origin = Annotated[str, Field(pattern=r"^(\*|[a-z][a-z0-9+.-]*://[^/\s]+)?$")]
_Host = Annotated[str, StringConstraints(to_lower=True, pattern=r"^(\*|[\w.-]*)$")]


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OGIVE_", hide_input_in_errors=True)

    # Limits on one request.
    max_body_bytes: PositiveInt = 256 * MIB
    max_body_seconds: PositiveFloat = 300
    max_stall_seconds: PositiveFloat = 30
    max_compute_seconds: PositiveFloat = 30
    max_values: PositiveInt = 25_000_000
    max_columns: PositiveInt = 5_000
    max_groups: PositiveInt = 10_000
    max_series: PositiveInt = 50_000
    max_bins: PositiveInt = 100_000
    max_response_points: PositiveInt = 2_000_000
    max_response_bytes: PositiveInt = 256 * MIB
    max_model_terms: PositiveInt = 500
    max_model_cells: PositiveInt = 100_000_000
    max_bootstrap_values: PositiveInt = 20_000_000
    max_chart_points: PositiveInt = 100_000
    max_chart_series: PositiveInt = 100
    max_chart_seconds: PositiveFloat = 20
    max_json_depth: PositiveInt = 16

    # The capacity of each worker.
    threads: PositiveInt = 2
    work_bytes: PositiveInt = 2048 * MIB
    queue_length: NonNegativeInt = 64
    queue_bytes: PositiveInt = 384 * MIB
    queue_seconds: PositiveFloat = 30
    shutdown_seconds: PositiveInt = 25

    # Stored datasets.
    # Looked up only when unset, as a container's user may have no home.
    data_dir: Path = Field(default_factory=lambda: user_data_path("ogive"))
    dataset_ttl_seconds: PositiveFloat = 24 * 3600
    max_dataset_ttl_seconds: PositiveFloat = 30 * 24 * 3600
    max_stored_bytes: NonNegativeInt = 4096 * MIB
    max_datasets: NonNegativeInt = 10_000
    # By default each key has an equal part of the two limits above.
    max_stored_bytes_per_key: PositiveInt | None = None
    max_datasets_per_key: PositiveInt | None = None
    cache_bytes: NonNegativeInt = 512 * MIB

    # Sources: the TOML file that names them, and the locations that `--source` gives by name.
    sources: Path | None = None
    source: dict[str, SecretStr] = {}
    max_source_seconds: PositiveFloat = 120

    # Access and operation. An empty key is an error, so a missing secret cannot turn keys off.
    api_keys: Annotated[list[_Key], NoDecode, _CommaSeparated] = []
    cors_origins: Annotated[list[_Origin], NoDecode, _CommaSeparated] = []
    allowed_hosts: Annotated[list[_Host], NoDecode, _CommaSeparated] = []
    compress_from_bytes: PositiveInt = 32 * 1024
    log_requests: bool = True


def key_digest(key: SecretStr) -> bytes:
    """What stands for an API key wherever its owner is checked."""
    return sha256(key.get_secret_value().encode()).digest()


_current: ContextVar[Settings | None] = ContextVar("settings", default=None)


def current_settings() -> Settings:
    """Those of the app that is answering this request; outside a request, the environment's."""
    return _current.get() or _from_environment()


@cache
def _from_environment() -> Settings:
    return Settings()


@contextmanager
def use_settings(settings: Settings) -> Iterator[None]:
    token = _current.set(settings)
    try:
        yield
    finally:
        _current.reset(token)


def enforce(limit: str, amount: float, what: str) -> None:
    """Refuse a request whose `amount` of `what` is past the setting named `limit`."""
    allowed: int = getattr(current_settings(), limit)
    if amount > allowed:
        advice = _USE_A_SOURCE if limit in ("max_body_bytes", "max_values") else ""
        raise RequestError(
            "body-too-large" if limit == "max_body_bytes" else "limit-exceeded",
            f"Too many {what}: the limit is {allowed:,} (OGIVE_{limit.upper()}).{advice}",
        )
