"""Settings, read once from `OGIVE_*` environment variables."""

from pydantic import PositiveInt
from pydantic_settings import BaseSettings, SettingsConfigDict

from ogive.problems import RequestError


class Settings(BaseSettings):
    model_config = SettingsConfigDict(env_prefix="OGIVE_")

    max_body_bytes: PositiveInt = 256 * 2**20
    max_values: PositiveInt = 25_000_000
    max_columns: PositiveInt = 5_000
    max_groups: PositiveInt = 10_000
    max_bins: PositiveInt = 100_000
    max_response_points: PositiveInt = 2_000_000
    max_model_terms: PositiveInt = 500
    max_model_cells: PositiveInt = 100_000_000
    max_bootstrap_values: PositiveInt = 20_000_000
    max_json_depth: PositiveInt = 16


settings = Settings()


def enforce(limit: str, amount: float, what: str) -> None:
    """Refuse a request whose `amount` of `what` is past the setting named `limit`."""
    allowed: int = getattr(settings, limit)
    if amount > allowed:
        raise RequestError(
            "body-too-large" if limit == "max_body_bytes" else "limit-exceeded",
            f"Too many {what}: the limit is {allowed:,} (OGIVE_{limit.upper()}).",
        )
