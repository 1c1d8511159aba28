"""The option that names a stored dataset."""

from ogive.options import Options


class DatasetOptions(Options):
    dataset: str | None = None
    """The `id` from `POST /v1/datasets`, in place of data."""
