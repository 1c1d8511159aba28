"""The options that name a stored dataset or a source, and that say how long one lives."""

from typing import Annotated

from pydantic import Field

from ogive.options import Options
from ogive.problems import RequestError
from ogive.settings import current_settings


class DatasetOptions(Options):
    dataset: str | None = None
    """In place of data: the `id` of a stored dataset or of a share, or the name of a source."""
    sample: Annotated[int, Field(ge=1)] | None = None
    """For a source: use a uniform sample of this many of the rows that pass `where`."""


class LifetimeOptions(Options):
    ttl: Annotated[float, Field(gt=0)] | None = None
    """Seconds for which the dataset lives after it is stored or appended to. Default: a day."""

    def seconds(self) -> float:
        settings = current_settings()
        longest = max(settings.max_dataset_ttl_seconds, settings.dataset_ttl_seconds)
        if self.ttl and self.ttl > longest:
            raise RequestError(
                "limit-exceeded",
                f"'ttl' may be at most {longest:.0f} seconds (OGIVE_MAX_DATASET_TTL_SECONDS).",
            )
        return self.ttl or settings.dataset_ttl_seconds
