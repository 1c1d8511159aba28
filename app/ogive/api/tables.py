"""The table that a request is about: the data that it sends, a stored dataset or a source."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any, NamedTuple

from ogive.api.caching import UNKNOWN_VERSION
from ogive.api.call import Call
from ogive.api.capacity import memory
from ogive.api.payload import Payload
from ogive.data.table import Table, Wanted
from ogive.datasets.options import DatasetOptions
from ogive.datasets.sources.config import NamedSource, engine_bytes, is_source_name
from ogive.datasets.store import SHARE_PREFIX, current_store
from ogive.options import OptionModels, validate
from ogive.problems import RequestError, quoted, suggestion
from ogive.readers.options import FileOptions
from ogive.settings import current_settings

TABLE_OPTIONS: OptionModels = DatasetOptions, FileOptions


class Opened(NamedTuple):
    table: Table
    version: object = None
    """It changes whenever the rows do, and goes into the ETag."""


@contextmanager
def open_table(
    call: Call, given: dict[str, Any], payload: Payload, wanted: Wanted, fetch_all: bool = False
) -> Iterator[Opened]:
    """With `fetch_all`, a source's rows are all fetched, as the request is not a query."""
    options, named = validate(FileOptions, given), validate(DatasetOptions, given)
    dataset = named.dataset or ""
    if named.dataset is not None and (payload.data is not None or payload.file):
        raise RequestError("invalid-option", "Send data or name a dataset, not both.")
    if named.dataset is not None and (fixed := options.model_fields_set):
        detail = f"A dataset's '{min(fixed)}' is fixed when it is stored. Leave it out here."
        raise RequestError("invalid-option", detail)
    is_share = dataset.startswith(SHARE_PREFIX)
    sources = visible_sources(call) if dataset and not is_share else {}
    if dataset in sources:
        with _open_source(call, sources[dataset], named.sample, fetch_all) as table:
            yield Opened(table, UNKNOWN_VERSION)
    elif sources and is_source_name(dataset):
        detail = f"There is no source {quoted(dataset)}. {suggestion(dataset, sources)}"
        raise RequestError("unknown-dataset", detail)
    elif named.sample:
        raise RequestError("invalid-option", "'sample' is for a source. Leave it out here.")
    elif named.dataset is None:
        yield Opened(call.read(payload, options, wanted))
    else:
        stored = current_store().table(dataset, b"" if is_share else call.owner)
        yield Opened(stored, stored.version)


def visible_sources(call: Call) -> dict[str, NamedSource]:
    sources: dict[str, NamedSource] = call.request.app.state.sources
    return {name: source for name, source in sources.items() if source.admits(call.owner)}


@contextmanager
def _open_source(
    call: Call, source: NamedSource, sample: int | None, fetch_all: bool
) -> Iterator[Table]:
    # A service with no sources never pays for importing SQLGlot and DuckDB.
    from ogive.datasets.sources.opening import connected
    from ogive.datasets.sources.source_table import SourceTable

    settings = current_settings()
    fixed = engine_bytes(settings)

    def reserve(values: int) -> None:
        call.job.reserve(max(call.job.memory, fixed + values * memory.PER_NUMBER))

    # Scans wait for one another, and leave the other lanes' threads free.
    call.job.use_lane("sources", "max_source_seconds")
    reserve(0)
    room = (settings.work_bytes - fixed) // memory.PER_NUMBER
    with connected(source) as remote:
        table = SourceTable(remote, sample, room, reserve)
        yield table.fetch_all() if fetch_all else table
