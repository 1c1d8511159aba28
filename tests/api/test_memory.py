"""A request's data is freed as it ends. In a reference cycle it would wait for a full collection,
which arrays of any size do nothing to bring on."""

import gc

import numpy as np
import polars as pl
import pytest

from ogive.core.observations import Observations
from ogive.data.table import Column, Table
from ogive.statistics.summary import SUMMARISED
from tests.readers.binary_files import written
from tests.service import client, post

rng = np.random.default_rng(5)
TABLE = pl.DataFrame(
    {
        "x": rng.lognormal(3, 0.5, 300).round(),
        "y": rng.integers(0, 2, 300),
        "g": rng.choice(["a", "b", "c"], 300),
        "unclear": rng.choice(["1,234", "2,500"], 300),
    }
)
CSV = written(TABLE, "csv")
PAIRED = {"x": "x", "y": "y"}
OPTIONS = dict.fromkeys(("regression", "smooth", "histogram2d", "roc"), PAIRED) | {
    "correlation": {"x": ["x", "y"]},
    "compare": {"x": "x", "factor": "g"},
    "crosstab": {"x": "g", "y": "y"},
    "survival": {"x": "x", "event": "y"},
    "fit": {"x": "x", "family": "all"},
    "profile": {},
}


def left_in_cycles(name, body, status=2, **options):
    gc.freeze()  # Only what the request makes is searched.
    gc.set_debug(gc.DEBUG_SAVEALL)
    try:
        assert post(name, body, **options).status_code // 100 == status
        client.get("/healthz")
        gc.collect()
        return {
            type(each) for each in gc.garbage if isinstance(each, Table | Column | Observations)
        }
    finally:
        gc.set_debug(0)
        gc.garbage.clear()
        gc.unfreeze()


@pytest.mark.parametrize("name", SUMMARISED)
def test_no_statistic_leaves_its_data_in_a_cycle(name):
    assert not left_in_cycles(name, CSV, **OPTIONS.get(name, {"x": "x"}))


@pytest.mark.parametrize("form", ["csv", "parquet", "json", "ndjson", "ipc"])
@pytest.mark.parametrize("name", ["describe", "datasets"])
def test_no_reader_leaves_its_table_in_a_cycle(name, form):
    assert not left_in_cycles(name, written(TABLE, form))


@pytest.mark.parametrize(
    "options",
    [{"x": "absent"}, {"x": "g"}, {"x": "unclear"}, {"x": "x", "by": "x:0.001", "format": "svg"}],
    ids=str,
)
def test_no_refusal_leaves_its_table_in_a_cycle(options):
    many = written(TABLE.with_columns(x=pl.int_range(300)), "csv")
    assert not left_in_cycles("describe", many, status=4, **options)


def test_work_that_runs_out_of_time_leaves_no_data_in_a_cycle(configure):
    configure(max_compute_seconds=0.3)
    many = written(pl.concat([TABLE] * 30).with_columns(g=pl.int_range(9000) % 901), "csv")
    assert not left_in_cycles("fit", many, status=4, x="x", by="g", family="all")
