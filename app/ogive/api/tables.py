"""The table that a request is about: the data that it sends, or the dataset that it names."""

from typing import Any, NamedTuple

from ogive.api.call import Call
from ogive.api.payload import Payload
from ogive.data.table import Table, Wanted
from ogive.datasets.options import DatasetOptions
from ogive.datasets.store import SHARE_PREFIX, current_store
from ogive.options import Models, validate
from ogive.problems import RequestError
from ogive.readers.options import FileOptions

TABLE_OPTIONS: Models = DatasetOptions, FileOptions


class Opened(NamedTuple):
    table: Table
    version: object = None
    """It changes whenever the rows do, and goes into the ETag."""


def open_table(call: Call, given: dict[str, Any], payload: Payload, wanted: Wanted) -> Opened:
    options, dataset = validate(FileOptions, given), validate(DatasetOptions, given).dataset
    if dataset is None:
        return Opened(call.read(payload, options, wanted))
    if payload.data is not None or payload.file:
        raise RequestError("invalid-option", "Send data or name a dataset, not both.")
    if fixed := options.model_fields_set:
        detail = f"A dataset's '{min(fixed)}' is fixed when it is stored. Leave it out here."
        raise RequestError("invalid-option", detail)
    owner = b"" if dataset.startswith(SHARE_PREFIX) else call.owner
    table = current_store().table(dataset, owner)
    return Opened(table, table.version)
